"""Campaigns, and crowds that only look like one, to plant in the archive."""

import csv
import gzip
import math
import random
import string
from dataclasses import dataclass
from datetime import datetime, timedelta

from faker import Faker

MIXES = {
    # The thresholds were chosen on this one.
    "development": {"drop": 1, "swap": 1, "insert": 1, "replace": 1},
    "final": {"drop": 2, "swap": 1, "insert": 2, "replace": 3, "typo": 2, "shout": 1, "hashtag": 1},
}
RATES = (0, 0.1, 0.2, 0.3)
"""The share of its words at which each copy is edited."""
MIN_WORDS = 8

_UNSPACED = {"Chinese": "zh_CN", "Japanese": "ja_JP", "Thai": "th_TH"}
_EMOJI = "🔥😡‼️👇💥🙏😱⚡"
_LABELS = ("BREAKING:", "СРОЧНО!", "Wow", "[video]", "Must read -", "عاجل |")
_STOCK = (
    "Good morning everyone!",
    "С Новым годом, друзья!",
    "Thoughts and prayers",
    "صباح الخير",
    "おはようございます",
)


@dataclass
class Plant:
    kind: str
    language: str
    rate: float
    ids: set[str]


def _column(path, name):
    with gzip.open(path, "rt", newline="", encoding="utf-8") as file:
        return [row[name] for row in csv.DictReader(file, skipinitialspace=True)]


def _words(text):
    return [word for word in text.split() if not word.startswith(("http", "@", "#")) and any(map(str.isalpha, word))]


class Planter:
    def __init__(self, data, archive, seed, mix):
        self.rows = []
        self._rng = random.Random(seed)
        self._mix = MIXES[mix]
        self._archive = archive
        self._accounts = sorted({row["author_id"] for row in archive})
        self._events = [_column(path, "Tweet Text") for path in sorted(data.glob("text/crisislex_t26/*.gz"))]
        texts = {
            language: sorted({row["content"] for row in archive if row["language"] == language})[::5]
            for language in ("Russian", "Ukrainian", "English", "Arabic")
        }
        for language in ("French", "German", "Spanish"):
            texts[language] = _column(data / f"text/umsab/{language.lower()}_train.csv.gz", "text")
        self._texts = {
            language: [words for words in map(_words, found) if len(words) >= MIN_WORDS and words[0] != "RT"]
            for language, found in texts.items()
        }
        for language, locale in _UNSPACED.items():
            faker = Faker(locale)
            faker.seed_instance(seed)
            self._texts[language] = [faker.words(self._rng.randint(MIN_WORDS, 24)) for _ in range(2000)]

    def _token(self):
        return "".join(self._rng.choices(string.ascii_letters + string.digits, k=10))

    def _reworded(self, words, language, rate):
        rng, words = self._rng, list(words)
        for edit in rng.choices(list(self._mix), self._mix.values(), k=round(rate * len(words))):
            at, other = rng.randrange(len(words) - 1), rng.choice(rng.choice(self._texts[language]))
            word, cut = words[at], rng.randrange(len(words[at]))
            words[at : at + 2] = {
                "drop": [words[at + 1]],
                "swap": [words[at + 1], word],
                "insert": [word, other, words[at + 1]],
                "replace": [other, words[at + 1]],
                "typo": [word[:cut] + word[cut + 1 :] or word, words[at + 1]],
                "shout": [word.upper() + "!!", words[at + 1]],
                "hashtag": ["#" + word, words[at + 1]],
            }[edit]
        before = [rng.choice(_LABELS), f"@{self._token()}"]
        after = [
            rng.choice(_EMOJI),
            f"#{rng.choice(words)}",
            str(rng.randrange(10**4)),
            f"https://t.co/{self._token()}",
        ]
        before, after = ([extra for extra in extras if rng.random() < 0.3] for extras in (before, after))
        return " ".join([*before, ("" if language in _UNSPACED else " ").join(words), *after])

    def _unrelated(self, language, size):
        return [self._reworded(words, language, 0) for words in self._rng.sample(self._texts[language], size)]

    def _add(self, texts, minutes, authors=None, retweet=0):
        """At the time of a real post, so that busy hours get their share."""
        rng, ids = self._rng, set()
        start = datetime.fromisoformat(rng.choice(self._archive)["publish_date"])
        for text, author in zip(texts, authors or rng.sample(self._accounts, len(texts)), strict=True):
            time = start + timedelta(seconds=int(rng.uniform(0, 60 * minutes)))
            row = {"author_id": author, "content": text, "language": "", "publish_date": str(time), "retweet": retweet}
            ids.add(planted := f"p{len(self.rows)}")
            self.rows.append({"id": planted, **row})
        return ids

    def campaign(self):
        rng = self._rng
        language, rate = rng.choice(list(self._texts)), 0
        size = int(math.exp(rng.uniform(math.log(5), math.log(100))))
        [kind] = rng.choices(["text", "link", "hashtags"], [8, 1, 1])
        if kind == "text":
            words, rate = rng.choice(self._texts[language]), rng.choice(RATES)
            texts = [self._reworded(words, language, rate) for _ in range(size)]
        elif kind == "link":
            page = f"https://news.example/{self._token()}"
            texts = [f"{text} {page}?utm_source={self._token()}" for text in self._unrelated(language, size)]
        else:
            tags = " ".join(f"#{self._token()}" for _ in range(rng.randint(3, 5)))
            texts = [f"{text} {tags}" for text in self._unrelated(language, size)]
        return Plant(kind, language, rate, self._add(texts, rng.uniform(1, 10 if size < 20 else 30)))

    def decoys(self):
        """One of each kind. Whatever is reported of them is wrong."""
        rng, language = self._rng, self._rng.choice(list(self._texts))
        copies = [self._reworded(words, language, 0) for words in [rng.choice(self._texts[language])] * 30]
        crowd = [text for text in rng.choice(self._events) if "RT @" not in text]
        tag, phrase = self._token(), rng.choice(_STOCK)
        made = {
            "retweets": self._add(copies, 5, retweet=1),
            "one account": self._add(copies, 5, [rng.choice(self._accounts)] * 30),
            "one text over a week": self._add(copies, 7 * 1440),
            "stock phrase": self._add([f"{phrase} {rng.choice(_EMOJI)}" for _ in range(30)], 5),
            "trending hashtag": self._add([f"{text} #{tag}" for text in self._unrelated(language, 30)], 5),
            "real tweets about one disaster": self._add(rng.sample(crowd, 60), 10),
        }
        return [Plant(kind, language, 0, ids) for kind, ids in made.items()]
