"""Each part as the settings describe it. Imports are local, so that a command loads only what it uses."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from tocsin.errors import InputError
from tocsin.settings import Settings

if TYPE_CHECKING:
    from tocsin.agents.area import Area
    from tocsin.alerts.policy import Policy
    from tocsin.geo.grid import Grid
    from tocsin.geo.locator import Locator
    from tocsin.model.scorer import Scorer
    from tocsin.store.store import Store
    from tocsin.streams.hashing import Hasher

_OPEN_COUNTRY_KM = 150


def store(settings: Settings) -> AbstractContextManager[Store]:
    from tocsin.store.store import open_store

    return open_store(settings.data_dir, settings.redis.get_secret_value() if settings.redis else None)


def chosen_grid(settings: Settings) -> Grid | None:
    from tocsin.geo.grid import Grid

    return None if settings.cell_deg is None else Grid(settings.cell_deg)


def area(settings: Settings) -> Area | None:
    from tocsin.agents.area import parse_area

    return parse_area(settings.area) if settings.area else None


def locator(settings: Settings, area: Area | None = None) -> Locator:
    from tocsin.geo.locator import Locator

    return Locator.open(
        settings.data_dir,
        settings.cache_dir,
        settings.location_order,
        interest=area.countries if area else (),
        nominatim_url=settings.nominatim_url,
    )


def policy(settings: Settings) -> Policy:
    from tocsin.alerts.policy import Policy, topics
    from tocsin.geo.places import distance_km

    nearest = locator(settings).nearest

    def name(lat: float, lon: float) -> tuple[str, str | None]:
        if town := nearest(lat, lon):
            return town.name, town.country or None
        if town := nearest(lat, lon, _OPEN_COUNTRY_KM):
            return f"{distance_km(lat, lon, town.lat, town.lon):.0f} km from {town.name}", town.country or None
        return f"{abs(lat):.2f}°{'NS'[lat < 0]} {abs(lon):.2f}°{'EW'[lon < 0]}", None

    return Policy(topics(settings), name)


def scorer(settings: Settings) -> Scorer:
    from tocsin.model.loading import load_scorer

    return load_scorer(settings.model, settings.cache_dir, settings.device, settings.threads)


def hasher(settings: Settings) -> Hasher:
    from tocsin.streams.hashing import Hasher, stored_key

    if settings.hash_key:
        return Hasher(settings.hash_key.get_secret_value())
    if settings.kafka:
        raise InputError(
            "A cluster needs one hash key for all its processes. Set TOCSIN_HASH_KEY everywhere to the output of "
            "`openssl rand -hex 32`, and keep it as long as the store."
        )
    return Hasher(stored_key(settings.data_dir))
