"""Reading posts and giving verdicts. Each is audited, and no post is shown unless its reading was recorded."""

from collections.abc import Mapping

from msgspec.structs import replace

from tocsin.alerts import register, triage
from tocsin.alerts.evidence import Exhibit, exhibits
from tocsin.alerts.incident import Incident, Verdict
from tocsin.alerts.triage import Ruling
from tocsin.store import clock
from tocsin.web import audit
from tocsin.web.access import Caller, Right
from tocsin.web.audit import Action
from tocsin.web.errors import NotFoundError
from tocsin.web.service.history import as_incident
from tocsin.web.site import Site


def alert(site: Site, alert_id: str) -> Incident:
    if alert_id.isprintable() and (incident := register.get(site.store, alert_id)):
        return incident
    raise NotFoundError("There is no alert with that id. The list of alerts has those that there are.")


def _shown(site: Site, caller: Caller, incident: Incident) -> list[Exhibit]:
    audit.record(site.store, caller, Action.READ_EVIDENCE, incident.id, incident.signal)
    return exhibits(site.store, incident)


def evidence(site: Site, caller: Caller, alert_id: str) -> list[Exhibit]:
    site.keyring.allow(caller, Right.EVIDENCE)
    return _shown(site, caller, alert(site, alert_id))


def cell_evidence(site: Site, caller: Caller, cell: int, week: str | None, signal: str | None) -> list[Exhibit]:
    site.keyring.allow(caller, Right.EVIDENCE)
    return _shown(site, caller, as_incident(site, cell, week, signal))


def rule(site: Site, caller: Caller, alert_id: str, verdict: Verdict, note: str = "") -> Incident:
    site.keyring.allow(caller, Right.TRIAGE)
    ruled = triage.rule(site.store, alert(site, alert_id).id, verdict, caller.name, clock.now_ms(site.store), note)
    audit.record(site.store, caller, Action.TRIAGE, ruled.id, verdict)
    return ruled


def label(site: Site, caller: Caller, post: str, labels: Mapping[str, bool]) -> None:
    site.keyring.allow(caller, Right.TRIAGE)
    triage.label(site.store, post, labels, caller.name, clock.now_ms(site.store))
    audit.record(site.store, caller, Action.LABEL, post, Ruling(0, "", post, labels=dict(labels)).word)


def rulings(site: Site, caller: Caller, subject: str | None = None) -> list[Ruling]:
    """The oldest first. A note may quote a post, so it is only for those who may read posts."""
    found = [ruling for ruling in triage.log(site.store) if subject in (None, ruling.subject)]
    return found if caller.may(Right.EVIDENCE) else [replace(ruling, note="") for ruling in found]
