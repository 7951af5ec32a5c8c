import pytest

from tocsin.errors import InputError
from tocsin.tables import ReadOptions
from tocsin.training.labelled import read_labelled
from tocsin.training.plan import Split
from tocsin.training.splits import split

DAY_S = 86_400
# Newest first. Every tenth is a retweet of one of three texts.
ROWS = [
    {
        "text": f"RT @a: Copy {at % 3}! https://t.co/{at}" if at % 10 == 0 else f"post {at}",
        "time": 1_600_000_000 + at * DAY_S,
        "author": f"account {at % 23}",
        "label": at % 2,
    }
    for at in reversed(range(200))
]


@pytest.fixture
def sides(table):
    def sides(columns, rows=ROWS, **options):
        path = table([{name: row[name] for name in ("text", "label", *columns)} for row in rows])
        kind, parts = split(read_labelled(path, ["label"], ReadOptions()), **options)
        return kind, [[rows[at] for at in part] for part in parts.values()]

    return sides


def copies(side):
    return {row["text"][:13] for row in side if "Copy" in row["text"]}


def originals(side, column):
    return {row[column] for row in side if "Copy" not in row["text"]}


@pytest.mark.parametrize(
    ("columns", "expected"), [(["time", "author"], Split.TIME), (["author"], Split.GROUP), ([], Split.TEXT)]
)
def test_the_strictest_split_is_chosen_and_copies_stay_together(sides, columns, expected):
    kind, parts = sides(columns)
    assert kind is expected
    assert [len(part) for part in parts] == pytest.approx([160, 20, 20], abs=8)
    assert sum(len(originals(part, "time")) for part in parts) == 180
    assert sum(len(copies(part)) for part in parts) == 3


def test_later_posts_are_held_out_after_a_gap(sides):
    training, validation, test = (originals(part, "time") for part in sides(["time"])[1])
    assert max(training) < min(validation) <= max(validation) < min(test)
    training, validation, test = ({row["time"] for row in part} for part in sides(["time"], gap_days=7)[1])
    assert min(validation) - max(training) >= 7 * DAY_S <= min(test) - max(validation)


def test_a_group_is_on_one_side(sides):
    assert sum(len({row["author"] for row in part}) for part in sides(["author"])[1]) == 23


def test_only_a_random_split_parts_copies(sides):
    assert sum(len(copies(part)) for part in sides(["time"], kind=Split.RANDOM)[1]) > 3


def test_the_order_of_the_file_does_not_matter(sides):
    assert sides([])[1] == [part[::-1] for part in sides([], ROWS[::-1])[1]]


def test_a_split_that_cannot_be_made_is_refused(sides):
    with pytest.raises(InputError, match="no group column"):
        sides(["time"], kind=Split.GROUP)
    with pytest.raises(InputError, match=r"by time leaves no .* Pass --split text"):
        sides(["time"], [row | {"time": "2020-01-01"} for row in ROWS])
    with pytest.raises(InputError, match=r"row 2 .*no time"):
        sides(["time"], [ROWS[0], ROWS[1] | {"time": ""}, *ROWS[2:]])
