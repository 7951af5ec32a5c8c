"""Asking the operator's own Nominatim server about profile strings that the gazetteer cannot place."""

import hashlib
import sqlite3
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from tocsin.errors import InputError, UnavailableError
from tocsin.records import Basis, Location, Unplaced

# Nominatim's ranks: under 13 is a county or larger, and over 22 a street or a building.
_SETTLEMENT_RANKS = range(13, 23)


class Nominatim:
    """Answers are kept for good, under a hash of the string, so that a post is placed the same way every time."""

    def __init__(self, url: str, cache_dir: Path) -> None:
        from geopy import geocoders

        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise InputError(f"{url!r} is not a Nominatim address. Give one such as http://localhost:8080.")
        self._url = url
        self._geocoder = geocoders.Nominatim(
            domain=address.netloc + address.path.rstrip("/"), scheme=address.scheme, user_agent="tocsin", timeout=10
        )
        self._cache = sqlite3.connect(cache_dir / "nominatim.sqlite", 30, isolation_level=None, check_same_thread=False)
        self._cache.execute("CREATE TABLE IF NOT EXISTS answers (query BLOB PRIMARY KEY, answer BLOB) WITHOUT ROWID")

    def locate(self, profile: str) -> Location | Unplaced:
        profile = " ".join(profile.casefold().split()).encode(errors="ignore").decode()  # Half an emoji has no URL.
        query = hashlib.sha256(f"{self._url} {profile}".encode()).digest()
        if row := self._cache.execute("SELECT answer FROM answers WHERE query = ?", (query,)).fetchone():
            cached: Location | Unplaced = msgspec.json.decode(row[0], type=Location | Unplaced)
            return cached
        answer = self._ask(profile)
        self._cache.execute("INSERT OR IGNORE INTO answers VALUES (?, ?)", (query, msgspec.json.encode(answer)))
        return answer

    def _ask(self, profile: str) -> Location | Unplaced:
        from geopy.exc import GeopyError

        try:
            found = self._geocoder.geocode(profile, addressdetails=True, language="en", featuretype="settlement")
        except GeopyError as error:
            # Carrying on would make the counts depend on when the server was down. Its message quotes the profile.
            raise UnavailableError(
                f"Nominatim at {self._url} failed ({type(error).__name__}). Start it, or run without it."
            ) from None
        rank = found.raw.get("place_rank", 30) if found else 30
        if rank not in _SETTLEMENT_RANKS:
            return Unplaced.TOO_COARSE if rank < _SETTLEMENT_RANKS.start else Unplaced.UNKNOWN
        country = found.raw.get("address", {}).get("country_code", "").upper()
        return Location(found.latitude, found.longitude, Basis.PROFILE, found.raw.get("name"), country or None)
