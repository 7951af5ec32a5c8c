"""The built-in gazetteer and a user's own, read as one."""

from bisect import bisect
from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import accumulate

import numpy as np

from tocsin.geo.columns import Array
from tocsin.geo.gazetteer import Gazetteer
from tocsin.geo.lexicon import Lexicon
from tocsin.geo.places import Place, Places
from tocsin.geo.sound import consonants, pronounce, sounds_like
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
        self._skeletons = {skeleton for known in gazetteers for skeleton in known.sounds}
        self.place = lru_cache(20_000)(self._place)
        self._alike = lru_cache(20_000)(self._sounding_alike)

    def roles(self, keys: Array) -> Array:
        """Whether each key is a name or part of one, in the gazetteer's bits."""
        return reduce(np.bitwise_or, (known.roles(keys) for known in self.gazetteers))

    def named(self, keys: Array) -> tuple[Array, Array, Array]:
        """As `Gazetteer.named`."""
        which, rows, forms = zip(*(known.named(keys) for known in self.gazetteers), strict=True)
        return np.concatenate(which), np.concatenate(list(map(np.add, rows, self._firsts))), np.concatenate(forms)

    def sounding(self, spellings: list[str]) -> list[tuple[int, int]]:
        """For each town that one of these folded names could be an unlisted spelling of: which, and the town's row."""
        spoken = pronounce("\n".join(spellings))
        heard = zip(spellings, spoken.split("\n"), consonants(spoken).split("\n"), strict=False)
        return [
            (which, row)
            for which, (spelled, sound, skeleton) in enumerate(heard)
            if skeleton in self._skeletons
            for row in self._alike(sound, is_abjad(spelled), is_cyrillic(spelled))
            if not spelled.startswith("ال") or self.places.arab[row]  # Foreign names take no article.
        ]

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

    def _place(self, row: int) -> Place:
        which = bisect(self._firsts, row) - 1
        return self.gazetteers[which].places[row - self._firsts[which]]

    def _sounding_alike(self, spoken: str, abjad: bool, cyrillic: bool) -> list[int]:
        # A Russian case ending is one more vowel, or none.
        heard = {spoken, spoken[:-1], spoken[:-1] + "a"} if cyrillic and spoken[-1] in "aiu" else {spoken}
        return sorted(
            {
                first + row
                for first, known in zip(self._firsts, self.gazetteers, strict=True)
                for name, row in known.sounds.get(consonants(spoken), ())
                if abjad or known.columns["arab"][row]
                for way in heard
                if sounds_like(way, name, not abjad)
            }
        )
