"""Chooses the back end for this machine and puts a scorer together."""

import ctypes
import logging
from pathlib import Path

import msgspec
from tokenizers import Tokenizer

from tocsin.errors import ModelError
from tocsin.model.bundle import TOKENIZER_FILE
from tocsin.model.cache import GRAPH_FILE, INFO_FILE, converted
from tocsin.model.heads import Head
from tocsin.model.scorer import Scorer
from tocsin.model.source import resolve
from tocsin.records import Device, ModelInfo

log = logging.getLogger(__name__)


def _has_cuda() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")  # asking torch costs seconds, so first see whether there is a driver
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()


def uses_cuda(device: Device) -> bool:
    if device in (Device.AUTO, Device.CUDA) and _has_cuda():
        return True
    if device is Device.CUDA:
        raise ModelError("torch finds no CUDA device. Check the driver with nvidia-smi, or pass --device cpu.")
    return False


def _on_torch(name: str, cuda: bool) -> Scorer:
    from tocsin.model.network import load
    from tocsin.model.torch_backend import TorchBackend

    model = load(name)
    backend = TorchBackend.on_cuda(model) if cuda else TorchBackend.on_cpu(model)
    return Scorer(model.info, model.heads, model.tokenizer, backend)


def load_scorer(model: str | None, cache_dir: Path, device: Device = Device.AUTO, threads: int | None = None) -> Scorer:
    """`model` is a bundle, a Hugging Face classifier's folder or hub name, or None for the default."""
    name = resolve(model)
    if uses_cuda(device):
        return _on_torch(name, cuda=True)
    if device is not Device.CPU_FP32:
        folder = converted(name, cache_dir)
        if (folder / GRAPH_FILE).exists():
            from tocsin.model.int8_backend import Int8Backend

            info, heads = msgspec.json.decode((folder / INFO_FILE).read_bytes(), type=tuple[ModelInfo, list[Head]])
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
            return Scorer(info, heads, tokenizer, Int8Backend(folder / GRAPH_FILE, threads))
        log.warning("This model runs in full precision. %s says why int8 failed; delete it to try again.", folder)
    return _on_torch(name, cuda=False)
