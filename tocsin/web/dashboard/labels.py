"""Which names fit on the map."""

from collections.abc import Iterable

import numpy as np

from tocsin.geo.places import Place
from tocsin.web.dashboard.canvas import Shape, Viewport
from tocsin.web.service import places
from tocsin.web.site import Site

_CANDIDATES = 500
_CAPITAL_WEIGHT = 8
_EVERY_TOWN_FROM_ZOOM = 10
_REM2_A_NAME = 110
_LETTER_REM = 0.46


def _weight(town: Place) -> int:
    return town.population * (_CAPITAL_WEIGHT if town.capital else 1)


def _towns(site: Site, viewport: Viewport) -> list[Shape]:
    """The most important first. Each step of zoom admits towns a third the size."""
    least = 0 if viewport.zoom >= _EVERY_TOWN_FROM_ZOOM else 1e8 / 3**viewport.zoom
    towns = sorted(places.towns(site, viewport.box, _CANDIDATES), key=_weight, reverse=True)
    return [
        Shape("mark", (town.lat, town.lon), "town capital" if town.capital else "town", town.name)
        for town in towns
        if _weight(town) >= least
    ]


def labels(site: Site, viewport: Viewport, first: Iterable[Shape] = ()) -> list[Shape]:
    """`first` are placed before any town. A name that would crowd another or leave the map is dropped."""
    rem, taken, placed = viewport.rem, np.empty((0, 4)), list[Shape]()
    # A tile server writes its own names.
    for label in (*first, *(() if site.settings.tile_url else _towns(site, viewport))):
        ((x, y),) = viewport.pixels(np.array([label.at[::-1]]))
        right = x + (len(label.text) * _LETTER_REM + 1.2) * rem
        room = rem * (1.2 if "town" in label.classes else 0)
        box = np.array((x - rem / 2, y - rem * 0.6, right, y + rem * 0.6))
        crowded = ((taken[:, :2] < box[2:] + room) & (taken[:, 2:] > box[:2] - room)).all(1).any()
        if not crowded and x > 0 and right < viewport.width and rem < y < viewport.height - rem:
            taken = np.vstack((taken, box))
            placed.append(label)
            if len(placed) > viewport.width * viewport.height / rem**2 / _REM2_A_NAME:
                break
    return placed
