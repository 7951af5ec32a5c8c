"""The CPU back end: an int8 graph on OpenVINO, one single-threaded stream for each core."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tocsin.model.backend import Ids, Scores
from tocsin.model.vino import ov


class Int8Backend:
    name = "int8 on CPU"
    # Posts of exactly one length share a batch: no padding, no mask, and bit-identical scores in any batch.
    length_step = 1
    # Small enough for a batch's activations to stay in the core's cache.
    token_budget = 768

    def __init__(self, graph: Path, threads: int | None = None) -> None:
        core = ov.Core()
        threads = threads or core.get_property("CPU", "RANGE_FOR_STREAMS")[1]
        compiled = core.compile_model(
            graph,
            "CPU",
            {
                "NUM_STREAMS": threads,
                "INFERENCE_NUM_THREADS": threads,
                "INFERENCE_PRECISION_HINT": "f32",
                "ENABLE_CPU_PINNING": False,
            },
        )
        self._queue = ov.AsyncInferQueue(compiled, 2 * threads)  # so that no stream waits for Python
        self._queue.set_callback(self._collect)

    @staticmethod
    def _collect(request: Any, slot: tuple[dict[int, Scores], int]) -> None:
        results, index = slot
        results[index] = request.get_output_tensor().data.copy()

    def run(self, batches: Sequence[Ids]) -> list[Scores]:
        results: dict[int, Scores] = {}
        for index, ids in enumerate(batches):
            self._queue.start_async([ids], (results, index))
        self._queue.wait_all()
        return [results[index] for index in range(len(batches))]
