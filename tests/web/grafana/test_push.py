import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.prometheus import dashboards
from tests.support import free_port
from tocsin.errors import TocsinError
from tocsin.web.grafana.push import push

TOKEN = "glsa_only_for_the_tests"


class Handler(BaseHTTPRequestHandler):
    """Grafana's folder and dashboard calls, under /grafana. `answer` replaces them all."""

    def _route(self):
        folders, saved = self.server.folders, self.server.saved
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Invalid API key"}
        match self.command, self.path:
            case "GET", "/grafana/api/folders":
                return 200, list(folders.values())
            case "POST", "/grafana/api/folders":
                return (
                    (409, {"message": "exists"})
                    if body["uid"] in folders
                    else (200, folders.setdefault(body["uid"], body))
                )
            case "POST", "/grafana/api/dashboards/db" if body["folderUid"] in folders:
                if (uid := body["dashboard"]["uid"]) in saved and not body["overwrite"]:
                    return 412, {"message": "changed by someone else"}
                saved[uid] = body["dashboard"]
                return 200, {"uid": uid, "status": "success"}
        return 404, {"message": "Not found"}

    def do_GET(self):
        status, body = self.server.answer or self._route()
        self.send_response(status)
        self.send_header("Location", "/login")
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    do_POST = do_GET  # noqa: N815

    def log_message(self, *args):
        pass


@pytest.fixture
def grafana(monkeypatch):
    monkeypatch.setenv("TOCSIN_GRAFANA_TOKEN", TOKEN)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.answer = f"http://127.0.0.1:{server.server_port}/grafana", None
        server.folders, server.saved = {"other": {"uid": "other", "title": "Other"}}, {}
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def test_a_push_sends_both_dashboards_and_can_be_repeated(grafana, cli):
    addresses = push(grafana.url + "/")
    assert addresses == [f"{grafana.url}/d/tocsin-situation", f"{grafana.url}/d/tocsin-pipeline"]
    assert cli("grafana", "push", "--url", grafana.url, env={"TOCSIN_GRAFANA_TOKEN": TOKEN}).stdout.split() == addresses
    assert grafana.saved == {board["uid"]: board for board in dashboards()}
    assert grafana.folders["tocsin"]["title"] == "Tocsin"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((403, {"message": "Access denied"}), "Editor role"),
        ((400, {"message": "Cannot save provisioned dashboard"}), "tocsin grafana write"),
        ((502, "<h1>Bad gateway</h1>"), "HTTP 502"),
        ((404, "<p class=message>No</p>"), "does not answer as Grafana"),
        ((302, ""), "does not answer as Grafana"),
        ((200, "<h1>Sign in</h1>"), "does not answer as Grafana"),
        ((200, []), "does not answer as Grafana"),
    ],
)
def test_a_failure_names_its_remedy(grafana, answer, message):
    grafana.answer = answer
    with pytest.raises(TocsinError, match=message):
        push(grafana.url)


def test_a_wrong_address_or_token_is_named_and_never_quoted(grafana, monkeypatch):
    for url, token, message in [
        (f"http://127.0.0.1:{free_port()}", TOKEN, "is unreachable"),
        (grafana.url.replace("http:", "https:"), TOKEN, "No trusted TLS"),
        (grafana.url.replace("//", "//admin:secret@"), TOKEN, "no password"),
        (grafana.url + "/d/some", TOKEN, "home page"),
        (grafana.url, "secret", "HTTP 401"),
        (grafana.url, "secret\nkey", "no token has"),
        (grafana.url, "", "is not set"),
    ]:
        monkeypatch.setenv("TOCSIN_GRAFANA_TOKEN", token)
        with pytest.raises(TocsinError, match=message) as raised:
            push(url)
        assert "secret" not in str(raised.value)
    assert not grafana.saved


def test_without_the_extra_the_install_command_is_named(tmp_path):
    script = "import sys; sys.modules['grafana_api'] = None; from tocsin.cli import main; main()"
    result = subprocess.run(
        [sys.executable, "-c", script, "grafana", "write", tmp_path], capture_output=True, text=True
    )
    assert result.returncode == 2
    assert '".[grafana]"' in result.stderr
