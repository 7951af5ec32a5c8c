"""Incidents as rows and as a page."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tocsin.alerts.incident import SOURCE_SILENT, Incident, Kind, timestamp
from tocsin.cli.listing import print_json_lines, print_rows
from tocsin.cli.options import Format
from tocsin.cli.terminal import printable

if TYPE_CHECKING:
    from tocsin.alerts.evidence import Exhibit

_FIELDS = (
    *("id", "raised_at", "lat", "lon", "place", "signal", "severity", "observed", "expected"),
    *("window_h", "kind", "country", "status", "verdict", "coordinated"),
)
_MEANINGS = {
    Kind.REPORT: "Posts report violence. Scores are unverified model output.",
    Kind.WARNING: "Posts use threatening or hateful language. This is no report of violence.",
    Kind.FEED: "Posts have stopped, so do not take the lack of reports for calm.",
}


def _status(incident: Incident) -> str:
    return "provisional" if incident.provisional else incident.status


def _row(incident: Incident) -> dict[str, object]:
    row = {name: getattr(incident, name) for name in _FIELDS} | {"status": _status(incident)}
    return row | {"exercise": True} if incident.exercise else row


def _exhibit(post: Exhibit) -> dict[str, object]:
    where = {"post": post.post, "time": timestamp(post.time_ms), "copies": post.copies, "source": post.source}
    return where | {"basis": post.basis, "score": round(post.score, 2), "text": post.text}


def print_incidents(incidents: Sequence[Incident], output: Format) -> None:
    rows = list(map(_row, incidents))
    print_rows(list(rows[0] if rows else _FIELDS), (list(row.values()) for row in rows), output)


def _facts(incident: Incident) -> dict[str, str]:
    unit, town = "posts" if incident.kind is Kind.FEED else "voices", filter(None, (incident.place, incident.country))
    source = incident.signal == SOURCE_SILENT
    facts = {
        "source" if source else "place": ", ".join(town)
        + ("" if source else f" ({incident.lat}, {incident.lon}), within {incident.radius_km:g} km"),
        "signals": ", ".join(incident.signals),
        "severity": incident.severity,
        "status": ", ".join(
            filter(None, (_status(incident), incident.verdict and f"{incident.verdict} by an officer"))
        ),
        "raised": incident.raised_at,
        "period": f"{timestamp(incident.since_ms)} to {timestamp(incident.until_ms)}",
        "observed": f"{incident.observed:,} {unit} in {incident.window_h} h, against {incident.expected:g} expected",
    }
    if incident.kind is Kind.FEED:
        return facts
    located = ", ".join(f"{posts:,} by {basis}" for basis, posts in incident.located.items())
    return facts | {
        "in all": f"{incident.voices:,} voices",
        "posts located": located or "unknown",
        "coordinated": "unknown" if incident.coordinated is None else f"{incident.coordinated:.0%} of its posts",
    }


def print_incident(incident: Incident, evidence: Sequence[Exhibit], limit: int, as_json: bool) -> None:
    rows = list(map(_exhibit, evidence[:limit]))
    if as_json:
        more = {name: getattr(incident, name) for name in ("signals", "voices", "located", "cells", "radius_km")}
        period = {"since": timestamp(incident.since_ms), "until": timestamp(incident.until_ms)}
        print_json_lines([_row(incident) | more | period | {"evidence": rows}])
        return
    print("EXERCISE. " * incident.exercise + f"{incident.id}, {incident.kind}. {_MEANINGS[incident.kind]}\n")
    for name, fact in _facts(incident).items():
        print(printable(f"{name:14}{fact}"))
    if rows:
        print(f"\n{len(rows)} of {len(evidence):,} different texts:")
        print_rows(list(rows[0]), (list(row.values()) for row in rows), Format.TABLE)
    elif incident.kind is not Kind.FEED:
        print("\nNo text is kept: it has expired or been deleted.")
