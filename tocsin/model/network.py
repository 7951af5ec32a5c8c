"""The torch networks behind a model name. Each maps token ids to one score for each output."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification
from transformers.utils.hub import cached_file

from tocsin.errors import ModelError
from tocsin.model import hub
from tocsin.model.bundle import BASE_FOLDER, BUNDLE_FILE, TOKENIZER_FILE, WEIGHTS_FILE, Bundle
from tocsin.model.cleaning import CLEANING_VERSION
from tocsin.model.heads import Head, outputs, spans
from tocsin.model.source import model_files
from tocsin.records import ModelInfo


class PooledHeads(nn.Module):
    """One encoder pass, averaged over the tokens, feeds every head."""

    def __init__(self, encoder: Any, logits: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = nn.Linear(encoder.config.hidden_size, logits)

    def pooled(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        states: Tensor = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return states.mean(1) if mask is None else (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        logits: Tensor = self.head(self.pooled(ids, mask))
        return logits


class _HubClassifier(nn.Module):
    def __init__(self, classifier: Any) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        logits: Tensor = self.classifier(input_ids=ids, attention_mask=mask).logits
        return logits


def probabilities(heads: Sequence[Head], logits: Tensor) -> Tensor:
    parts = {
        head.name: logits[:, at].softmax(-1) if head.classes else logits[:, at].sigmoid() for head, at in spans(heads)
    }
    for head in heads:
        if head.implies:
            parts[head.implies] = parts[head.implies].maximum(parts[head.name])
    return torch.cat(list(parts.values()), 1)


class Probabilities(nn.Module):
    def __init__(self, logits: nn.Module, heads: Sequence[Head]) -> None:
        super().__init__()
        self.logits = logits
        self.heads = heads

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        return probabilities(self.heads, self.logits(ids, mask).float())


@dataclass(frozen=True)
class Loaded:
    info: ModelInfo
    heads: Sequence[Head]
    tokenizer: Tokenizer
    network: Probabilities
    pad_id: int


def _digest(parts: Iterable[Path | str]) -> str:
    digest = hashlib.sha256(f"cleaning {CLEANING_VERSION}".encode())
    for part in parts:
        if isinstance(part, str):
            digest.update(part.encode())
        else:
            with part.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def assemble(
    name: str, digest: str, heads: Sequence[Head], tokenizer: Tokenizer, logits: nn.Module, pad_id: int | None
) -> Loaded:
    thresholds = {signal: threshold for head in heads for signal, threshold in head.thresholds.items()}
    classes = tuple(signal for head in heads if head.classes for signal in head.thresholds)
    network = Probabilities(logits, heads).eval().requires_grad_(False)
    return Loaded(ModelInfo(name, digest, thresholds, classes), heads, tokenizer, network, pad_id or 0)


def load_encoder(name: str, revision: str | None, layers: int | None = None) -> Any:
    depth = {"num_hidden_layers": layers} if layers else {}
    return hub.fetch(AutoModel.from_pretrained, name, revision=revision, dtype=torch.float32, **depth)


def base_tokenizer(name: str, revision: str | None) -> Tokenizer:
    # AutoTokenizer would build the vocabulary twice, at 250 MB each.
    return Tokenizer.from_file(str(hub.fetch(cached_file, name, filename=TOKENIZER_FILE, revision=revision)))


def open_bundle(folder: Path) -> tuple[Bundle, PooledHeads, Tokenizer]:
    bundle = Bundle.read(folder)
    base, revision = (bundle.base.name, bundle.base.revision) if bundle.base else (str(folder / BASE_FOLDER), None)
    changes = load_file(folder / WEIGHTS_FILE)
    network = PooledHeads(load_encoder(base, revision, bundle.layers), len(outputs(bundle.heads)))
    with torch.no_grad():
        for name, tensor in changes.items():
            network.get_parameter(name).copy_(tensor)
    own = folder / TOKENIZER_FILE
    tokenizer = Tokenizer.from_file(str(own)) if own.exists() else base_tokenizer(base, revision)
    return bundle, network, hub.windowed(tokenizer, bundle.window_tokens)


def _load_bundle(folder: Path) -> Loaded:
    bundle, network, tokenizer = open_bundle(folder)
    digest = _digest([folder / BUNDLE_FILE, folder / WEIGHTS_FILE])
    return assemble(bundle.name, digest, bundle.heads, tokenizer, network, network.encoder.config.pad_token_id)


def _load_classifier(name: str) -> Loaded:
    config = hub.fetch(AutoConfig.from_pretrained, name)
    labels = [str(config.id2label[index]) for index in range(config.num_labels)]
    if config.problem_type == "regression" or len(set(labels)) < len(labels):
        raise ModelError(f"{name} is not a classifier with distinct labels. Check id2label in its config.json.")
    loaded: Any = hub.fetch(
        AutoModelForSequenceClassification.from_pretrained, name, dtype=torch.float32, output_loading_info=True
    )
    classifier, report = loaded
    if report["missing_keys"]:
        raise ModelError(
            f"{name} has no trained classification head, so its scores would be random. "
            f"Fine-tune it first, with tocsin train --encoder."
        )
    tokenizer = hub.fetch(hub.whole_tokenizer, name)
    is_folder = Path(name).is_dir()
    is_choice = config.problem_type != "multi_label_classification" and len(labels) > 1
    return assemble(
        Path(name).resolve().name if is_folder else name,
        _digest(model_files(Path(name)) if is_folder else [hub.commit(name)]),
        [Head.of("label", labels)] if is_choice else [Head.of(label) for label in labels],
        hub.windowed(tokenizer.backend_tokenizer, min(tokenizer.model_max_length, hub.longest_window(config))),
        _HubClassifier(classifier),
        classifier.config.pad_token_id or tokenizer.pad_token_id,
    )


def load(name: str) -> Loaded:
    """Load a bundle, or a Hugging Face sequence classifier from a folder or the hub, in full precision."""
    with hub.loading(name):
        return _load_bundle(Path(name)) if (Path(name) / BUNDLE_FILE).is_file() else _load_classifier(name)
