import pytest
from fastapi.routing import iter_route_contexts

from tests.support import PARIS
from tests.web.api.served import attack
from tocsin.web.access import Role

EVERYONE = {None, *Role}
READERS = {Role.VIEWER, Role.ANALYST, Role.ADMIN}
ANALYSTS = {Role.ANALYST, Role.ADMIN}
ALLOWED = {
    "GET /healthz": EVERYONE,
    "GET /signin": EVERYONE,
    "POST /signin": EVERYONE,
    "POST /signout": EVERYONE,
    "GET /openapi.json": set(Role),
    "GET /api/v1/openapi.json": set(Role),
    "GET /api/v1/me": set(Role),
    "GET /metrics": READERS,
    "GET /api/v1/cells": READERS,
    "GET /api/v1/weeks": READERS,
    "GET /api/v1/cells/{cell}": READERS,
    "GET /api/v1/cells/{cell}/series": READERS,
    "GET /api/v1/places": READERS,
    "GET /api/v1/alerts": READERS,
    "GET /api/v1/alerts/{id}": READERS,
    "GET /api/v1/alerts/{id}/series": READERS,
    "GET /api/v1/alerts/{id}/cap": READERS,
    "GET /api/v1/cap": READERS,
    "GET /api/v1/events": READERS,
    "GET /api/v1/verdicts": READERS,
    "GET /api/v1/campaigns": READERS,
    "GET /api/v1/feeds": READERS,
    "GET /api/v1/pipeline": READERS,
    "GET /api/v1/alerts/{id}/evidence": ANALYSTS,
    "GET /api/v1/cells/{cell}/evidence": ANALYSTS,
    "POST /api/v1/alerts/{id}/triage": ANALYSTS,
    "POST /api/v1/posts/{post}/labels": ANALYSTS,
    "GET /api/v1/subscriptions": ANALYSTS,
    "POST /api/v1/subscriptions": ANALYSTS,
    "GET /api/v1/subscriptions/{id}": ANALYSTS,
    "DELETE /api/v1/subscriptions/{id}": ANALYSTS,
    "POST /api/v1/subscriptions/{id}/test": ANALYSTS,
    "POST /api/v1/subscriptions/{id}/retry": ANALYSTS,
    "GET /api/v1/subscriptions/{id}/notifications": ANALYSTS,
    "POST /api/v1/posts": {Role.INGEST, Role.ADMIN},
    "GET /api/v1/audit": {Role.ADMIN},
}


def test_the_table_has_every_route(web):
    routes = iter_route_contexts(web.gate.api.routes)
    assert {f"{method} {route.path}" for route in routes for method in route.methods - {"HEAD"}} == set(ALLOWED)


@pytest.mark.parametrize("role", [None, *Role])
def test_every_route_with_every_role(web, receiver, role):
    alert, admin = attack(web.store), web.token("admin", "root")
    own, wish = web.token(role) if role else {}, {"channel": {"type": "webhook", "url": receiver.url}}
    web.post(f"/alerts/{alert.id}/triage", {"verdict": "acknowledged", "note": "says theatre"}, headers=admin)
    bodies = {"triage": {"verdict": "confirmed"}, "labels": {"labels": {"violence": True}}, "subscriptions": wish}
    shown = ""
    for route, allowed in ALLOWED.items():
        method, path = route.split()
        subject = web.post("/subscriptions", wish, 201, headers=admin)["id"] if "subscriptions/" in path else alert.id
        path = path.format(cell=PARIS, id=subject, post="p0000000000000001")
        body = {"json": bodies.get(path.rpartition("/")[2], [])} if method == "POST" else {}
        if route == "POST /signin":
            body = {"data": {"token": admin["Authorization"].split()[1]}}
        answer = web.http.request(method, path, headers=own, params={"seconds": 0}, **body)
        web.http.cookies.clear()
        if role in allowed:
            assert answer.status_code < 400, f"{route}: {answer.text}"
        else:
            assert answer.status_code == (403 if role else 401), route
        shown += answer.text
    samples = web.http.get("/api/v1/campaigns?samples=true", headers=own).text
    assert ("theatre" in shown) == ("theatre" in samples) == (role in ANALYSTS)
    assert web.http.get("/page", headers=own).status_code == (200 if role in READERS else 403 if role else 303)


def test_reading_posts_and_triage_are_audited_without_their_text(web):
    alert, ada, admin = attack(web.store), web.token("analyst", "ada"), web.token("admin")
    (exhibit,) = web.get(f"/alerts/{alert.id}/evidence", headers=ada)["items"]
    assert (exhibit["copies"], exhibit["text"][:8]) == (6, "<script>")
    web.get(f"/cells/{PARIS}/evidence", headers=ada)
    assert web.get("/campaigns", headers=ada)["items"][0]["sample"] is None
    web.get("/campaigns", headers=ada, samples=True)
    web.post(f"/alerts/{alert.id}/triage", {"verdict": "confirmed", "note": "theatre"}, headers=ada)
    web.post(f"/posts/{exhibit['post']}/labels", {"labels": {"violence": True}}, 204, headers=ada)

    first = web.get("/audit", headers=admin, limit=4)
    rest = web.get("/audit", headers=admin, cursor=first["next"])
    assert rest["next"] is None
    assert [(one["actor"], one["action"], one["subject"]) for one in reversed(first["items"] + rest["items"])] == [
        ("local", "token.create", "ada"),
        ("local", "token.create", "admin"),
        ("ada", "evidence.read", alert.id),
        ("ada", "evidence.read", f"cell {PARIS} in 2015-W46"),
        ("ada", "samples.read", "campaigns in 2015-W46"),
        ("ada", "alert.triage", alert.id),
        ("ada", "post.label", exhibit["post"]),
    ]
    assert "theatre" not in str([first, rest])
    assert web.get("/verdicts", headers=ada, subject=alert.id)["items"][0]["officer"] == "ada"
