"""A network being trained: where it starts from, how it reads texts, and how it is saved as a bundle."""

import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace
from safetensors.torch import save
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from tocsin.errors import ModelError
from tocsin.model import hub
from tocsin.model.bundle import (
    BASE_FOLDER,
    DEFAULT_ENCODER,
    DEFAULT_REVISION,
    TOKENIZER_FILE,
    WEIGHTS_FILE,
    Base,
    Bundle,
)
from tocsin.model.cleaning import clean
from tocsin.model.heads import Head, join_windows, outputs
from tocsin.model.network import PooledHeads, base_tokenizer, load_encoder, open_bundle
from tocsin.model.source import model_files

_POSTS_TO_ENCODE = 4096
_POSTS_TO_EMBED = 32
Tokens = Sequence[int]


@dataclass
class Learner:
    bundle: Bundle
    network: PooledHeads
    tokenizer: Tokenizer
    base_folder: Path | None = None

    def __post_init__(self) -> None:
        # Word embeddings stay as they are: they are most of the size, and what aligns the languages.
        for name, parameter in self.network.named_parameters():
            parameter.requires_grad_("embeddings." not in name and "pooler." not in name)

    @staticmethod
    def from_encoder(name: str, window_tokens: int) -> "Learner":
        """A hub encoder, or one in a folder, with no heads yet."""
        base: Base | None
        with hub.loading(name):
            if name == DEFAULT_ENCODER:
                base, tokenizer = Base(name, DEFAULT_REVISION), base_tokenizer(name, DEFAULT_REVISION)
                encoder = load_encoder(name, DEFAULT_REVISION)
            else:
                encoder = load_encoder(name, None)
                base = None if Path(name).is_dir() else Base(name, hub.commit(name))
                tokenizer = hub.fetch(hub.whole_tokenizer, name).backend_tokenizer
        if encoder.config.is_encoder_decoder:
            raise ModelError(f"{name} is an encoder with a decoder. Choose an encoder such as {DEFAULT_ENCODER}.")
        window = min(window_tokens, hub.longest_window(encoder.config))
        bundle = Bundle(name=name, base=base, layers=encoder.config.num_hidden_layers, window_tokens=window, heads=())
        return Learner(bundle, PooledHeads(encoder, 1), hub.windowed(tokenizer, window), None if base else Path(name))

    @staticmethod
    def from_bundle(folder: Path) -> "Learner":
        with hub.loading(str(folder)):
            bundle, network, tokenizer = open_bundle(folder)
        return Learner(bundle, network, tokenizer, None if bundle.base else folder / BASE_FOLDER)

    @property
    def heads(self) -> tuple[Head, ...]:
        return self.bundle.heads

    @property
    def device(self) -> torch.device:
        return self.network.head.weight.device

    def to(self, device: str) -> "Learner":
        self.network.to(device).eval()
        if device == "cpu":  # there the fused kernel's backward pass takes as long as all the rest
            self.network.encoder.set_attn_implementation("eager")
        return self

    def set_heads(self, heads: Sequence[Head]) -> None:
        """Heads that it has keep their weights, and must come first. New ones start at zero."""
        old, kept = self.network.head, len(outputs(self.heads))
        new = nn.Linear(old.in_features, len(outputs(heads)), device=self.device)
        with torch.no_grad():
            new.weight.zero_()[:kept], new.bias.zero_()[:kept] = old.weight[:kept], old.bias[:kept]
        self.network.head, self.bundle = new, replace(self.bundle, heads=tuple(heads))

    def shorten(self, layers: int) -> None:
        """Keep only the first layers."""
        self.bundle.check_layers(layers)
        for module in self.network.encoder.modules():
            if isinstance(module, nn.ModuleList) and len(module) == self.bundle.layers:
                del module[layers:]
        self.network.encoder.config.num_hidden_layers = layers
        self.bundle = replace(self.bundle, layers=layers)

    def windows(self, texts: Sequence[str]) -> list[list[Tokens]]:
        """Each text's windows, as the scorer cuts them."""
        return [
            [np.array(window.ids or [0], np.int32).data for window in (encoding, *encoding.overflowing)]
            for start in range(0, len(texts), _POSTS_TO_ENCODE)
            for encoding in self.tokenizer.encode_batch_fast(list(map(clean, texts[start : start + _POSTS_TO_ENCODE])))
        ]

    def padded(self, rows: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        ids = pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=-1).to(self.device)
        return ids.masked_fill(ids < 0, self.network.encoder.config.pad_token_id or 0), (ids >= 0).long()

    def fast_arithmetic(self) -> AbstractContextManager[Any]:
        on_cuda = self.device.type == "cuda"
        has_bf16 = torch.cuda.is_bf16_supported(False) if on_cuda else torch.cpu._is_avx512_bf16_supported()
        return torch.autocast(self.device.type, torch.bfloat16, enabled=has_bf16)

    @torch.no_grad()
    def embed(self, rows: Sequence[Tokens]) -> Tensor:
        """The vector that the heads read, for each window."""
        self.network.eval()
        vectors = torch.empty(len(rows), self.network.head.in_features)
        with self.fast_arithmetic():
            for part in torch.split(torch.tensor([len(row) for row in rows]).argsort(stable=True), _POSTS_TO_EMBED):
                vectors[part] = self.network.pooled(*self.padded([rows[at] for at in part])).float().cpu()
        return vectors

    @torch.no_grad()
    def read(self, vectors: Tensor) -> Tensor:
        logits: Tensor = self.network.head(vectors.to(self.device)).cpu()
        return logits

    def logits(self, posts: Sequence[Sequence[Tokens]]) -> Tensor:
        each = self.read(self.embed([window for windows in posts for window in windows])).numpy()
        return torch.tensor(join_windows(self.heads, each, [len(windows) for windows in posts]), dtype=torch.float32)

    def trained(self) -> dict[str, nn.Parameter]:
        return {name: parameter for name, parameter in self.network.named_parameters() if parameter.requires_grad}

    def save(self, folder: Path, name: str) -> None:
        folder.mkdir()
        weights = {
            name: parameter.detach().cpu().to(torch.float32 if name.startswith("head.") else torch.float16)
            for name, parameter in self.trained().items()
        }
        (folder / WEIGHTS_FILE).write_bytes(save(weights))
        if self.bundle.base != Base(DEFAULT_ENCODER, DEFAULT_REVISION):
            self.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
        if self.base_folder:
            (folder / BASE_FOLDER).mkdir()
            for path in model_files(self.base_folder):
                shutil.copyfile(path, folder / BASE_FOLDER / path.name)
        replace(self.bundle, name=name).write(folder)
