"""Posts for the tests of campaigns."""

from datetime import datetime, timedelta

from msgspec.structs import replace

from tests.support import imprint, scored

CLAIM = "The army has abandoned the northern bridge and officials are hiding the truth from residents"
REWORDED = [
    CLAIM,
    "BREAKING: the army has abandoned the northern bridge, officials are hiding the truth from residents 🔥",
    "@someone The army abandoned the northern bridge and officials are hiding the truth from us https://t.co/a",
    "The army has now abandoned the northern bridge and the officials are hiding the truth from locals #news",
    "Officials are hiding the truth from residents and the army has abandoned the bridge",
]
UNRELATED = [
    "Our bakery opens early tomorrow with fresh bread for everyone",
    "Nobody expected such heavy traffic on the ring road this evening",
    "The museum reopens its painting collection after three years",
    "Tickets for the football final were sold within minutes",
    "Children planted young trees along the river last weekend",
]


def burst(texts, first=1, start="2015-11-13T21:00", every_s=60, repost=False, **fields):
    """Each from another account, whose number is the post's key."""
    times = (datetime.fromisoformat(start) + timedelta(seconds=every_s * at) for at in range(len(texts)))
    return [
        replace(scored(key, time.isoformat(), key, imprint=imprint(text, repost)), **fields)
        for key, (text, time) in enumerate(zip(texts, times, strict=True), first)
    ]
