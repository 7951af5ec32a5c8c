"""Alerts in the Common Alerting Protocol, and the Atom feed that CAP consumers poll."""

from xml.etree.ElementTree import Element, SubElement, fromstring, register_namespace, tostring

from fastapi import APIRouter, Request, Response

from tocsin.alerts.delivery import cap
from tocsin.alerts.delivery.message import Message
from tocsin.alerts.delivery.wording import CAVEAT, Wording
from tocsin.alerts.incident import timestamp
from tocsin.web.access import Right
from tocsin.web.api.alerts import AlertId, Wanted
from tocsin.web.api.needs import Limit, TheSite, needs
from tocsin.web.errors import NotFoundError
from tocsin.web.service import review

router = APIRouter(tags=["alerts"], dependencies=[needs(Right.READ)])
register_namespace("cap", cap.NAMESPACE)


class Atom(Response):
    media_type = "application/atom+xml"


class Cap(Response):
    media_type = cap.MEDIA_TYPE


def _headed(element: Element, name: str, title: str, time_ms: int) -> Element:
    for tag, text in {"id": f"urn:tocsin:{name}", "title": title, "updated": timestamp(time_ms)}.items():
        SubElement(element, tag).text = text
    return element


def _add_entry(feed: Element, message: Message, sender: str, base: str) -> None:
    entry = _headed(SubElement(feed, "entry"), f"{sender}:{message.id}", Wording().title(message), message.time_ms)
    SubElement(entry, "link", type=cap.MEDIA_TYPE, href=f"{base}/alerts/{message.items[0].notice.incident.id}/cap")
    SubElement(entry, "summary").text = Wording().body(message)
    SubElement(entry, "content", type="text/xml").append(fromstring(cap.document(message, sender)))


@router.get("/cap", response_class=Atom)
def get_cap_feed(site: TheSite, request: Request, wanted: Wanted, limit: Limit = 100) -> Response:
    """An Atom feed with the latest CAP 1.2 message about each alert, the newest first."""
    messages, sender = site.broadcast.latest(wanted, limit), site.desk.settings.cap_sender
    base = f"{site.settings.public_url or str(request.base_url).rstrip('/')}/api/v1"
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _headed(feed, sender, "Tocsin alerts", messages[0].time_ms if messages else 0)
    SubElement(feed, "subtitle").text = CAVEAT
    SubElement(SubElement(feed, "author"), "name").text = sender
    SubElement(feed, "link", rel="self", href=f"{base}/cap")
    for message in messages:
        _add_entry(feed, message, sender, base)
    return Atom(tostring(feed, encoding="utf-8", xml_declaration=True))


@router.get("/alerts/{id}/cap", response_class=Cap)
def get_alert_as_cap(site: TheSite, id: AlertId) -> Response:
    """The latest message about it."""
    if not (message := site.broadcast.about(review.alert(site, id))):
        raise NotFoundError("That alert was set aside and never announced, so it has no CAP message.")
    return Cap(cap.document(message, site.desk.settings.cap_sender))
