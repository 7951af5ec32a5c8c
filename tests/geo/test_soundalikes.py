import numpy as np
import pytest

from tocsin.geo.soundalikes import Soundalikes, Sounds


@pytest.mark.parametrize(
    ("heard", "known", "abjad", "alike"),
    [
        ("hums", "hums", False, True),
        ("hams", "hums", False, False),
        ("talbisa", "tilbisa", False, True),
        ("talbisa", "tulbisa", False, False),
        ("tilbasa", "talbisa", False, False),
        ("talbaisa", "talbisa", False, True),
        ("tlbsa", "talbisa", False, False),
        ("tlbsa", "talbisa", True, True),
        ("tulbsa", "talbisa", True, False),
        ("talbisa", "talbira", False, False),
    ],
)
def test_vowels_may_differ_more_in_a_longer_name(tmp_path, heard, known, abjad, alike):
    Soundalikes.write(tmp_path / "sounds", ["dimaxk", known], [3, 7])
    which, towns = Soundalikes(tmp_path / "sounds").towns(Sounds.of(["", heard]), np.array([False, abjad]))
    assert (which.tolist(), towns.tolist()) == (([1], [7]) if alike else ([], []))
