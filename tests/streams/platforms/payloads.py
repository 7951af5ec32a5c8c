"""Small payloads in each platform's form."""

from datetime import UTC, datetime

TIME = "2024-03-05T10:20:30.000Z"
TIME_MS = 1_709_634_030_000
TWEET_ID = "1764959000000000001"
BOX = (36.1, 49.9, 36.4, 50.1)
RING = [[[36.1, 49.9], [36.1, 50.1], [36.4, 50.1], [36.4, 49.9]]]


def tweet_v2(text="Shelling in Kharkiv", **fields):
    return {"id": TWEET_ID, "text": text, "author_id": "42", "created_at": TIME, "lang": "en"} | fields


def tweet_v1(text="Shelling in Kharkiv", **fields):
    made = {"id": int(TWEET_ID), "id_str": TWEET_ID, "text": text, "created_at": "Tue Mar 05 10:20:30 +0000 2024"}
    return made | {"user": {"id": 42, "id_str": "42", "screen_name": "account"}, "lang": "en"} | fields


def activity(body="Shelling in Kharkiv", **fields):
    made = {"id": f"tag:search.twitter.com,2005:{TWEET_ID}", "verb": "post", "body": body, "postedTime": TIME}
    return made | {"actor": {"id": "id:twitter.com:42"}, "twitter_lang": "en"} | fields


def skeet(text="Shelling in Kharkiv", rkey="3k1", did="did:plc:one", time_us=None, operation="create", **record):
    """A Jetstream v1 event, witnessed now."""
    commit = {"rev": "3r", "operation": operation, "collection": "app.bsky.feed.post", "rkey": rkey}
    if operation != "delete":
        commit["record"] = {"$type": "app.bsky.feed.post", "text": text, "createdAt": TIME} | record
    time_us = time_us or int(datetime.now(UTC).timestamp() * 1e6)
    return {"did": did, "time_us": time_us, "kind": "commit", "commit": commit}


def as_v2(event, seq=1):
    seconds, micros = divmod(event["time_us"], 10**6)
    time = f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S}.{micros:06}Z"
    kind = event["kind"]
    payload = {"$type": f"network.bsky.jetstream.subscribeEvents#{kind}", "seq": seq, "did": event["did"], "time": time}
    return {"$type": "message", "payload": payload | (event["commit"] if kind == "commit" else {kind: event[kind]})}


def status(number=1, content="<p>Shelling in Kharkiv</p>", **fields):
    account = {"id": "7", "acct": "account@a.example", "url": "https://a.example/@account"}
    made = {"id": str(number), "uri": f"https://a.example/statuses/{number}", "created_at": TIME, "content": content}
    return made | {"account": account, "visibility": "public", "reblog": None} | fields


def update(number=1, kind="channel_post", **fields):
    chat = {"id": -1001234567890, "type": "channel", "title": "City news", "username": "city_news"}
    message = {"message_id": number, "chat": chat, "date": TIME_MS // 1000, "text": "Shelling in Kharkiv"} | fields
    return {"update_id": 500 + number, kind: message}


def exported(number=1, text="Shelling in Kharkiv", **fields):
    made = {"id": number, "type": "message", "date": "2024-03-05T12:20:30", "date_unixtime": str(TIME_MS // 1000)}
    return made | {"from_id": "channel1234567890", "text": text} | fields


def export(*messages, kind="public_channel"):
    return {"name": "City news", "type": kind, "id": 1234567890, "messages": list(messages)}
