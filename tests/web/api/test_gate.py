import socket

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.web.api.served import attack
from tocsin.errors import InputError
from tocsin.web import tokens
from tocsin.web.access import LOCAL, Role
from tocsin.web.errors import UnknownCallerError
from tocsin.web.gate import COOKIE
from tocsin.web.service import review


def socket_to(web, **headers):
    return connect(f"ws://127.0.0.1:{web.port}/socket", additional_headers=headers, proxy=None)


def sign_in(web, role="analyst", headers=None, **form):
    secret = tokens.create(web.store, LOCAL, "ada", Role(role))
    return web.http.post("/signin", data={"token": secret, **form}, headers=headers)


def test_loopback_is_open_until_the_first_token_and_never_again(web):
    assert web.get("/me") == {"name": "local", "role": "admin"}
    own = web.token("viewer")
    web.get("/me", 401)
    web.get("/me", 401, {"Authorization": "Bearer wrong"})
    web.get("/me", 200, own)
    tokens.revoke(web.store, LOCAL, "viewer")
    web.get("/me", 401, own)
    web.get("/me", 401)


def test_a_token_expires_and_the_store_never_has_it(web, monkeypatch):
    secret = tokens.create(web.store, LOCAL, "ada", Role.VIEWER, days=1)
    web.http.post("/signin", data={"token": secret})
    assert web.get("/me")["name"] == "ada"
    on_disk = b"".join(path.read_bytes() for path in (web.folder / "store").rglob("*.aof"))
    assert tokens.digest(secret).encode() in on_disk
    assert not [one for one in (secret, web.http.cookies[COOKIE]) if one.encode() in on_disk]
    later = tokens.now_ms() + 86_400_001
    monkeypatch.setattr(tokens, "now_ms", lambda: later)
    web.get("/me", 401)
    web.get("/me", 401, {"Authorization": f"Bearer {secret}"})


def test_another_site_can_only_link_to_a_page(web):
    elsewhere = {"Sec-Fetch-Site": "cross-site"}
    for headers in (
        {"Host": f"rebound.example:{web.port}"},
        {"Host": "localhost.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        elsewhere | {"Sec-Fetch-Dest": "image"},
    ):
        web.get("/alerts", 403, headers)
        web.post("/posts", [], 403, headers=headers)
        assert web.http.get("/page", headers=headers).status_code == 403
    link = elsewhere | {"Sec-Fetch-Dest": "document"}
    assert web.http.get("/page", headers=link).status_code == 200
    web.get("/alerts", 403, link)
    web.get("/alerts", 200, {"Origin": web.url})
    web.get("/alerts", 200, {"Host": "localhost:9999", "Origin": "http://localhost:9999"})  # an ssh tunnel
    with pytest.raises(InvalidStatus, match="403"), socket_to(web, Origin="https://other.example"):
        pass


def test_a_proxy_does_not_pass_for_loopback(web):
    for name in ("X-Forwarded-For", "Forwarded", "X-Real-IP", "Via"):
        web.get("/me", 401, {name: "127.0.0.1"})
    with socket.create_connection(("127.0.0.1", web.port)) as bare:
        bare.sendall(b"GET /api/v1/me HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        assert b" 401 " in bare.recv(100)


def test_behind_a_proxy_everyone_needs_a_token(web):
    web.restart(public_url="https://Watch.example:443/")
    web.get("/me", 401)
    with pytest.raises(InputError, match="tocsin tokens create"):
        web.site.keyring.require_a_token()
    public = {"Origin": "https://watch.example"}
    assert "Secure" in sign_in(web, headers=public).headers["set-cookie"]
    web.site.keyring.require_a_token()
    web.get("/me", 200, web.token("viewer") | public | {"Host": "watch.example"})


def test_configured_tokens(web):
    admin, scraper = "a" * 16, "s" * 16
    web.restart(host="0.0.0.0", admin_token=admin, metrics_token=scraper)
    web.site.keyring.require_a_token()
    web.get("/me", 401)
    assert web.get("/me", 200, {"Authorization": f"bearer {admin}", "Host": "server:8000"})["role"] == "admin"
    assert "tocsin_" in web.http.get("/metrics", headers={"Authorization": f"Bearer {scraper}"}).text
    web.get("/alerts", 401, {"Authorization": f"Bearer {scraper}"})


def test_signing_in_leads_back_to_the_shared_view_and_signing_out_ends_the_session(web):
    web.token("admin")
    form = web.http.get("/page?week=2015-W46&x=1", follow_redirects=True)
    assert 'value="/page?week=2015-W46&amp;x=1"' in form.text
    assert "<b>" not in web.http.get("/signin", params={"next": '"><b>'}).text
    assert web.http.post("/signin", data={"token": "wrong"}).status_code == 401
    answer = sign_in(web, next="/page?week=2015-W46")
    assert answer.headers["location"] == "/page?week=2015-W46"
    assert all(part in answer.headers["set-cookie"] for part in ("HttpOnly", "SameSite=lax"))
    assert web.http.get("/page").json() == "ada"
    kept = {"Cookie": f"{COOKIE}={web.http.cookies[COOKIE]}"}
    web.http.post("/signout")
    web.get("/me", 401, kept)


@pytest.mark.parametrize("target", ["//other.example", "/\\other.example", "https://other.example", "/\t/x"])
def test_signing_in_never_leads_to_another_site(web, target):
    assert sign_in(web, next=target).headers["location"] == "/"


def test_revoking_a_token_ends_its_websockets_and_streams(web):
    sign_in(web)
    with pytest.raises(InvalidStatus, match="403"), socket_to(web):
        pass
    cookie = {"Cookie": f"{COOKIE}={web.http.cookies[COOKIE]}"}
    with (
        socket_to(web, **cookie) as talking,
        socket_to(web, **cookie) as idle,
        web.http.stream("GET", "/api/v1/events") as events,
    ):
        talking.send("before")
        assert talking.recv() == "before"
        tokens.revoke(web.store, LOCAL, "ada")
        talking.send("after")
        for one in (talking, idle):
            with pytest.raises(ConnectionClosed):
                one.recv(30)
        assert b"ready" in events.read()


def test_a_page_that_outlives_its_token_reads_no_posts(web):
    alert = attack(web.store)
    assert review.evidence(web.site, LOCAL, alert.id)
    ada = web.site.keyring.holder(tokens.create(web.store, LOCAL, "ada", Role.ANALYST))
    assert review.evidence(web.site, ada, alert.id)
    tokens.revoke(web.store, LOCAL, "ada")
    for caller in (LOCAL, ada):
        with pytest.raises(UnknownCallerError):
            review.evidence(web.site, caller, alert.id)


def test_every_answer_has_the_security_headers(web):
    web.restart(tile_url="https://{s}.tiles.example/{z}/{x}/{y}.png")
    for answer in (*map(web.http.get, ("/page", "/api/v1/alerts", "/api/v1/none")), web.http.put("/api/v1/alerts")):
        assert answer.headers["x-content-type-options"] == "nosniff"
        assert answer.headers["cache-control"] == "no-store"
        assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]
    assert "blob: https://*.tiles.example;" in web.http.get("/page").headers["content-security-policy"]
    assert [web.http.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]
