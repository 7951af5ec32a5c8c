"""Texts in, scores out. The batching for every back end is here."""

import hashlib
from collections import OrderedDict, defaultdict
from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from tocsin.errors import ModelError
from tocsin.model.backend import PADDING, Backend, batch_posts
from tocsin.model.cleaning import clean
from tocsin.records import SCORE_DIGITS, ModelInfo


class Scorer:
    """A post's scores depend on its text alone: not on its batch, nor on what came before."""

    def __init__(self, model: ModelInfo, tokenizer: Tokenizer, backend: Backend, cache_texts: int = 200_000) -> None:
        self.model = model
        self.backend = backend
        self._tokenizer = tokenizer
        self._cache: OrderedDict[bytes, tuple[float, ...]] = OrderedDict()
        self._cache_texts = cache_texts

    def score(self, texts: Sequence[str]) -> list[tuple[float, ...]]:
        """Each text's scores from 0 to 1, in the order of the model's signals."""
        cleaned = [clean(text) for text in texts]
        keys = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in cleaned]
        unseen = {key: text for key, text in zip(keys, cleaned, strict=True) if key not in self._cache}
        self._cache.update(zip(unseen, self._infer(list(unseen.values())), strict=True))
        scores = [self._cache[key] for key in keys]
        for key in keys:
            self._cache.move_to_end(key)
        while len(self._cache) > self._cache_texts:
            self._cache.popitem(last=False)
        return scores

    def _infer(self, texts: list[str]) -> list[tuple[float, ...]]:
        step = self.backend.length_step
        longest = (self._tokenizer.truncation or {})["max_length"]
        buckets: defaultdict[int, list[tuple[int, list[int]]]] = defaultdict(list)
        for post, encoding in enumerate(self._tokenizer.encode_batch_fast(texts)):
            for window in (encoding, *encoding.overflowing):
                # A tokenizer with no start token gives nothing for an empty text, which then scores 0.
                if ids := window.ids:
                    length = min(len(ids) + -len(ids) % step, longest)
                    buckets[length].append((post, ids + [PADDING] * (length - len(ids))))

        owners, batches = [], []
        for length, windows in sorted(buckets.items(), reverse=True):
            size = batch_posts(self.backend.token_budget, length)
            for start in range(0, len(windows), size):
                posts, rows = zip(*windows[start : start + size], strict=True)
                owners.append(np.array(posts))
                batches.append(np.array(rows, np.int64))

        # A long post scores as its highest window: a report of violence counts wherever in the post it stands.
        scores = np.zeros((len(texts), len(self.model.thresholds)))
        for owner, result in zip(owners, self.backend.run(batches), strict=True):
            np.maximum.at(scores, owner, result)
        if np.isnan(scores).any():
            raise ModelError(
                f"{self.model.name} gave a score that is not a number as {self.backend.name}. Pass --device cpu."
            )
        return [tuple(row) for row in scores.round(SCORE_DIGITS).tolist()]
