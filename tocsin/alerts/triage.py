"""Officers' verdicts on incidents and on single posts, and the log of them."""

import re
from collections.abc import Iterator, Mapping

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tocsin.alerts import register
from tocsin.alerts.incident import Change, Incident, Verdict
from tocsin.errors import InputError
from tocsin.store import incidents
from tocsin.store.incidents import Stream
from tocsin.store.store import Store

MAX_NOTE_CHARS = 1000
_POST_ID = re.compile("p([0-9a-f]{16})")


class Ruling(Struct, frozen=True, omit_defaults=True):
    """A line of the log: a verdict on an incident, or labels for a post."""

    time_ms: int
    officer: str
    subject: str
    """The id of the incident or the post."""
    verdict: Verdict | None = None
    labels: dict[str, bool] = {}
    note: str = ""

    @property
    def word(self) -> str:
        return self.verdict or " ".join(f"{signal}={carried:d}" for signal, carried in self.labels.items())


class Example(Struct, frozen=True):
    time_ms: int
    text: str
    labels: dict[str, bool]

    def __repr__(self) -> str:
        return f"Example(time_ms={self.time_ms})"


def _encoded(ruling: Ruling) -> bytes:
    if max(len(ruling.note), len(ruling.officer)) > MAX_NOTE_CHARS:
        raise InputError(f"A note or a name may have {MAX_NOTE_CHARS:,} characters. Shorten it.")
    try:
        return msgspec.json.encode(ruling)
    except UnicodeEncodeError:
        raise InputError("The note or the name is not valid text. Write it in UTF-8.") from None


def _news(before: Verdict | None, verdict: Verdict) -> Change | None:
    return (
        None
        if verdict is before
        else {Verdict.CONFIRMED: Change.VERIFIED, Verdict.RETRACTED: Change.RETRACTED}.get(verdict)
    )


def rule(store: Store, incident_id: str, verdict: Verdict, officer: str, now_ms: int, note: str = "") -> Incident:
    """Subscribers who heard of the incident hear that it is confirmed or retracted."""
    while True:
        incident = register.require(store, incident_id)
        entry = _encoded(Ruling(now_ms, officer, incident_id, verdict, note=note))
        # Subscribers still hold the earlier word, so only its opposite can replace it.
        told = incident.verdict in (Verdict.CONFIRMED, Verdict.RETRACTED)
        if told and verdict in (Verdict.ACKNOWLEDGED, Verdict.DISMISSED):
            raise InputError(f"{incident_id} is already {incident.verdict}. To change that, confirm or retract it.")
        ruled = replace(incident, verdict=verdict, updated_ms=now_ms)
        if saved := register.save(store, ruled, _news(incident.verdict, verdict), verdict=entry):
            return saved


def _key(post: str) -> int | None:
    match = _POST_ID.fullmatch(post)
    return match and int.from_bytes(bytes.fromhex(match[1]), signed=True)


def label(store: Store, post: str, labels: Mapping[str, bool], officer: str, now_ms: int) -> None:
    """Say which signals a post does and does not carry. The log keeps its id, never its text."""
    key = _key(post)
    if key is None or not (kept := store.evidence_of([key])):
        raise InputError(f'The store has no text for post "{post}". `tocsin alerts show` lists those that it has.')
    if unknown := sorted(set(labels) - set(kept[key].scores)):
        raise InputError(f'"{unknown[0]}" is no signal of that post. Choose from {", ".join(kept[key].scores)}.')
    incidents.append(store, Stream.VERDICTS, _encoded(Ruling(now_ms, officer, post, labels=dict(labels))))


def log(store: Store) -> Iterator[Ruling]:
    """The oldest first."""
    cursor = incidents.START
    while entries := incidents.read(store, Stream.VERDICTS, cursor):
        yield from (msgspec.json.decode(body, type=Ruling) for _, body in entries)
        cursor = entries[-1][0]


def examples(store: Store) -> tuple[list[Example], int]:
    """The labelled posts in order of time, and how many more have expired or been deleted. A later label wins."""
    labels: dict[int, dict[str, bool]] = {}
    for ruling in log(store):
        if (key := _key(ruling.subject)) is not None:
            labels[key] = labels.get(key, {}) | ruling.labels
    kept = store.evidence_of(list(labels))
    found = [Example(post.time_ms, post.text, labels[key]) for key, post in kept.items()]
    return sorted(found, key=lambda example: example.time_ms), len(labels) - len(kept)
