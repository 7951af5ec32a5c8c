import socket
import ssl
from ipaddress import ip_address, ip_network

import pytest
import trustme
from standardwebhooks import WebhookVerificationError

from tests.alerts.delivery.receivers import Receiver
from tests.support import free_port
from tocsin.alerts.delivery import guard, webhook
from tocsin.alerts.delivery.subscription import Origin, Webhook
from tocsin.errors import InputError

_TLS_CASES = ("hook.test", ""), ("other.test", ""), ("hook.test", "drip")


def test_only_its_own_secret_verifies(world, receiver):
    mine, other = world.subscribe(), world.subscribe()
    assert not world.desk.test(mine.id).problem
    assert receiver.requests[0].verified(mine.channel.secret).json["type"] == "test"
    with pytest.raises(WebhookVerificationError):
        receiver.requests[0].verified(other.channel.secret)


def test_a_late_message_has_a_fresh_signature(world, receiver):
    subscription = world.subscribe()
    world.raise_(updated_ms=world.now() - 86_400_000)
    world.deliver()
    assert receiver.requests[0].verified(subscription.channel.secret).json["data"]["late"]


def test_a_redirect_is_not_followed(world, receiver):
    receiver.status, receiver.headers = 307, {"Location": f"{receiver.url}/elsewhere"}
    assert world.desk.test(world.subscribe().id).problem.startswith("HTTP 307")
    assert len(receiver.requests) == 1


@pytest.mark.parametrize(
    ("path", "timeout_s", "problem"), [("/drip", 0.3, "no answer within 0.3 s"), ("/flood", 60, "")]
)
def test_an_answer_without_end(world, path, timeout_s, problem):
    world.configure(send_timeout_s=timeout_s)
    assert world.desk.test(world.subscribe(path).id).problem == problem


def test_a_failure_quotes_no_secret(world, caplog):
    subscription = world.subscribe(Webhook(f"http://user:HIDDEN@127.0.0.1:{free_port()}/HIDDEN?key=HIDDEN"))
    world.raise_()
    world.deliver()
    shown = f"{subscription} {world.desk.subscriptions()} {world.desk.notifications()} {caplog.text}"
    assert "connection refused" in shown
    assert "HIDDEN" not in shown
    assert subscription.channel.secret not in shown


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 198.18.0.1 192.0.0.192 224.0.0.1
    240.0.0.1 255.255.255.255 168.63.129.16 :: ::1 fe80::1 fe80::1%eth0 fec0::1 fd00:ec2::254 ff0e::1 ::ffff:10.0.0.1
    ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::1 2001::1 2001:db8::1""".split(),  # noqa: SIM905
)
def test_what_is_not_public(address):
    assert not guard.permits(ip_address(address))


def test_what_is_public_or_allowed():
    assert all(guard.permits(ip_address(one)) for one in ("93.184.215.14", "2606:2800::1", "64:ff9b::93.184.215.14"))
    allowed = [ip_network("10.1.0.0/16")]
    verdicts = [guard.permits(ip_address(one), allowed) for one in ("10.1.2.3", "::ffff:10.1.2.3", "10.2.0.1", "::1")]
    assert verdicts == [True, True, False, False]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "127.1", "[::ffff:127.0.0.1]"])
def test_the_api_cannot_subscribe_this_machine(world, receiver, host):
    with pytest.raises(InputError, match="TOCSIN_API_ALLOW_NETWORKS"):
        world.subscribe(Webhook(f"http://{host}:{receiver.server_port}/"), Origin.API)


def test_each_attempt_is_checked_and_takes_no_proxy(world, receiver, monkeypatch):
    world.configure(api_allow_networks="127.0.0.1")
    subscription = world.subscribe(origin=Origin.API)
    with Receiver() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert not world.desk.test(subscription.id).problem
    world.configure()
    world.raise_()
    world.deliver()
    assert "not public" in world.desk.notifications()[0].problem
    assert (len(receiver.requests), proxy.requests) == (1, [])


def test_it_connects_to_the_checked_address_and_verifies_the_name(world, monkeypatch):
    lookups, resolve = [], socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda h, *a, **k: lookups.append(h) or resolve("127.0.0.1", *a, **k))
    authority, ours, theirs = trustme.CA(), ssl.create_default_context(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.configure_trust(ours)
    authority.issue_cert("hook.test").configure_cert(theirs)
    monkeypatch.setattr(webhook, "_tls", lambda: ours)
    world.configure(api_allow_networks="127.0.0.1")
    with Receiver(theirs) as receiver:
        urls = [f"https://{host}:{receiver.server_port}/{path}" for host, path in _TLS_CASES]
        right, wrong, slow = (world.subscribe(Webhook(url), Origin.API).id for url in urls)
        lookups.clear()
        assert not world.desk.test(right).problem
        assert lookups == ["hook.test", "127.0.0.1"]
        assert receiver.requests[0].headers["host"] == f"hook.test:{receiver.server_port}"
        assert world.desk.test(wrong).problem == "its certificate is not trusted"
        world.configure(api_allow_networks="127.0.0.1", send_timeout_s=0.3)
        assert world.desk.test(slow).problem == "no answer within 0.3 s"
