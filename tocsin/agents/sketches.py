"""MinHash sketches that compare alike under every hash key, and that nobody can compute without it."""

import hashlib
import struct
from collections.abc import Iterator, Sequence
from itertools import accumulate, starmap

import numpy as np
from numpy.typing import NDArray
from rensa import RMinHash

from tocsin.records import SKETCH_SLOTS
from tocsin.streams.hashing import Hasher

HASH_BYTES = 8
MAX_TEXTS = 128

_MINIMA = 2 * SKETCH_SLOTS
_DIGEST = struct.Struct(f"<{_MINIMA}I")
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_ROUNDS = 10


def _slots(hashes: NDArray[np.uint64], counts: Sequence[int]) -> NDArray[np.uint32]:
    """Each stands for a pair of features. With one, a few known texts would spell out the words of all the others."""
    digests = RMinHash.digest_matrix_from_flat_token_hashes(hashes, [0, *accumulate(counts)], _MINIMA, 0)
    pairs = np.frombuffer(b"".join(starmap(_DIGEST.pack, digests.to_rows())), "<u8").reshape(-1, SKETCH_SLOTS)
    return np.asarray(pairs * _MIXER >> 32, np.uint32)


def _sizes(hashes: NDArray[np.uint64], counts: Sequence[int]) -> NDArray[np.uint8]:
    owners = np.repeat(np.arange(len(counts), dtype=np.uint64), counts)
    # With its text's number in place of its top byte, one sort brings a text's repeated features together.
    marked = np.sort(owners << 56 | hashes >> 8)
    distinct = np.bincount(owners[np.diff(marked, prepend=~marked[:1]) != 0].astype(int), minlength=len(counts))
    return distinct.clip(max=255).astype(np.uint8)


class Sketcher:
    """Slots are made with no key and then enciphered, which keeps equal ones equal and all others apart.

    The cipher is a Feistel network on 32 bits. A narrower slot could be learnt in full from the store's evidence.
    """

    def __init__(self, hasher: Hasher) -> None:
        secret = struct.pack("<4q", *(hasher("sketch", part) for part in range(4)))
        self._rounds = np.frombuffer(hashlib.shake_256(secret).digest(_ROUNDS << 17), "<u2").reshape(_ROUNDS, -1)

    def _enciphered(self, slots: NDArray[np.uint32]) -> NDArray[np.uint16]:
        left, right = (slots >> 16).astype(np.uint16), slots.astype(np.uint16)
        for table in self._rounds:
            left, right = right, left ^ table.take(right)
        return np.stack([left, right], -1).astype("<u2")

    def __call__(self, texts: Sequence[bytes]) -> Iterator[bytes]:
        """Of up to `MAX_TEXTS` texts, each given as the hashes of its features, end to end."""
        hashes = np.frombuffer(b"".join(texts), "<u8").astype(np.uint64)
        counts = [len(text) // HASH_BYTES for text in texts]
        slots = self._enciphered(_slots(hashes, counts)).view(np.uint8).reshape(len(texts), -1)
        packed = np.column_stack([slots, _sizes(hashes, counts)])
        rows = packed.view(f"V{packed.shape[1]}").ravel().tolist()
        return (row if text else b"" for row, text in zip(rows, texts, strict=True))
