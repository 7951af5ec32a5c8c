"""Where the services are, and the tokens for them. A token comes from the environment alone."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from pydantic import SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from tocsin.errors import InputError
from tocsin.settings import is_loopback


class SourceSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TOCSIN_", env_ignore_empty=True, frozen=True)

    x_url: str = "https://api.x.com"
    x_bearer_token: SecretStr | None = None
    x_backfill: bool = False
    bluesky_url: str = "wss://jetstream.us-east.bsky.network/subscribe"
    mastodon_url: str | None = None
    mastodon_streaming_url: str | None = None
    mastodon_token: SecretStr | None = None
    telegram_url: str = "https://api.telegram.org"
    telegram_token: SecretStr | None = None


def load_source_settings() -> SourceSettings:
    try:
        return SourceSettings()
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"TOCSIN_{str(problem['loc'][0]).upper()} is not valid. {problem['msg']}.") from None


def required_token(token: SecretStr | None, variable: str, remedy: str) -> str:
    if token is None:
        raise InputError(f"{variable} is not set. {remedy}")
    # HTTP libraries quote a value that they cannot send.
    if not re.fullmatch(r"[\w%+/=:.~-]+", text := token.get_secret_value().strip(), re.ASCII):
        raise InputError(f"{variable} holds a space, a quote or another character that no token has. {remedy}")
    return text


class Server(NamedTuple):
    url: str
    """With no slash at the end."""
    host: str
    address: str
    """The host, and the port if one was given."""
    is_loopback: bool


def server_at(url: str, variable: str, schemes: tuple[str, str] = ("https", "http"), token: bool = True) -> Server:
    """`schemes` are the encrypted one and the clear one. A message never quotes the URL, which may hold a secret."""
    try:
        parts = urlsplit(url.strip())
        sound = parts.scheme in schemes and parts.port != 0 and (parts.hostname or "").encode("idna")
    except ValueError:
        sound = False
    if not sound or parts.username or parts.password or parts.query or parts.fragment or re.search(r"\s", url.strip()):
        raise InputError(
            f"The server's URL must look like {schemes[0]}://host, with no password or query. "
            f"Correct it, on the command line or in {variable}."
        )
    host = parts.hostname or ""
    if token and parts.scheme != schemes[0] and not is_loopback(host):
        raise InputError(f"The token would go to {host} in clear text. Use {schemes[0]}:// in {variable}.")
    return Server(parts.geturl().rstrip("/"), host, parts.netloc.lower(), is_loopback(host))
