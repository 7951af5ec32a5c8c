"""The hash key must change nothing but pseudonyms and post ids."""

import random

from msgspec.structs import replace

from tests.alerts.feeds import DAY, MODEL, TOWN, at, policy
from tests.support import write
from tocsin.agents import stages
from tocsin.alerts import evidence, scan
from tocsin.alerts.campaigns.share import weekly_shares
from tocsin.alerts.campaigns.stored import stored_campaigns
from tocsin.records import Basis, Batch, PlacedPost, Unplaced, UnplacedPost
from tocsin.store.activity import activity
from tocsin.store.store import open_store
from tocsin.store.upkeep import seal
from tocsin.streams.hashing import Hasher

SAID = "army blast bridge burning city crowd dead fire gunmen hit killed market near north police shells the"
WORDS = SAID.split()
HOURS = 4 * DAY


class Scorer:
    model = MODEL

    def score(self, texts):
        return [(round(random.Random(text).uniform(0.3, 1), 6), 0, 0, 0) for text in texts]


def crowds():
    """Few words, accounts and minutes, so that many texts are on the edge of being copies, and many posts tie."""
    rng = random.Random(0)
    for town in range(40):
        hour, texts = rng.randrange(DAY, HOURS), [rng.sample(WORDS, 8) for _ in range(3)]
        for _ in range(rng.choice([6, 12, 40, 90])):
            words = rng.choice(texts)[: rng.randint(6, 8)] + rng.sample(WORDS, rng.randrange(3))
            yield at(hour, 1 + rng.randrange(3)), rng.randrange(4 + 2 * town), " ".join(words), TOWN + 20 * town


def results(folder, key):
    hasher = Hasher(key)
    placed = [
        PlacedPost(hasher(number), "x", time_ms, hasher("author", author), text, cell, Basis.TEXT)
        for number, (time_ms, author, text, cell) in enumerate(crowds())
    ]
    scored = stages.score(Batch(key_fingerprint="key", collected_ms=0, placed=placed), Scorer(), hasher).scored
    chatter = [UnplacedPost(hasher("calm", n), "x", at(n % HOURS), Unplaced.UNKNOWN) for n in range(60 * HOURS)]
    with open_store(folder / "replayed") as store:
        write(store.writer("key"), scored, chatter, MODEL)
        hours, watched = scan.span(store, at(10**5)), policy(report_budget=100)
        alerts = scan.detect(store, watched, hours)
        found = {
            "volumes": activity(store, hours),
            "alerts": alerts,
            "exhibits": [replace(post, post="") for alert in alerts for post in evidence.exhibits(store, alert)],
            "campaigns": [vars(one) | {"accounts": len(one.accounts)} for one in stored_campaigns(store, hours)],
            "shares": weekly_shares(store, "2024-W01"),
        }
    with open_store(folder / "sealed") as store:
        write(store.writer("key"), scored, chatter[:HOURS], MODEL, replayed=False)
        seal(store, "2030-W01", weekly_shares)
        return found | {"sealed": [(one.id, one.voices) for one in scan.detect(store, watched, hours)]}


def test_stores_with_different_keys_give_the_same_results(tmp_path):
    ours, theirs = (results(tmp_path / key, key) for key in ("ours", "theirs"))
    for name, found in ours.items():
        assert len(found) >= 10, name
        assert found == theirs[name], name
