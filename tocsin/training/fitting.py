"""Fine-tuning by low-rank changes to the encoder's linear layers, which keeps a bundle to a few megabytes."""

import random
from collections.abc import Iterator, Sequence

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, linear
from torch.nn.utils.rnn import pad_sequence

from tocsin.model.network import PooledHeads
from tocsin.training.examples import Example

_RANK = 16
_BATCH_POSTS = 16

Batch = tuple[Tensor, Tensor, Tensor]
"""Token ids, their mask, and labels with NaN where unknown."""


class _LowRank(nn.Module):
    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(_RANK, frozen.in_features) / frozen.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(frozen.out_features, _RANK))

    def forward(self, states: Tensor) -> Tensor:
        changed: Tensor = self.frozen(states) + linear(linear(states, self.down), self.up)
        return changed


def adapt(network: PooledHeads) -> None:
    """Freeze the encoder and give each of its linear layers a trainable change."""
    network.encoder.requires_grad_(False)
    for name, layer in list(network.encoder.named_modules()):
        if isinstance(layer, nn.Linear) and not name.startswith("pooler"):
            network.encoder.set_submodule(name, _LowRank(layer))


def changes(network: PooledHeads) -> dict[str, Tensor]:
    """What training changed, named as a bundle stores it."""
    return {
        name.replace(".up", ".weight.up").replace(".down", ".weight.down"): parameter.detach().half()
        for name, parameter in network.named_parameters()
        if parameter.requires_grad
    }


def batches(examples: Sequence[Example], tokenizer: Tokenizer, rng: random.Random) -> list[Batch]:
    """Shuffled batches of roughly equal length: little padding, yet a mix of sets in each."""
    encoded = [(tokenizer.encode(example.text).ids, example.labels) for example in examples]
    encoded.sort(key=lambda item: len(item[0]) * rng.uniform(0.8, 1.2))
    result = []
    for start in range(0, len(encoded), _BATCH_POSTS):
        ids, labels = zip(*encoded[start : start + _BATCH_POSTS], strict=True)
        padded = pad_sequence([torch.tensor(row) for row in ids], batch_first=True, padding_value=-1)
        targets = torch.tensor([[torch.nan if label is None else float(label) for label in row] for row in labels])
        result.append((padded.clamp_min(0), (padded >= 0).long(), targets))
    rng.shuffle(result)
    return result


def fit(network: PooledHeads, epochs: Sequence[Sequence[Batch]], learning_rate: float) -> Iterator[float]:
    """Train in place, pausing after each epoch to yield its mean loss."""
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(parameters, learning_rate, fused=True)
    steps = sum(map(len, epochs))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.06 * steps), 1 - step / steps)
    )
    for epoch in epochs:
        network.train()
        total = 0.0
        for ids, mask, targets in epoch:
            with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
                logits = network(ids, mask).float()
            known = ~targets.isnan()
            loss = binary_cross_entropy_with_logits(logits[known], targets[known])
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(parameters, 1.0)
            optimiser.step()
            schedule.step()
            total += loss.item()
        network.eval()
        yield total / len(epoch)
