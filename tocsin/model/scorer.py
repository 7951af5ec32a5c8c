"""Texts in, scores out. The batching for every back end is here."""

import hashlib
from collections import OrderedDict
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from tocsin.errors import ModelError
from tocsin.model.backend import PADDING, Backend, batch_posts
from tocsin.model.cleaning import clean
from tocsin.model.heads import Head, join_windows, outputs
from tocsin.records import SCORE_DIGITS, ModelInfo


class Scorer:
    """A post's scores depend on its text alone: not on its batch, nor on what came before."""

    def __init__(
        self,
        model: ModelInfo,
        heads: Sequence[Head],
        tokenizer: Tokenizer,
        backend: Backend,
        cache_texts: int = 200_000,
    ) -> None:
        self.model = model
        self.heads = heads
        self.backend = backend
        self._tokenizer = tokenizer
        self._window_tokens: int = (tokenizer.truncation or {})["max_length"]
        self._signals = [outputs(heads).index(signal) for signal in model.thresholds]
        self._cache: OrderedDict[bytes, tuple[float, ...]] = OrderedDict()
        self._cache_texts = cache_texts

    def score(self, texts: Sequence[str]) -> list[tuple[float, ...]]:
        """Each text's scores from 0 to 1, in the order of the model's signals."""
        cleaned = [clean(text) for text in texts]
        keys = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in cleaned]
        unseen = {key: text for key, text in zip(keys, cleaned, strict=True) if key not in self._cache}
        fresh = self._infer(list(unseen.values()))[:, self._signals]
        self._cache.update(zip(unseen, map(tuple, fresh.tolist()), strict=True))
        scores = [self._cache[key] for key in keys]
        for key in keys:
            self._cache.move_to_end(key)
        while len(self._cache) > self._cache_texts:
            self._cache.popitem(last=False)
        return scores

    def outputs(self, texts: Sequence[str]) -> NDArray[np.floating]:
        """Texts × every output of every head, the classes that are no signal included."""
        return self._infer([clean(text) for text in texts])

    def _infer(self, cleaned: list[str]) -> NDArray[np.floating]:
        posts: list[list[list[int]]] = [
            [encoding.ids, *(window.ids for window in encoding.overflowing)] if text else [[]]
            for text, encoding in zip(cleaned, self._tokenizer.encode_batch_fast(cleaned), strict=True)
        ]
        each = self._run(list(chain.from_iterable(posts)))
        if np.isnan(each).any():
            raise ModelError(
                f"{self.model.name} gave a score that is not a number as {self.backend.name}. Pass --device cpu."
            )
        return join_windows(self.heads, each, list(map(len, posts))).round(SCORE_DIGITS)

    def _run(self, windows: list[list[int]]) -> NDArray[np.float64]:
        lengths = np.fromiter(map(len, windows), np.int64, len(windows))
        tokens = np.fromiter(chain.from_iterable(windows), np.int64, lengths.sum())
        starts = lengths.cumsum() - lengths
        widths = np.minimum(lengths + -lengths % self.backend.length_step, self._window_tokens)
        owners, batches = [], []
        # A post with nothing to read, such as a bare link, scores 0.
        for width in sorted(set(widths.tolist()) - {0}, reverse=True):
            rows, places = np.flatnonzero(widths == width)[:, None], np.arange(width)
            ids = np.where(places < lengths[rows], tokens.take(starts[rows] + places, mode="clip"), PADDING)
            size = batch_posts(self.backend.token_budget, width)
            owners.append(rows[:, 0])
            batches += [ids[start : start + size] for start in range(0, len(ids), size)]
        scores = np.zeros((len(windows), len(outputs(self.heads))))
        if batches:
            scores[np.concatenate(owners)] = np.concatenate(self.backend.run(batches))
        return scores
