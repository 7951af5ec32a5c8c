"""How a replay in a cluster learns that its batches are stored. The write itself leaves each receipt."""

from collections import Counter

import msgspec

from tocsin.errors import StoreError
from tocsin.store import keys
from tocsin.store.payload import RECEIPT_S
from tocsin.store.store import Store

_REFUSAL = "refused"


class Receipts:
    def __init__(self, store: Store, replay: str) -> None:
        self._store = store
        self._key = keys.receipts(replay)

    def refuse(self, message: str) -> None:
        self._store.call("HSET", self._key, _REFUSAL, message)
        self._store.call("EXPIRE", self._key, RECEIPT_S)

    def stored(self) -> int:
        """How many batches are in. Raises the aggregate stage's refusal, if there was one."""
        count = self._store.call("HLEN", self._key)
        if message := self._store.call("HGET", self._key, _REFUSAL):
            raise StoreError(message.decode())
        return int(count)

    def tally(self) -> Counter[str]:
        receipts = (msgspec.json.decode(receipt) for receipt in self._store.call("HVALS", self._key))
        return sum(map(Counter, receipts), Counter())
