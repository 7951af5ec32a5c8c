"""How a model is to be trained."""

from enum import StrEnum

from msgspec import Struct

WINDOW_TOKENS = 128


class Split(StrEnum):
    TIME = "time"
    GROUP = "group"
    TEXT = "text"
    """Each distinct wording is a group of its own."""
    RANDOM = "random"
    """Row by row, so that copies and neighbours leak from side to side."""


class ClassWeights(StrEnum):
    """How much more a rare class counts: not at all, by the root of its rarity, or by its rarity."""

    NONE = "none"
    ROOT = "root"
    BALANCED = "balanced"


class Plan(Struct, frozen=True, kw_only=True):
    epochs: int = 3
    """With none, the encoder stays as it is and only the heads are fitted."""
    learning_rate: float = 5e-5
    batch_size: int = 16
    class_weights: ClassWeights = ClassWeights.ROOT
    masking: float = 0.05
    """The share of tokens hidden, drawn afresh each time that a text is seen."""
    dropout: bool = True
    seed: int = 0
