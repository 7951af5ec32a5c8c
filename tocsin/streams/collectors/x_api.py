"""X's filtered stream and its rules, through tweepy."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from tocsin.errors import InputError
from tocsin.streams.collectors.failures import DroppedError, network_failure, refusal
from tocsin.streams.collectors.settings import Server, load_source_settings, required_token, server_at

try:
    import requests
    import tweepy
except ModuleNotFoundError:
    raise InputError('X needs tweepy. Install it with: pip install ".[x]"') from None

REMEDY = "Check TOCSIN_X_BEARER_TOKEN, and that its app has credit and access to the filtered stream."


class Rule(NamedTuple):
    id: str
    value: str
    tag: str | None


class _Adapter(requests.adapters.HTTPAdapter):
    """tweepy's host is fixed, and it sets no timeout on rules."""

    def __init__(self, server: Server, timeout_s: float) -> None:
        super().__init__()
        self._server = server
        self._timeout_s = timeout_s

    def send(self, request: requests.PreparedRequest, *args: Any, **options: Any) -> requests.Response:
        request.url = self._server.url + request.path_url
        options["timeout"] = self._timeout_s
        return super().send(request, *args, **options)


def _check(response: requests.Response, **_: Any) -> None:
    """It runs before tweepy can sleep on a refusal, and before a redirect is followed."""
    if response.status_code < 300:
        return
    with response:
        reset_s = 0.0
        if response.status_code == 429 and response.headers.get("x-rate-limit-remaining") == "0":
            with suppress(KeyError, ValueError):
                reset_s = int(response.headers["x-rate-limit-reset"]) - time.time()
        if response.status_code == 400 and response.request.method == "POST":
            with suppress(ValueError, AttributeError):
                _refuse_errors(response.json())
        raise refusal(response.status_code, response.headers, reset_s)


def _refuse_errors(answer: dict[str, Any]) -> None:
    for error in answer.get("errors") or []:
        why = " ".join(error.get("details") or []) or error.get("message") or error.get("detail") or error.get("title")
        raise InputError(
            f"X refused the change: {str(why).rstrip('.')}. `tocsin x-rules list` shows the rules in force."
        )


def _rules(answer: dict[str, Any]) -> list[Rule]:
    return [Rule(str(rule["id"]), rule["value"], rule.get("tag")) for rule in answer.get("data") or []]


class XApi:
    def __init__(self, url: str | None = None, timeout_s: float = 30) -> None:
        settings = load_source_settings()
        self.server = server_at(url or settings.x_url, "TOCSIN_X_URL")
        self._token = required_token(
            settings.x_bearer_token, "TOCSIN_X_BEARER_TOKEN", "X's developer console gives one."
        )
        self._timeout_s = timeout_s
        logging.getLogger("tweepy.client").setLevel(logging.INFO)  # below that, it logs the token

    @contextmanager
    def client(self) -> Iterator[Any]:
        """A `tweepy.StreamingClient` whose failures are raised as `DroppedError`."""
        client = tweepy.StreamingClient(self._token, return_type=dict)
        with client.session as session:
            session.trust_env = not self.server.is_loopback
            session.mount("https://", _Adapter(self.server, self._timeout_s))
            session.hooks["response"].append(_check)
            try:
                yield client
            except requests.RequestException as error:
                raise network_failure(error) from None

    def has_rules(self) -> bool:
        with self.client() as client:
            return bool(_rules(client.get_rules()))

    @contextmanager
    def _once(self) -> Iterator[Any]:
        try:
            with self.client() as client:
                yield client
        except DroppedError as error:
            remedy = REMEDY if error.status in (401, 402, 403) else "Check TOCSIN_X_URL, or try again later."
            raise InputError(f"The request to {self.server.address} failed ({error}). {remedy}") from None

    def rules(self) -> list[Rule]:
        with self._once() as client:
            return _rules(client.get_rules())

    def add_rule(self, value: str, tag: str | None = None) -> list[Rule]:
        with self._once() as client:
            answer = client.add_rules(tweepy.StreamRule(value, tag))
        _refuse_errors(answer)
        return _rules(answer)

    def remove_rules(self, ids: Sequence[str]) -> None:
        known = {rule.id for rule in self.rules()}
        if unknown := [rule_id for rule_id in ids if rule_id not in known]:
            raise InputError(f'X has no rule with the id "{unknown[0]}". `tocsin x-rules list` shows the ids.')
        with self._once() as client:
            _refuse_errors(client.delete_rules(ids))
