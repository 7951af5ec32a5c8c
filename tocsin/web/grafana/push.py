"""Sending the dashboards to a Grafana server."""

import os
from urllib.parse import urlsplit

import msgspec
import requests
from grafana_api.grafana_api import GrafanaException
from grafana_api.grafana_face import GrafanaFace
from msgspec import Struct
from pydantic import SecretStr

from tocsin.errors import InputError, UnavailableError
from tocsin.streams.collectors.settings import required_token, server_at
from tocsin.web.grafana.documents import documents

_TOKEN = "TOCSIN_GRAFANA_TOKEN"
_TOKEN_REMEDY = "In Grafana, add a service account with the Editor role, and set it to that account's token."
_FOLDER = "tocsin"
_TIMEOUT_S = 15


class _Named(Struct):
    uid: str


def _send(grafana: GrafanaFace) -> list[str]:
    if _Named(_FOLDER) not in msgspec.convert(grafana.folder.get_all_folders(), list[_Named]):
        grafana.folder.create_folder("Tocsin", _FOLDER)
    answers = [
        grafana.dashboard.update_dashboard({"dashboard": document, "folderUid": _FOLDER, "overwrite": True})
        for document in documents()
    ]
    return [saved.uid for saved in msgspec.convert(answers, list[_Named])]


def push(url: str) -> list[str]:
    """Create or replace them in the folder "Tocsin", and return their addresses."""
    server = server_at(url, "TOCSIN_GRAFANA_URL")
    token = required_token(SecretStr(given) if (given := os.environ.get(_TOKEN)) else None, _TOKEN, _TOKEN_REMEDY)
    parts = urlsplit(server.url)
    prefix = f"{parts.path}/".lstrip("/")
    grafana = GrafanaFace(token, parts.netloc, url_path_prefix=prefix, protocol=parts.scheme, timeout=_TIMEOUT_S)
    grafana.api.s.max_redirects = 0  # a redirected POST becomes a GET, and would save nothing
    not_grafana = f"{server.address} does not answer as Grafana's API does. Give the address of its home page."
    try:
        return [f"{server.url}/d/{uid}" for uid in _send(grafana)]
    except GrafanaException as error:
        if error.status_code in (401, 403):
            raise InputError(f"{server.address} refused {_TOKEN} (HTTP {error.status_code}). {_TOKEN_REMEDY}") from None
        if "provisioned" in error.message:
            raise InputError(
                f"{server.address} already has the dashboards from files. Update those with `tocsin grafana write`."
            ) from None
        if error.status_code == 404:
            raise InputError(not_grafana) from None
        raise UnavailableError(f"{server.address} failed with HTTP {error.status_code}. Its log says why.") from None
    # The client raises TypeError on an error page that has the word "message" in it.
    except (requests.JSONDecodeError, requests.TooManyRedirects, msgspec.ValidationError, TypeError):
        raise InputError(not_grafana) from None
    except requests.exceptions.SSLError:
        raise InputError(
            f"No trusted TLS connection to {server.address}. For a private authority, set REQUESTS_CA_BUNDLE."
        ) from None
    except requests.RequestException:
        raise UnavailableError(f"{server.address} is unreachable. Check the address, and that Grafana runs.") from None
