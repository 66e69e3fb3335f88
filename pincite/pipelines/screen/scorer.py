"""How likely it is that a text is addressed to a language model that reads the paper.

A logistic regression over each sentence. training/train_scorer.py makes its weights.
"""

import json
import math
from functools import cache, lru_cache
from importlib.resources import files

from pincite.pipelines.screen.features import idea_features, ideas_in, order_features, scale, windows, word_features

# Scores between these two may be given a second look.
UNCERTAIN = 0.25
CERTAIN = 0.9


def instruction_score(text: str) -> float:
    """From 0 to 1: the score of the text's most suspect sentence."""
    evidence = max(map(_evidence, windows(text)), default=None)
    return 0.0 if evidence is None else round((1 + math.tanh((evidence + _weights()[""]) / 2)) / 2, 3)


def _evidence(words: list[str]) -> float:
    return (sum(map(_word_weight, words)) + _total(order_features(words)) + _ideas_weight(ideas_in(words))) * scale(
        words
    )


@lru_cache(maxsize=200_000)
def _word_weight(word: str) -> float:
    return _total(word_features(word))


@lru_cache(maxsize=20_000)
def _ideas_weight(ideas: frozenset[str]) -> float:
    return _total(idea_features(ideas))


def _total(features: list[str]) -> float:
    return sum(filter(None, map(_weights().get, features)))


@cache
def _weights() -> dict[str, float]:
    """By feature. The empty name holds the bias."""
    return dict(json.loads(files(__package__).joinpath("weights.json").read_bytes()))
