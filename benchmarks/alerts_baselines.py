"""EARS C1, the outbreak detector that epitweetr runs on daily counts of posts."""

from collections import defaultdict

import numpy as np
from scipy.stats import t

from tocsin.store.activity import activity
from tocsin.store.flagged import flagged
from tocsin.weeks import HOUR_MS

_DAYS = 7
_ALPHA = 0.025


def ears(daily, days, least):
    """Each cell and day whose count is over the prediction interval of the seven days before, at that day's end."""
    reach = t.ppf(1 - _ALPHA, _DAYS - 1) * (1 + 1 / _DAYS) ** 0.5
    for cell, counts in daily.items():
        series = np.array([counts.get(day, 0) for day in days])
        past = np.lib.stride_tricks.sliding_window_view(series[:-1], _DAYS)
        over = (series[_DAYS:] > past.mean(axis=1) + reach * past.std(axis=1, ddof=1)) & (series[_DAYS:] >= least)
        yield from ((cell, (days[_DAYS + at] + 1) * 24 * HOUR_MS) for at in np.flatnonzero(over))


def baselines(store, hours, signal):
    """The cells and times of each one's alerts."""
    posts, flags, texts = (defaultdict(lambda: defaultdict(int)) for _ in range(3))
    for hour, seen in activity(store, hours).items():
        for cell, count in seen.posts.items():
            posts[cell][hour // 24] += count
    seen = set()
    for hour, found in flagged(store, hours).items():
        for flag in found:
            if signal in flag.signals:
                flags[flag.cell][hour // 24] += 1
                texts[flag.cell][hour // 24] += (flag.cell, hour // 24, flag.wording) not in seen
                seen.add((flag.cell, hour // 24, flag.wording))
    days = range(hours[0] // 24, hours[-1] // 24 + 1)
    return {
        "EARS on all posts": list(ears(posts, days, 1)),
        "EARS on flagged posts": list(ears(flags, days, 1)),
        "EARS on flagged posts, deduplicated, at least 3": list(ears(texts, days, 3)),
    }
