"""The torch back end: half precision on CUDA, and full precision on a CPU as the reference."""

import logging
from collections.abc import Sequence

import torch

from tocsin.errors import UnavailableError
from tocsin.model.backend import PADDING, Ids, Scores, batch_posts
from tocsin.model.network import Loaded

log = logging.getLogger(__name__)


class TorchBackend:
    def __init__(self, model: Loaded, device: str, dtype: torch.dtype, length_step: int, token_budget: int) -> None:
        self.name = f"{str(dtype).removeprefix('torch.')} on {device.upper()}"
        self.length_step = length_step
        self.token_budget = token_budget
        self._network = model.network.to(device, dtype)
        self._device = device
        self._pad_id = model.pad_id

    @classmethod
    def on_cuda(cls, model: Loaded) -> "TorchBackend":
        return cls(model, "cuda", torch.float16, length_step=8, token_budget=8192)

    @classmethod
    def on_cpu(cls, model: Loaded) -> "TorchBackend":
        return cls(model, "cpu", torch.float32, length_step=1, token_budget=1)

    def _forward(self, batch: Ids) -> torch.Tensor:
        posts, length = batch.shape
        # Kernels, and so rounding, are chosen by shape. Filling every batch gives each length a single shape.
        filled = torch.from_numpy(batch)[torch.arange(batch_posts(self.token_budget, length)) % posts]
        ids = filled.to(self._device, non_blocking=True)
        padding = ids == PADDING
        scores: torch.Tensor = self._network(ids.masked_fill(padding, self._pad_id), (~padding).long())
        return scores[:posts]

    def _score(self, batch: Ids) -> torch.Tensor:
        """A batch that runs out of memory is split, and so are those after it."""
        (posts, length), budget = batch.shape, self.token_budget
        while True:
            size = batch_posts(self.token_budget, length)
            try:
                return torch.cat([self._forward(batch[start : start + size]) for start in range(0, posts, size)])
            except torch.OutOfMemoryError:
                if size == 1:
                    self.token_budget = budget  # something else has the memory, and may give it back
                    # No fault of the post's, so a worker waits for memory and makes no dead letter of it.
                    raise UnavailableError(
                        "The GPU has no memory for even one post. Free some, or pass --device cpu."
                    ) from None
            self.token_budget //= 2
            log.warning("The GPU ran out of memory. Batches now hold up to %d tokens.", self.token_budget)

    @torch.inference_mode()
    def run(self, batches: Sequence[Ids]) -> list[Scores]:
        queued = [self._score(batch) for batch in batches]
        return [scores.cpu().numpy() for scores in queued]
