"""An invented archive in which everything that a stranger could have written is hostile."""

from tests.alerts.feeds import DAY, OTHER_TOWN, TOWN, Feed, at
from tocsin.alerts import scan
from tocsin.alerts.policy import Policy, topics
from tocsin.geo.grid import Grid
from tocsin.geo.local import LocalGazetteers
from tocsin.geo.places import Entry, Kind, Place
from tocsin.settings import load_settings

MARKUP = "<img src=x onerror=window.hit=1>"
SCRIPT = "</script><script>window.hit=1</script>{{ window.hit=1 }}${window.hit=1}"
HOSTILE_TOWN = f"Zzyton {MARKUP}"
ARABIC = "RT قصف عنيف على أحياء حلب الشرقية وسقوط جرحى هذا الصباح!"
COPIED = "share this everywhere before they delete it because nobody is telling you what happened at the bridge"
CALM_TOWN, HOSTILE_CELL = Grid().cell(33.51, 36.29), Grid().cell(34.01, 39.51)
GAP_WEEK, FIRST_WEEK, LAST_WEEK = "2024-W02", "2024-W01", "2024-W04"
_NAMES = {TOWN: ("Aleppo", "SY"), OTHER_TOWN: ("Kharkiv", "UA"), HOSTILE_CELL: (HOSTILE_TOWN, "SY")}


def fill(store, data_dir):
    """Four weeks, of which the second has no posts and the last has two reports, a warning and a campaign."""
    hour, feed = 25 * DAY, Feed(store)
    for first, stop in ((0, 7 * DAY), (14 * DAY, 28 * DAY)):
        feed.chatter(first, stop, source=MARKUP).steady(first, stop, 2, cell=CALM_TOWN, signals=(), source=MARKUP)
    feed.post(hour, 30, source=MARKUP).post(hour, text=ARABIC, score=0.99, source=MARKUP)
    feed.post(hour + 2, 10, OTHER_TOWN, ("threat",), source=MARKUP)
    feed.post(hour + 4, 5, HOSTILE_CELL, source=MARKUP)
    feed.post(hour + 4, 1, HOSTILE_CELL, source=MARKUP, text=f"{MARKUP} {SCRIPT} https://example.org/photo.jpg")
    feed.post(hour + 4, 6, HOSTILE_CELL, minute=3, source=MARKUP, text=f"{COPIED} {MARKUP}")
    policy = Policy(topics(load_settings()), lambda lat, lon: _NAMES[Grid().cell(lat, lon)])
    scan.keep(store, scan.detect(store, policy, scan.span(feed.flush().store, at(10**5))), watched=False)
    town = Place(HOSTILE_TOWN, Kind.TOWN, "SY", "", 2_000_000, *Grid().centre(HOSTILE_CELL))
    LocalGazetteers(data_dir).save("hostile", [Entry(town)])
