import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from tocsin.errors import InputError, UnavailableError
from tocsin.geo.index import world_index
from tocsin.geo.locator import Locator

ANSWERS = {
    "zzyzxville": [{"lat": "35.1", "lon": "36.2", "place_rank": 19, "name": "Z", "address": {"country_code": "sy"}}],
    "zzyzxshire": [{"lat": "35.1", "lon": "36.2", "place_rank": 12}],
}


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            (query,) = parse_qs(urlsplit(self.path).query)["q"]
            self.server.asked.append(query)
            self.send_response(503 if query == "outage" else 200)
            self.end_headers()
            self.wfile.write(json.dumps([{"display_name": query} | hit for hit in ANSWERS.get(query, [])]).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.asked = []
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


@pytest.fixture
def connect(server, tmp_path, cache_dir):
    (tmp_path / "gazetteer").symlink_to(world_index(cache_dir).parent)
    return lambda: Locator.open(tmp_path, tmp_path, nominatim_url=f"http://127.0.0.1:{server.server_port}")


def test_only_unresolved_profiles_are_sent_and_each_only_once(where, connect, server, tmp_path):
    for locator in (connect(), connect()):
        assert where("secret words", locator, profile="Zzyzxville") == "Z/SY"
        assert where("secret words", locator, profile="Zzyzxshire") == "too coarse"
        assert where("secret words", locator, profile="my sofa", home="Zzyzx home") == "unplaced"
        assert where("secret words", locator, profile="Nairobi") == "Nairobi/KE"
        assert where("Fire in Homs", locator, profile="never needed") == "Homs/SY"
    assert server.asked == ["zzyzxville", "zzyzxshire", "my sofa"]
    assert b"sofa" not in (tmp_path / "nominatim.sqlite").read_bytes()


def test_an_outage_is_reported_and_not_remembered(where, connect, server):
    for _ in range(2):
        with pytest.raises(UnavailableError, match=r"Nominatim at .* failed") as failure:
            where("", connect(), profile="outage")
    assert "outage" not in str(failure.value)
    assert server.asked == ["outage", "outage"]


def test_an_address_needs_a_scheme(open_locator):
    with pytest.raises(InputError, match="is not a Nominatim address"):
        open_locator(nominatim_url="localhost:8080")


def test_half_an_emoji_is_left_out_of_the_question(where, connect):
    assert where("", connect(), profile="Zzyzxville\ud83d") == "Z/SY"
