"""What is watched, and how closely."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from tocsin.alerts.incident import Kind
from tocsin.settings import Settings

Namer = Callable[[float, float], tuple[str, str | None]]
"""From a latitude and longitude to a place's name and country."""


@dataclass(frozen=True)
class Topic:
    """Signals that share their incidents and their budget."""

    kind: Kind
    signals: tuple[str, ...]
    per_week: float


@dataclass(frozen=True)
class Policy:
    topics: tuple[Topic, ...]
    name: Namer

    @property
    def signals(self) -> list[str]:
        return [signal for topic in self.topics for signal in topic.signals]


def topics(settings: Settings) -> tuple[Topic, ...]:
    return (
        Topic(Kind.REPORT, settings.report_signals, settings.report_budget),
        Topic(Kind.WARNING, settings.warning_signals, settings.warning_budget),
    )


def unwatched(watched: Iterable[Topic], signals: Collection[str]) -> str | None:
    """What to tell the user if none of a model's signals can raise an alert."""
    if any(signal in signals for topic in watched for signal in topic.signals):
        return None
    return (
        f"None of the model's signals ({', '.join(signals)}) is watched, so only feed alerts can be raised. "
        "Name some in TOCSIN_REPORT_SIGNALS or TOCSIN_WARNING_SIGNALS."
    )
