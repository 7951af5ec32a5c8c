"""The torch networks behind a model name. Each maps token ids to one logit per signal."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils.hub import cached_file

from tocsin.errors import ModelError
from tocsin.model.bundle import BUNDLE_FILE, WEIGHTS_FILE, Bundle
from tocsin.model.cleaning import CLEANING_VERSION
from tocsin.model.source import model_files
from tocsin.records import ModelInfo

T = TypeVar("T")
_MAX_WINDOW_TOKENS = 512


class PooledHeads(nn.Module):
    """One encoder pass, averaged over the tokens, feeds every head."""

    def __init__(self, encoder: Any, heads: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = nn.Linear(encoder.config.hidden_size, heads)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        pooled = states.mean(1) if mask is None else (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        logits: Tensor = self.head(pooled)
        return logits


class _HubClassifier(nn.Module):
    def __init__(self, classifier: Any) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        logits: Tensor = self.classifier(input_ids=ids, attention_mask=mask).logits
        return logits


class Probabilities(nn.Module):
    def __init__(self, logits: nn.Module, exclusive: bool) -> None:
        super().__init__()
        self.logits = logits
        self.exclusive = exclusive

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        logits: Tensor = self.logits(ids, mask).float()
        return logits.softmax(-1) if self.exclusive else logits.sigmoid()


@dataclass(frozen=True)
class Loaded:
    info: ModelInfo
    tokenizer: Tokenizer
    network: Probabilities
    pad_id: int


def _first_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")


def _fetch(load: Callable[..., T], name: str, **options: Any) -> T:
    """From a folder or the local cache if it is there, so that only the first use calls the hub."""
    try:
        return load(name, local_files_only=True, trust_remote_code=False, **options)
    except (OSError, ValueError):
        if Path(name).is_dir():
            raise
    try:
        return load(name, trust_remote_code=False, **options)
    except Exception as error:  # the hub client and its HTTP library have no error class in common
        raise ModelError(
            f"Could not download the model {name}. Check its name and the connection to the Hugging Face hub, or copy "
            f"the hub's cache (HF_HOME) from a machine that has the model. The client said: {_first_line(error)}."
        ) from error


def _digest(parts: Iterable[Path | str]) -> str:
    digest = hashlib.sha256(f"cleaning {CLEANING_VERSION}".encode())
    for part in parts:
        if isinstance(part, str):
            digest.update(part.encode())
        else:
            with part.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def _windowed(tokenizer: Tokenizer, window_tokens: int) -> Tokenizer:
    """Set it to cut a long post into overlapping windows."""
    tokenizer.no_padding()
    tokenizer.enable_truncation(window_tokens, stride=window_tokens // 4)
    return tokenizer


def load_base(bundle: Bundle) -> tuple[PooledHeads, Tokenizer]:
    """The bundle's encoder as the hub has it, under untrained heads, and its tokenizer."""
    encoder = _fetch(AutoModel.from_pretrained, bundle.base, revision=bundle.revision, dtype=torch.float32)
    # AutoTokenizer would build the vocabulary twice, at 250 MB each.
    file = _fetch(cached_file, bundle.base, filename="tokenizer.json", revision=bundle.revision)
    return PooledHeads(encoder, len(bundle.thresholds)), _windowed(Tokenizer.from_file(str(file)), bundle.window_tokens)


def _load_bundle(folder: Path) -> Loaded:
    bundle = Bundle.read(folder)
    changes = {name: tensor.float() for name, tensor in load_file(folder / WEIGHTS_FILE).items()}
    network, tokenizer = load_base(bundle)
    with torch.no_grad():
        for name in [name.removesuffix(".up") for name in changes if name.endswith(".up")]:
            network.get_parameter(name).add_(changes.pop(f"{name}.up") @ changes.pop(f"{name}.down"))
        for name, tensor in changes.items():
            network.get_parameter(name).copy_(tensor)
    info = ModelInfo(bundle.name, _digest([folder / BUNDLE_FILE, folder / WEIGHTS_FILE]), bundle.thresholds)
    return Loaded(info, tokenizer, Probabilities(network, False), network.encoder.config.pad_token_id)


def _whole_tokenizer(name: str, **options: Any) -> Any:
    tokenizer = AutoTokenizer.from_pretrained(name, **options)
    # With its files missing, transformers makes an empty one without complaint.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise OSError("it has no tokenizer. Save one beside the weights with tokenizer.save_pretrained()")
    return tokenizer


def _load_classifier(name: str) -> Loaded:
    config = _fetch(AutoConfig.from_pretrained, name)
    labels = [str(config.id2label[index]) for index in range(config.num_labels)]
    if config.problem_type == "regression" or len(set(labels)) < len(labels):
        raise ModelError(f"{name} is not a classifier with distinct labels. Check id2label in its config.json.")
    loaded: Any = _fetch(
        AutoModelForSequenceClassification.from_pretrained, name, dtype=torch.float32, output_loading_info=True
    )
    classifier, report = loaded
    if report["missing_keys"]:
        raise ModelError(
            f"{name} has no trained classification head, so its scores would be random. Fine-tune it first."
        )
    tokenizer = _fetch(_whole_tokenizer, name)
    # RoBERTa-style encoders reserve two positions.
    window = min(tokenizer.model_max_length, getattr(config, "max_position_embeddings", 514) - 2, _MAX_WINDOW_TOKENS)
    if Path(name).is_dir():
        info_name, identity = Path(name).resolve().name, _digest(model_files(Path(name)))
    else:
        commit = Path(str(cached_file(name, "config.json", local_files_only=True))).parent.name
        info_name, identity = name, _digest([commit])
    exclusive = config.problem_type != "multi_label_classification" and len(labels) > 1
    return Loaded(
        ModelInfo(info_name, identity, dict.fromkeys(labels, 0.5), tuple(labels) if exclusive else ()),
        _windowed(tokenizer.backend_tokenizer, window),
        Probabilities(_HubClassifier(classifier), exclusive),
        classifier.config.pad_token_id or tokenizer.pad_token_id or 0,
    )


def load(name: str) -> Loaded:
    """Load a bundle, or a Hugging Face sequence classifier from a folder or the hub, in full precision."""
    try:
        loaded = _load_bundle(Path(name)) if (Path(name) / BUNDLE_FILE).is_file() else _load_classifier(name)
    except ModelError:
        raise
    except Exception as error:  # each weight format has its own
        raise ModelError(f"Could not load the model in {name}: {_first_line(error)}.") from error
    loaded.network.eval().requires_grad_(False)
    return loaded
