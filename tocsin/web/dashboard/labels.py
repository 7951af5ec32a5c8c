"""Which names fit on the map."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from tocsin.geo.places import Place
from tocsin.web.dashboard.canvas import Shape, Viewport
from tocsin.web.service import places
from tocsin.web.site import Site

_CANDIDATES = 500
_CAPITAL_WEIGHT = 8
_EVERY_TOWN_FROM_ZOOM = 10
_REM2_A_NAME = 110
_LETTER_REM = 0.5
_PIN_REM, _BESIDE_PIN_REM = 0.75, 1.7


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


def labels(site: Site, viewport: Viewport, first: Sequence[Shape] = ()) -> list[Shape]:
    """`first` name pins, and come before any town. A name that would crowd another or leave the map is dropped."""
    rem, placed = viewport.rem, list[Shape]()
    # A tile server writes its own names.
    wanted = [*first, *(() if site.settings.tile_url else _towns(site, viewport))]
    points = viewport.pixels(np.array([label.at[::-1] for label in wanted]).reshape(-1, 2))
    taken = np.hstack((points[: len(first)] - rem * _PIN_REM, points[: len(first)] + rem * _PIN_REM))
    named = set[tuple[str, int]]()
    for at, (label, (x, y)) in enumerate(zip(wanted, points, strict=True)):
        if (label.text, int(x // (3 * rem))) in named or not rem < y < viewport.height - rem:
            continue
        width, is_pin = len(label.text) * _LETTER_REM * rem, at < len(first)
        room = rem * (0 if is_pin else 0.2 if "capital" in label.classes and viewport.zoom > 4 else 1.3)
        sides = {"": x + rem * _BESIDE_PIN_REM, " left": x - rem * _BESIDE_PIN_REM - width} if is_pin else {"": x}
        for side, left in sides.items():
            box = np.array((left, y - rem / 2, left + width, y + rem / 2))
            crowded = ((taken[:, :2] < box[2:] + room) & (taken[:, 2:] > box[:2] - room)).all(1).any()
            if not crowded and left > 0 and left + width + rem < viewport.width:
                taken = np.vstack((taken, box))
                named.add((label.text, int(x // (3 * rem))))
                placed.append(replace(label, classes=label.classes + side))
                break
        if len(placed) > viewport.width * viewport.height / rem**2 / _REM2_A_NAME:
            break
    return placed
