"""Converts a model for the int8 back end. It runs as a process of its own, so that torch's memory is given back."""

import ctypes
import sys
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np
import torch
from filelock import FileLock

from tocsin.errors import TocsinError
from tocsin.files import replacing
from tocsin.model.attention import drop_idle_masks
from tocsin.model.bundle import TOKENIZER_FILE
from tocsin.model.cache import GRAPH_FILE, INFO_FILE
from tocsin.model.int8_backend import Int8Backend
from tocsin.model.network import load
from tocsin.model.quantise import quantise
from tocsin.model.vino import ov

_PROBES = [
    "Ok",
    "Shelling was reported near the market this morning.",
    "What a lovely day for the festival, thank you all for coming and see you next year!",
    "В городе слышны взрывы, жители уходят в укрытия",
    "افتتاح مدرسة جديدة في المدينة بحضور الأهالي",
    "Je déteste attendre le train sous la pluie. " * 6,
]
_MAX_MEAN_ERROR = 0.03


def _write_graph(network: torch.nn.Module, probes: list[torch.Tensor], window_tokens: int, path: Path) -> None:
    expected = torch.cat([network(ids) for ids in probes]).numpy()
    free = torch.export.Dim.DYNAMIC
    graph = ov.convert_model(
        torch.export.export(network, (probes[1].repeat(2, 1),), dynamic_shapes=({0: free, 1: free},))
    )
    drop_idle_masks(graph, window_tokens)
    quantise(graph)
    ov.save_model(graph, path, compress_to_fp16=False)
    del graph
    scores = np.concatenate(Int8Backend(path, threads=1).run([ids.numpy() for ids in probes]))
    if not (error := np.abs(scores - expected).mean()) <= _MAX_MEAN_ERROR:
        raise ValueError(f"int8 moved its scores by {error:.3f} on average")


def convert(name: str, folder: Path) -> None:
    """Fill `folder`. It gets no graph if int8 cannot run this model faithfully."""
    with FileLock(folder.with_suffix(".lock")):
        if folder.exists():
            return
        model = load(name)
        with replacing(folder) as draft:
            draft.mkdir()
            (draft / INFO_FILE).write_bytes(msgspec.json.encode([model.info, model.heads]))
            model.tokenizer.save(str(draft / TOKENIZER_FILE), pretty=False)
            network, probes = model.network, [torch.tensor([model.tokenizer.encode(text).ids]) for text in _PROBES]
            window_tokens = (model.tokenizer.truncation or {})["max_length"]
            del model  # a multilingual tokenizer holds 300 MB, and the peak is still to come
            with suppress(AttributeError):  # only glibc has this, and only glibc needs telling
                ctypes.CDLL(None).malloc_trim(0)
            try:
                _write_graph(network, probes, window_tokens, draft / GRAPH_FILE)
            except Exception as error:
                # A full disk, a lack of memory or a broken install says nothing about the model, so is not cached.
                if isinstance(error, OSError | MemoryError | ImportError) or "iostream" in str(error):
                    raise
                (draft / GRAPH_FILE).unlink(missing_ok=True)
                (draft / "no-int8.txt").write_text(f"{error}\n", encoding="utf-8")


if __name__ == "__main__":
    try:
        convert(sys.argv[1], Path(sys.argv[2]))
    except TocsinError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
