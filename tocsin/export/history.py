"""The channels that come from an event file. None of them looks past the end of its week."""

import numpy as np

from tocsin.events.catalogue import Events
from tocsin.export.raster import Raster
from tocsin.export.sparse import Sparse
from tocsin.weeks import day_number, monday

_WEEKS_BACK = {"events": 1, "event_deaths": 1, "events_4w": 4, "events_52w": 52}
EVENT_CHANNELS = list(_WEEKS_BACK)


def event_week(events: Events, week: str, raster: Raster) -> Sparse:
    """A channel is missing unless the file covers all the days that it adds up.

    An event of several days counts on its last, since it may not have happened before then.
    """
    end = day_number(monday(week)) + 7
    starts = {name: end - 7 * weeks for name, weeks in _WEEKS_BACK.items()}
    covered = np.array([start in events.days and end - 1 in events.days for start in starts.values()])
    earliest = min((start for start, known in zip(starts.values(), covered, strict=True) if known), default=end)
    recent = np.flatnonzero((events.last_day >= earliest) & (events.last_day < end))
    where = raster.pixels(events.lat[recent], events.lon[recent])
    recent = recent[where >= 0]
    pixels, into = np.unique(where[where >= 0], return_inverse=True)
    totals = [
        np.bincount(into, np.where(events.last_day[recent] >= start, amount, 0), len(pixels))
        for name, start in starts.items()
        for amount in [events.deaths[recent] if name == "event_deaths" else 1]
    ]
    return Sparse(pixels, np.where(covered, np.column_stack(totals), np.nan), np.where(covered, 0, np.nan))
