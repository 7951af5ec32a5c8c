import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tocsin.geo.keys import KeyTable, joined, keys_of
from tocsin.geo.spelling import fold_name
from tocsin.geo.tokens import CASELESS, tokenise

words = st.text("abкиеحلب東𠀀", min_size=1, max_size=8)


@given(words, words)
def test_the_key_of_two_words_is_that_of_their_letters_together(first, second):
    one, other, both = np.split(keys_of([first, second, first + second]), 3)
    assert joined(one, np.array([len(first)]), other) == both


def test_a_crowded_table_finds_each_of_its_keys_and_no_other():
    keys = keys_of([f"town{number}" for number in range(120_000)])
    table = KeyTable.of(keys[::2], value=np.arange(1, 60_001))
    assert table.get("value", keys).tolist() == [number for value in range(1, 60_001) for number in (value, 0)]


def test_an_empty_table_has_no_keys():
    assert KeyTable.of(keys_of([]), value=np.array([], int)).get("value", keys_of(["homs", ""])).tolist() == [0, 0]


@settings(deadline=None)
@given(st.lists(st.sampled_from([*"aÉßİﬁьЬяКёїъʿإَةﻻـ ,", "a'b", "🇸🇾"]), max_size=12).map("".join))
def test_a_post_is_folded_as_the_gazetteer_is(text):
    tokens, letters, _ = tokenise([text], np.zeros_like)
    words = tokens[np.flatnonzero(tokens.shape >= CASELESS)]
    assert letters.spell(words.start, words.stop, ends_line=True) == fold_name(text)


def test_a_key_is_the_same_beyond_the_kept_table_of_powers():
    long = "ab" * 300_000
    first, word, both = np.split(keys_of([long, "homs", long + "homs"]), 3)
    assert word == keys_of(["homs"])
    assert joined(first, np.array([len(long)]), word) == both
