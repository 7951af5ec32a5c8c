"""Bluesky Jetstream events, v1 and v2."""

from msgspec import Struct, field

from tocsin.records import Clues
from tocsin.streams.items import Item, Removal
from tocsin.streams.platforms.reading import NOT_A_POST, NOTICE, Format, Payload, Reading, joined, label, shaped

SOURCE = "bluesky"
POSTS = "app.bsky.feed.post"


class _Image(Struct):
    alt: str | None = None


class _Card(Struct):
    title: str | None = None
    uri: str | None = None


class _Facet(Struct):
    features: list[_Card] = []


class _Embed(_Image):
    images: list[_Image] = []
    external: _Card | None = None
    media: "_Embed | None" = None


class _Record(Struct, rename="camel"):
    text: str
    created_at: str
    langs: list[str] | None = None
    tags: list[str] | None = None
    embed: _Embed | None = None
    facets: list[_Facet] | None = None

    def _media(self) -> _Embed:
        return (self.embed.media or self.embed) if self.embed else _Embed()

    def links(self) -> list[str | None]:
        cards = [self._media().external, *(card for facet in self.facets or () for card in facet.features)]
        return [card.uri for card in cards if card]

    def whole(self) -> str:
        media = self._media()
        own = joined([self.text, media.alt, *(image.alt for image in media.images)], self.tags or ())
        return own or (media.external.title if media.external else None) or ""


class _Commit(Struct):
    operation: str = ""
    collection: str = ""
    rkey: str = ""
    record: Payload | None = None


class _Account(Struct):
    active: bool = True
    status: str | None = None


class _Event(_Commit, kw_only=True):
    """v1 nests the commit, and v2 has its fields here."""

    did: str = ""
    commit: _Commit | None = None
    account: _Account = field(default_factory=_Account)


def _is_event(record: Payload) -> bool:
    if "time_us" in record:
        return "did" in record and isinstance(record.get(str(record.get("kind"))), dict)
    if record.get("$type") == "message":
        return isinstance(payload := record.get("payload"), dict) and ("did" in payload or "$type" in payload)
    return record.get("$type") == "error"


def _parse(payload: Payload, reading: Reading) -> Item:
    event = shaped(shaped(payload, Payload).get("payload", payload), _Event)
    commit, did = event.commit or event, label(event.did)
    if not did:
        return NOTICE
    if not event.account.active and event.account.status in ("deleted", "takendown"):
        return Removal(source=SOURCE, author=did)
    if commit.collection != POSTS:
        return NOT_A_POST
    if commit.operation == "delete":
        return Removal(source=SOURCE, channel=did, id=label(commit.rkey))
    post = shaped(commit.record, _Record)
    clues = Clues(lang=label(post.langs[0].partition("-")[0]) if post.langs else None)
    return reading.entry(
        SOURCE,
        commit.rkey,
        channel=did,
        time=post.created_at,
        author=did,
        text=post.whole(),
        clues=clues,
        links=post.links(),
    )


EVENT = Format(_is_event, _parse)
