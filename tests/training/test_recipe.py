import tomllib
from collections import Counter
from importlib.resources import files

import numpy as np

from tocsin.training.default import tutoring
from tocsin.training.default.frames import framed_posts
from tocsin.training.default.sets import HEADS, Item, Kind, LabelledSet
from tocsin.training.examples import Examples
from tocsin.training.splits import Side


def test_every_language_has_frames_on_both_sides_and_none_from_the_audit():
    posts = framed_posts()
    assert Counter(lang for lang, _ in {(post.lang, post.labels["hate"]) for post in posts}).most_common()[-1][1] == 2
    audit = tomllib.loads((files("tocsin.training") / "identities.toml").read_text())
    asked = {
        f.format(group).lower()[:-1] for each in audit.values() for f in each["frames"] for group in each["groups"]
    }
    assert not asked & {post.text.lower().rstrip(".!") for post in posts}


def test_a_tutor_softens_training_labels_and_leaves_held_out_ones(scorer, monkeypatch):
    monkeypatch.setattr(tutoring, "_SPLICES", 20)
    mislabelled = Item("What a wonderful day, thank you all", {"sentiment": "negative"}, Side.TRAINING, "en")
    held_out = Item("Trains cancelled again", {"sentiment": "negative"}, Side.TEST, "en")
    moods, spliced = tutoring.tutored([LabelledSet("moods", [mislabelled, held_out], 1, kind=Kind.SENTIMENT)], scorer)
    assert moods.on(Side.TEST) == [held_out]
    (shares,) = Examples.of(HEADS[-1:], [(item.text, item.labels) for item in moods.on(Side.TRAINING)]).targets
    assert np.allclose(shares, [0.5, 0, 0.5], atol=0.1)
    assert {word for item in spliced.items for word in item.text.split()} <= set(mislabelled.text.split())
