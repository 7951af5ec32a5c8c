"""Schemathesis, on every operation. FUZZ_EXAMPLES asks for a longer run."""

import os
import socket

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from tests.support import PARIS
from tests.web.api.served import attack

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


def test_no_generated_request_is_a_server_error(web, receiver, scorer, monkeypatch):
    web.with_pipeline(scorer)
    alert, channel = attack(web.store, web.site.hasher().fingerprint()), {"type": "webhook", "url": receiver.url}
    looked_up, resolve = set(), socket.getaddrinfo

    def only_loopback(host, *args, **options):
        looked_up.add(host)
        if host != "127.0.0.1":
            raise socket.gaierror
        return resolve(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)

    def pin(case, real_ids):
        """No generated address may reach the server, which would look it up or send to it."""
        if case.path == "/api/v1/subscriptions" and case.method.upper() == "POST":
            case.body = (case.body if isinstance(case.body, dict) else {}) | {"channel": channel}
        if case.path == "/api/v1/events":
            case.query = (case.query or {}) | {"seconds": 0}
        if real_ids and case.path_parameters:
            subject = web.post("/subscriptions", {"channel": channel}, 201)["id"] if "subs" in case.path else alert.id
            known = {"id": subject, "cell": PARIS, "post": "p0000000000000001"}
            case.path_parameters = {name: known[name] for name in case.path_parameters}

    operations = [found.ok() for found in schemathesis.openapi.from_dict(web.get("/openapi.json")).get_all_operations()]
    assert len(operations) > 30
    examples = int(os.environ.get("FUZZ_EXAMPLES", 6))
    for operation in operations:

        @settings(max_examples=examples, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(st.one_of([operation.as_strategy(mode) for mode in GenerationMode]), st.booleans())
        def call(case, real_ids):
            pin(case, real_ids)
            case.call_and_validate(base_url=web.url, checks=CHECKS)

        call()
    assert looked_up <= {"127.0.0.1"}
