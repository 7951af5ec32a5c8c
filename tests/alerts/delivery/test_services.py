import io
import logging
import unicodedata

import pytest

from tests.support import free_port
from tocsin.alerts.delivery.services import check_for_api
from tocsin.alerts.delivery.subscription import Email, Origin, Service
from tocsin.alerts.delivery.wording import CAVEAT, inert
from tocsin.alerts.incident import Change
from tocsin.errors import InputError

HOSTILE = "حلب\r\nBcc: x@example.org <b>@everyone <!here> [a](b.co) \u202e=?utf-8?q?x?="


def test_mail(world, mail):
    world.configure(smtp_url=f"{mail.url}&to=operator@example.org&bcc=operator@example.org")
    world.subscribe(Email("duty@example.org"), Origin.API)
    raised = world.raise_(place=HOSTILE)
    world.deliver()
    world.change(raised, Change.RETRACTED)
    world.deliver()
    alert, cancel = mail.mails
    assert (alert.recipients, alert["Bcc"], alert.get_content_type()) == (["duty@example.org"], None, "text/plain")
    assert alert["Subject"].startswith("Unverified reports of violence: حلب Bcc： x＠example")
    assert cancel["Subject"].startswith("Cancelled")
    assert alert["References"] == cancel["References"] is not None
    assert len(alert.get_all("Message-ID")) == 1
    for one, row in zip(mail.mails, world.desk.notifications(), strict=True):
        assert one["X-Tocsin-Id"] == row.id
        assert f"{CAVEAT}\nMessage {row.id}" in one.get_content().replace("\r", "")


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_a_place_name_is_no_markup_and_pings_nobody(world, receiver, form):
    world.subscribe(Service(f"json://127.0.0.1:{receiver.server_port}/?format={form}"))
    world.raise_(place=HOSTILE)
    world.deliver()
    title = receiver.requests[0].json["title"]
    assert "حلب" in title
    assert not any(part in title for part in ("@", "<", "[", "b.co", "=?", "\n", "\u202e"))


@pytest.mark.parametrize("name", ["St. Petersburg", "Deir ez-Zor", "N'Djamena", "خرم\u200cآباد", "Trinidad & Tobago"])
def test_real_names_still_read(name):
    assert unicodedata.normalize("NFKC", inert(name)) == name


def test_failures_are_explained_without_the_url(world, receiver, mail, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(log := io.StringIO())])
    receiver.status, mail.answer = 403, "550 HIDDEN"
    problems = {
        f"json://me:HIDDEN@127.0.0.1:{receiver.server_port}/HIDDEN?optional=yes&retry=3": "HTTP 403",
        f"json://127.0.0.1:{free_port()}/HIDDEN": "connection refused",
        f"{mail.url}&to=duty@example.org": "SMTP 550",
    }
    assert {url: world.desk.test(world.subscribe(Service(url)).id).problem for url in problems} == problems
    assert len(receiver.requests) == 1
    world.configure(send_timeout_s=0.2)
    hanging = world.subscribe(Service(f"json://127.0.0.1:{receiver.server_port}/hang"))
    assert world.desk.test(hanging.id).problem == "no answer within 0.2 s"
    assert "HIDDEN" not in f"{world.desk.subscriptions()} {log.getvalue()}"


def test_the_api_names_no_server_unless_the_operator_allows_it(world, receiver, mail):
    url = f"json://127.0.0.1:{receiver.server_port}/"
    for refused in (url, url.replace("json", "FORM"), f"{mail.url}&to=duty@example.org"):
        with pytest.raises(InputError, match="TOCSIN_API_ALLOW_SERVICES"):
            world.subscribe(Service(refused), Origin.API)
    world.configure(api_allow_services="json")
    with pytest.raises(InputError, match="only these options"):
        world.subscribe(Service(f"{url}?+X-Header=1"), Origin.API)
    subscription = world.subscribe(Service(url), Origin.API)
    assert not world.desk.test(subscription.id).problem
    world.configure()
    assert "TOCSIN_API_ALLOW_SERVICES" in world.desk.test(subscription.id).problem
    assert len(receiver.requests) == 1


def test_the_verdict_on_hosted_and_local_services():
    check_for_api({"schema": "slack", "qsd": {"channel": "ops"}}, ())
    for parsed in ({"schema": "syslog"}, {"schema": "dbus"}, {"schema": "slack", "qsd": {"template": "file"}}):
        with pytest.raises(InputError):
            check_for_api(parsed, ())
