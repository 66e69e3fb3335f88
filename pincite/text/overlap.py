"""How much text two documents share, measured on runs of three words."""

import heapq
import re
import zlib
from collections.abc import Iterable

from pincite.text.fold import fold

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")
_SKETCH_SIZE = 64


def shingles(texts: Iterable[str]) -> set[int]:
    found = set()
    for text in texts:
        words = _WORD.findall(fold(text))
        found |= {zlib.crc32(" ".join(words[i : i + 3]).encode()) >> 1 for i in range(max(1, len(words) - 2))}
    return found


def sketch(texts: Iterable[str]) -> list[int]:
    """A bottom-k sample of the shingles, from which `resemblance` estimates overlap."""
    return heapq.nsmallest(_SKETCH_SIZE, shingles(texts))


def resemblance(first: list[int], second: list[int]) -> float:
    """An estimate of the Jaccard similarity of two sketched texts."""
    sample = heapq.nsmallest(_SKETCH_SIZE, {*first, *second})
    return len(set(sample).intersection(first, second)) / max(1, len(sample))
