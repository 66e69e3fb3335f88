"""What the claim classifier sees. training/train_claims.py learns from these very functions."""

import math
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from pincite.pipelines.claims.sentences import Part, Sentence

BUCKETS = 1 << 17

_PARTS = get_args(Part)
_PAIR, _OPENING, _IN_PART, _HEADING = 1_000_003, 7_919, 104_729, 15_485_863  # keep the kinds of feature apart


def word_buckets(sentence: Sentence) -> list[int]:
    """Its words, pairs of words and opening, hashed."""
    words = list(map(_hash, sentence.words))
    pairs = [first * _PAIR + second for first, second in pairwise(words)]
    return list({feature % BUCKETS for feature in (*words, *pairs, words[0] * _OPENING, pairs[0] * _OPENING)})


def place_buckets(sentence: Sentence) -> list[int]:
    """Its heading, and its first words as they are used in this part of a paper."""
    part = _hash(sentence.part)
    opening = [part + _hash(word) * _IN_PART for word in sentence.words[:4]]
    return [feature % BUCKETS for feature in (*opening, *(_hash(word) * _HEADING for word in sentence.heading[:8]))]


def abstract_buckets(index: int, count: int) -> list[int]:
    """Where a sentence stands in an abstract, which runs from background to results."""
    return [
        _hash(f"#{place}") % BUCKETS for place in (f"{6 * index // count}/6", min(index, 3), max(index - count, -4))
    ]


def length_scale(buckets: list[int]) -> float:
    return 3 / math.sqrt(len(buckets))


def in_context(
    sentences: Sequence[Sentence], by_words: NDArray[np.float64], by_place: NDArray[np.float64]
) -> NDArray[np.float64]:
    """For each sentence: its two logits, those of its neighbours and its section, and its position."""
    own = by_words + by_place
    count = len(sentences)
    padded = np.pad(own, 2, constant_values=own.min())
    in_section, in_part = (
        np.array(
            [
                (np.log1p(index), np.log1p(len(run) - 1 - index), index / len(run), mean, best)
                for _, members in groupby(range(count), key)
                for run in [own[list(members)]]
                for mean, best in [(run.mean(), run.max())]
                for index in range(len(run))
            ]
        )
        for key in (lambda index: sentences[index].section, lambda index: sentences[index].part)
    )
    title = {word for sentence in sentences if sentence.part == "title" for word in sentence.words if len(word) > 3}
    return np.column_stack(
        [
            by_words,
            by_place,
            padded[:-4],
            padded[1:-3],
            padded[3:-1],
            padded[4:],
            own.argsort().argsort() / count,
            in_section,
            in_part,
            np.arange(count) / count,
            np.log1p(np.arange(count)),
            np.log([len(sentence.words) for sentence in sentences]),
            [len(title.intersection(sentence.words)) / (1 + len(title)) for sentence in sentences],
            [min(sentence.words.count("0"), 4) for sentence in sentences],
            np.eye(len(_PARTS))[[_PARTS.index(sentence.part) for sentence in sentences]],
        ]
    )


@lru_cache(maxsize=100_000)
def _hash(word: str) -> int:
    return zlib.crc32(word.encode())
