import numpy as np
import pytest
import torch

from tocsin.model.attention import drop_idle_masks
from tocsin.model.vino import ov


class Attention(torch.nn.Module):
    def __init__(self, reach):
        super().__init__()
        self.reach, self.words = reach, torch.nn.Embedding(20, 8)

    def forward(self, ids):
        states, places = self.words(ids)[:, None], torch.arange(ids.shape[1])
        near = (places[:, None] - places).abs() <= self.reach
        return torch.nn.functional.scaled_dot_product_attention(states, states, states, near)


@pytest.mark.parametrize(("reach", "stays"), [(15, False), (14, True)])
def test_a_mask_goes_only_if_it_hides_nothing_in_the_longest_window(reach, stays):
    network, ids = Attention(reach).requires_grad_(False), torch.arange(16)[None]
    graph = ov.convert_model(torch.export.export(network, (ids,), dynamic_shapes=({1: torch.export.Dim.DYNAMIC},)))
    drop_idle_masks(graph, 16)
    assert any(node.get_type_name() == "Range" for node in graph.get_ordered_ops()) == stays
    compiled = ov.compile_model(graph, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    assert np.allclose(compiled(ids.numpy())[0], network(ids), atol=1e-5)
