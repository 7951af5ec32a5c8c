"""Evidence and triage."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import Field

from tocsin.alerts.incident import Verdict
from tocsin.alerts.triage import MAX_NOTE_CHARS
from tocsin.records import Basis
from tocsin.web.access import Caller, Right
from tocsin.web.api.alerts import Alert, AlertId
from tocsin.web.api.cells import Cell
from tocsin.web.api.needs import Cursor, Limit, Reader, Signal, TheSite, Week, needs
from tocsin.web.api.shapes import Body, Page, Shape, Time, sliced
from tocsin.web.service import review

router = APIRouter(tags=["triage"])

Witness = Annotated[Caller, needs(Right.EVIDENCE)]
Officer = Annotated[Caller, needs(Right.TRIAGE)]


class Exhibit(Shape):
    post: str
    time: Time = Field(validation_alias="time_ms")
    copies: int
    """Near-duplicates that it stands for, itself included."""
    source: str
    basis: Basis
    score: float
    text: str
    """As a stranger wrote it, less handles. Show it as text, never as HTML."""


class Triage(Body):
    verdict: Verdict
    note: str = Field("", max_length=MAX_NOTE_CHARS)
    """For the log. Subscribers and viewers do not see it."""


class Labels(Body):
    labels: dict[str, bool] = Field(min_length=1, max_length=100, examples=[{"violence": True}])


class Ruling(Shape):
    time: Time = Field(validation_alias="time_ms")
    officer: str
    subject: str
    verdict: Verdict | None
    labels: dict[str, bool]
    note: str
    """Empty for a viewer."""


@router.get("/alerts/{id}/evidence")
def list_alert_evidence(
    site: TheSite, caller: Witness, id: AlertId, limit: Limit = 100, cursor: Cursor = None
) -> Page[Exhibit]:
    """Its posts, the most telling first. Reading them is audited."""
    return sliced(review.evidence(site, caller, id), Exhibit.model_validate, limit, cursor)


@router.get("/cells/{cell}/evidence")
def list_cell_evidence(
    site: TheSite,
    caller: Witness,
    cell: Cell,
    week: Week = None,
    signal: Signal = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[Exhibit]:
    """Its flagged posts in one week, the most telling first. Reading them is audited."""
    return sliced(review.cell_evidence(site, caller, cell, week, signal), Exhibit.model_validate, limit, cursor)


@router.post("/alerts/{id}/triage")
def triage_alert(site: TheSite, caller: Officer, id: AlertId, triage: Triage) -> Alert:
    """Give a verdict. Subscribers who heard of the alert hear that it is confirmed or retracted."""
    return Alert.model_validate(review.rule(site, caller, id, triage.verdict, triage.note))


@router.post("/posts/{post}/labels", status_code=204)
def label_post(site: TheSite, caller: Officer, post: Annotated[str, Path(max_length=100)], given: Labels) -> None:
    """Say which signals a post of the evidence does and does not carry, to train a better model with."""
    review.label(site, caller, post, given.labels)


@router.get("/verdicts")
def list_verdicts(
    site: TheSite,
    caller: Reader,
    subject: Annotated[str | None, Query(description="The id of an alert or a post.")] = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[Ruling]:
    """The oldest first."""
    return sliced(review.rulings(site, caller, subject), Ruling.model_validate, limit, cursor)
