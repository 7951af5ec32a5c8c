"""The built-in gazetteer and a user's own, read as one."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from itertools import accumulate

import numpy as np

from tocsin.geo.columns import Array, distinct, pairs, rows_where
from tocsin.geo.gazetteer import Gazetteer
from tocsin.geo.lexicon import Lexicon
from tocsin.geo.places import Place, Places
from tocsin.geo.sound import pronounce
from tocsin.geo.soundalikes import Sounds
from tocsin.geo.spelling import is_abjad, is_cyrillic

NEAREST_KM = 20


class Names:
    """A place is known by its row, and each gazetteer's rows follow those of the one before."""

    def __init__(self, gazetteers: Sequence[Gazetteer], lexicon: Lexicon) -> None:
        self.gazetteers = gazetteers
        self.lexicon = lexicon
        *self._firsts, size = accumulate((len(known.columns["name"]) for known in gazetteers), initial=0)
        fields = {field: [known.columns[field] for known in gazetteers] for field in gazetteers[0].columns}
        self.places = Places(row=np.arange(size), **{field: np.concatenate(parts) for field, parts in fields.items()})
        self.place = lru_cache(20_000)(self._place)

    def roles(self, keys: Array) -> Array:
        """Whether each key is a name or part of one, in the gazetteer's bits."""
        return reduce(np.bitwise_or, (known.roles(keys) for known in self.gazetteers))

    def named(self, keys: Array) -> list[Array]:
        """As `Gazetteer.named`."""
        return self._gather(known.named(keys) for known in self.gazetteers)

    def sounding(self, spellings: list[str]) -> tuple[Array, Array]:
        """For each town that one of these folded names could be an unlisted spelling of: which, and the town's row."""
        spoken = pronounce("\n".join(spellings)).split("\n")
        heads = np.array(spellings, "U2")  # Cut to their first two letters.
        # A Russian case ending is one more vowel, or none.
        declined = [at for at in rows_where(is_cyrillic(heads)).tolist() if spoken[at].endswith(("a", "i", "u"))]
        heard = Sounds.of(spoken + [spoken[at][:-1] + ending for ending in ("", "a") for at in declined])
        source = np.concatenate((np.arange(len(spoken)), np.array(declined * 2, int)))
        abjad = is_abjad(heads)[source]
        which, rows = self._gather(known.soundalikes.towns(heard, abjad) for known in self.gazetteers)
        # Foreign names are only matched in Arabic script, where they take no article.
        possible = self.places.arab[rows] | (abjad[which] & (heads[source[which]] != "ال"))
        which, rows = source[which[possible]], rows[possible]
        once, _ = distinct(pairs(which, rows))
        return which[once], rows[once]

    def nearest(self, lat: float, lon: float, within_km: float = NEAREST_KM) -> Place | None:
        def within(radius_km: float, people: int = 0) -> list[tuple[float, Place]]:
            return [pair for known in self.gazetteers for pair in known.towns_near(lat, lon, radius_km, people)]

        # A town reaches across its own cell, one of 160,000 people 5 km, and a city of a million 8 km.
        close = within(5)
        covering = [town for km, town in close + within(NEAREST_KM, 160_000) if km <= 3 + town.population**0.5 / 200]
        if covering:
            return max(covering, key=lambda town: town.population)
        towns = close or within(within_km)
        return min(towns, key=lambda pair: pair[0])[1] if towns else None

    def _gather(self, answers: Iterable[tuple[Array, ...]]) -> list[Array]:
        """Join an answer from each gazetteer, whose second array is of its own rows."""
        which, rows, *rest = zip(*answers, strict=True)
        return list(map(np.concatenate, (which, list(map(np.add, rows, self._firsts)), *rest)))

    def _place(self, row: int) -> Place:
        which = bisect(self._firsts, row) - 1
        return self.gazetteers[which].places[row - self._firsts[which]]
