import re

import numpy as np
import pytest
from geopy.distance import geodesic

from tocsin.events.catalogue import Events
from tocsin.events.labels import LABELS, RADII_KM, Labeller

DAY = 17_000


def labelled(posts, events, days=range(DAY - 100, DAY + 100)):
    """Each is a list of lat, lon and day."""
    lat, lon, day = map(np.array, zip(*sorted(events, key=lambda event: event[2]), strict=True))
    labeller = Labeller(Events("test", day, day, lat, lon, lat * 0, lat * 0, days, {}))
    values, known = labeller.label(*map(np.array, zip(*posts, strict=True)))
    return [dict(zip(LABELS, row, strict=True)) for row in np.where(known.repeat(5, 0), values, None).T.tolist()]


def brute_force(post, events):
    pairs = [(event[2] - post[2], geodesic(post[:2], event[:2]).km) for event in events]
    found = {}
    for label in LABELS:
        side, days, radius = re.fullmatch(r"(pre|post)(\d)geo(\d+)", label).groups()
        sign = 1 if side == "pre" else -1
        found[label] = int(any(1 <= sign * later <= int(days) and km <= int(radius) for later, km in pairs))
    return found


def away(point, km, bearing):
    return tuple(geodesic(kilometers=km).destination(point, bearing))[:2]


@pytest.mark.parametrize("centre", [(36.2, 37.1), (0, 180), (-16.8, -179.9), (90, 0), (89.6, 170), (-89.9, -20)])
def test_labels_equal_a_brute_force_check(centre):
    rng = np.random.default_rng(0)

    def scattered(count, km, days):
        return [
            (*away(centre, km * rng.random() ** 0.5, rng.uniform(0, 360)), DAY + int(rng.choice(days)))
            for _ in range(count)
        ]

    # Several events to a day, so that the index has some to leave out.
    events, posts = scattered(30, 70, [0, 1, 3, 4, 9]), scattered(70, 120, range(-9, 18))
    expected = [brute_force(post, events) for post in posts]
    assert labelled(posts, events) == expected
    assert 0.05 < np.mean([list(row.values()) for row in expected]) < 0.6


@pytest.mark.parametrize("centre", [(0, 179.95), (45, 10), (89.9, 0)])
def test_a_centimetre_decides(centre):
    events = [(*centre, DAY + 1)]
    posts = [
        (*away(centre, km + more, bearing), DAY)
        for km in RADII_KM
        for more in (-1e-5, 1e-5, -0.004, 0.004, -0.006, 0.006)
        for bearing in (0, 50, 90, 200)
    ]
    assert labelled(posts, events) == [brute_force(post, events) for post in posts]


def test_the_same_day_is_neither_and_a_window_past_the_file_is_missing():
    same_day, near_the_end, before = labelled(
        [(1, 1, DAY), (1, 1, DAY + 8), (1, 1, DAY - 11)], [(1, 1, DAY), (1, 1, DAY + 10)], range(DAY - 10, DAY + 11)
    )
    assert set(same_day.values()) == {0}
    assert [near_the_end[f"{window}geo10"] for window in ("pre1", "pre2", "pre3", "post7")] == [0, 1, None, 0]
    assert (before["pre7geo70"], before["post1geo70"]) == (0, None)
