"""Takes idle masks out of a graph's attention. Batches hold no padding, yet an export still builds and adds one."""

from typing import Any

import numpy as np

from tocsin.model.vino import ops, ov

_MASK = 3


def drop_idle_masks(graph: Any, window_tokens: int) -> None:
    """A mask that does something in the longest window, such as a sliding window or a position bias, stays."""
    nodes = [
        node
        for node in graph.get_ordered_ops()
        if node.get_type_name() == "ScaledDotProductAttention" and node.get_input_size() > _MASK
    ]
    for source in {node.input_value(_MASK) for node in nodes}:
        probe = ov.compile_model(ov.Model([source], graph.get_parameters()), "CPU")
        mask = probe(np.ones((1, window_tokens), np.int64))[0]
        if mask.all() if mask.dtype == bool else not mask.any():
            for node in nodes:
                if node.input_value(_MASK) == source:
                    node.input(_MASK).replace_source_output(ops.constant(np.float32(0)).output(0))
