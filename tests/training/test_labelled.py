import numpy as np
import pytest

from tocsin.errors import InputError
from tocsin.model.heads import Head
from tocsin.tables import ReadOptions
from tocsin.training.labelled import read_labelled

MOOD = Head.of("label", ["negative", "neutral", "positive"])


@pytest.fixture
def read(table):
    def read(values, known=()):
        path = table([{"Text": f"post {at}", "Label": value} for at, value in enumerate(values)])
        return read_labelled(path, ["label"], ReadOptions(), known).examples

    return read


def test_yes_and_no_as_people_write_them(read):
    examples = read(["1", "TRUE", "yes", "1.0", "1,00", "0", "False", " no", "", "NA"])
    assert examples.heads == (Head.of("label"),)
    np.testing.assert_equal(examples.targets[:, 0], [1] * 5 + [0] * 3 + [np.nan] * 2)


@pytest.mark.parametrize(
    ("values", "classes"),
    [(["Riot", "riot ", "None"], ("none", "riot")), (["0", "1.0", "2"], ("label_0", "label_1", "label_2"))],
)
def test_other_values_are_classes(read, values, classes):
    examples = read(values * 3)
    assert examples.heads[0].classes == classes
    assert (examples.targets.sum(1) == 1).all()
    assert examples.targets.any(0).all()


def test_a_models_class_goes_by_name_or_place(read):
    assert read(["Neutral", "0", "2"], [MOOD]).targets.argmax(1).tolist() == [1, 0, 2]


@pytest.mark.parametrize(
    ("values", "known", "message"),
    [
        (["0", "1"] * 5 + ["11"], [], r'row 11 .*is "11". Write 1, 0'),
        (["riot", "calm"] * 3 + ["roit"], [], '"roit" in only 1 of its rows, the first being row 7'),
        ([f"0.{at}1" for at in range(300)], [], "300 different values"),
        (["0", "1"] * 9 + ["?"] * 4, [], r'row 19 .*is "\?"'),
        (["0", "1"], [MOOD], "stops at 1"),
        (["", ""], [], "no value"),
        (["-1", "2"], [MOOD], "Its classes are negative, neutral, positive"),
        (["0"], [Head.of("label", ["label_1", "label_2"])], "Its classes are"),
    ],
)
def test_a_doubtful_label_is_refused(read, values, known, message):
    with pytest.raises(InputError, match=message):
        read(values, known)


def test_columns_that_share_classes_keep_them_apart(table):
    path = table([{"text": "a post", "fear": level, "anger": level} for level in ["low", "high"] * 3])
    examples = read_labelled(path, ["fear", "anger"], ReadOptions()).examples
    assert [head.classes for head in examples.heads] == [("fear_high", "fear_low"), ("anger_high", "anger_low")]
    assert examples.targets[0].tolist() == [0, 1, 0, 1]
