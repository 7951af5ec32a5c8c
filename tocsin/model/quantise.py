"""Rewrites a network's linear layers and embeddings to int8.

Activations are scaled token by token. Scaling a whole batch at once would let a post's neighbours move its score,
and fixed scales would need calibration posts for every model a user brings.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tocsin.model.vino import ops

# Smaller matrices are heads and position tables: they cost nothing, and every score depends on them.
_MIN_WEIGHTS = 100_000
_GELU_DEPTH = 0.171
"""Its values are never further below zero."""


def _constant(value: Any) -> Any:
    return ops.constant(np.asarray(value, np.float32))


def _int8_rows(weights: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(np.maximum(weights.max(1), -weights.min(1)), 1e-12)[:, None] / 127
    rows = np.empty(weights.shape, np.int8)
    for start in range(0, len(rows), 8192):
        part = slice(start, start + 8192)
        rows[part] = np.rint(weights[part] / scales[part])
    return rows, scales


def _weights(node: Any, port: int) -> NDArray[np.float32] | None:
    source = node.input_value(port).get_node()
    if source.get_type_name() != "Constant":
        return None
    weights: NDArray[np.float32] = source.data
    return weights if weights.ndim == 2 and weights.dtype == np.float32 and weights.size >= _MIN_WEIGHTS else None


def _int8_tokens(states: Any) -> tuple[Any, Any]:
    """Activations in ±127, and each token's peak that takes them back."""
    # Arithmetic on the peaks is several times faster without their last axis of one.
    is_gelu = states.get_node().get_type_name() == "Gelu"
    deepest = _constant(_GELU_DEPTH) if is_gelu else ops.negative(ops.reduce_min(states, [-1]))
    peak = ops.maximum(ops.maximum(ops.reduce_max(states, [-1]), deepest), _constant(1e-6))
    scaled = ops.multiply(states, ops.unsqueeze(ops.divide(_constant(127), peak), [-1]))
    limits = [_constant(limit) for limit in (-128, 127, -128, 127)]
    return ops.fake_quantize(scaled, *limits, 256), ops.unsqueeze(peak, [-1])


def quantise(graph: Any) -> None:
    shared: dict[Any, tuple[Any, Any]] = {}  # query, key and value all read one input
    for node in graph.get_ordered_ops():
        kind = node.get_type_name()
        if kind == "MatMul" and (weights := _weights(node, 1)) is not None:
            states = node.input_value(0)
            if states not in shared:
                shared[states] = _int8_tokens(states)
            tokens, peak = shared[states]
            rows, scales = _int8_rows(weights if node.get_attributes()["transpose_b"] else weights.T)
            matrix = ops.multiply(ops.convert(ops.constant(rows), "f32"), _constant(scales / 127))
            node.output(0).replace(ops.multiply(ops.matmul(tokens, matrix, False, True), peak).output(0))
        elif kind == "Gather" and (weights := _weights(node, 0)) is not None:
            _, ids, axis = node.input_values()
            picked, scale = (
                ops.gather(ops.constant(table, shared_memory=True), ids, axis) for table in _int8_rows(weights)
            )
            node.output(0).replace(ops.multiply(ops.convert(picked, "f32"), scale).output(0))
