"""The default claim extractor: a linear score for each sentence, refined by a small network that sees its context."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pincite.pipelines.claims import features
from pincite.pipelines.claims.quantities import find_quantities
from pincite.pipelines.claims.sentences import Part, Sentence, read_sentences
from pincite.schemas.records import KEY_CLAIM, Claim, Claimed, ClaimKind, SpanText

WEIGHTS = Path(__file__).with_name("weights.npz")
LEARNT_KINDS: tuple[ClaimKind, ...] = ("background", "objective", "method", "result", "other")

Weights = Mapping[str, NDArray[Any]]

# The kinds were learnt from abstracts. Elsewhere, the part of the paper adds to their logits.
_LEANINGS: dict[Part, tuple[float, ...]] = {
    "title": (0, 2, -1, 0.5, -3),
    "introduction": (1.5, 0, 0, -0.5, 0),
    "related": (3, 0, 0, 0, 0),
    "method": (0, -1, 2, 0, 0),
    "setup": (0, -1, 1.5, 0.5, 0),
    "results": (0, -1, 0, 2, 0),
    "conclusion": (0.5, -0.5, -0.5, 1, 0),
}
# No public set labels these two kinds, so their usual wordings mark them.
_WORDINGS: dict[ClaimKind, re.Pattern[str]] = {
    "limitation": re.compile(
        r"\b(?:(?:our|this|present) (?:\w+ )?(?:study|work|analysis|approach|method|model|results?|findings?) "
        r"(?:\w+ ){0,4}(?:limit\w+|shortcomings?)|(?:limitations?|weakness\w*|caveats?|drawbacks?) (?:of|to|in) "
        r"(?:our|this|the present|the current)|^(?:a|one|another|the main) (?:\w+ )?(?:limitation|caveat) is"
        r"|we (?:did not|could not|cannot|were unable to) (?:test|measure|assess|rule|exclude|control|examine)"
        r"|interpreted with caution|(?:may|might) not (?:be )?generali[sz]|beyond the scope)"
    ),
    "contribution": re.compile(
        r"\b(?:we (?:\w+ )?(?:propose|introduce|present|develop|release)d? (?:a|an|the first|two|new|novel)\b"
        r"|(?:this|our) (?:paper|work|study|article) (?:proposes|introduces|presents|is the first)"
        r"|(?:our|main|key) contributions?\b|for the first time)"
    ),
}


def extract_claims(spans: Sequence[SpanText]) -> Claimed:
    """Every key claim, and every other sentence that is about the paper's own work."""
    sentences = list(read_sentences(spans))
    if not sentences:
        return Claimed(claims=[])
    weights = _weights()
    words = list(map(features.word_buckets, sentences))
    claims = []
    for sentence, score, kind in zip(
        sentences, _scores(sentences, words, weights), _kinds(sentences, words, weights), strict=True
    ):
        if sentence.part != "back" and (score >= KEY_CLAIM or kind not in ("background", "other")):
            quote = spans[sentence.ordinal]["text"][sentence.start : sentence.end]
            claims.append(make_claim(sentence.ordinal, sentence.start, quote, kind, score))
    return Claimed(claims=claims)


def make_claim(ordinal: int, start: int, quote: str, kind: ClaimKind, score: float) -> Claim:
    return Claim(
        ordinal=ordinal,
        char_start=start,
        char_end=start + len(quote),
        kind=kind,
        score=round(score, 4),
        quantities=list(find_quantities(quote, start)),
    )


def linear(rows: Sequence[list[int]], weights: NDArray[Any]) -> NDArray[np.float64]:
    """For each row, the scaled sum of its buckets' weights."""
    starts = np.cumsum([0, *map(len, rows[:-1])])
    sums = np.add.reduceat(weights[np.concatenate(rows)].astype(float), starts)
    scaled: NDArray[np.float64] = (sums.T * list(map(features.length_scale, rows))).T
    return scaled


def _scores(sentences: list[Sentence], words: list[list[int]], weights: Weights) -> list[float]:
    places = list(map(features.place_buckets, sentences))
    context = features.in_context(sentences, linear(words, weights["key"]), linear(places, weights["key"]))
    hidden = np.maximum(context @ weights["hidden"] + weights["hidden_bias"], 0)
    scores: list[float] = (0.5 + np.tanh((hidden @ weights["output"] + weights["output_bias"]) / 2) / 2).tolist()
    return scores


def _kinds(sentences: list[Sentence], words: list[list[int]], weights: Weights) -> list[ClaimKind]:
    logits = linear(words, weights["kinds"]) + weights["kinds_bias"]
    abstract = [index for index, sentence in enumerate(sentences) if sentence.part == "abstract"]
    if abstract:
        places = [features.abstract_buckets(index, len(abstract)) for index in range(len(abstract))]
        logits[abstract] += linear(places, weights["kinds"])
    logits += [_LEANINGS.get(sentence.part, (0,) * len(LEARNT_KINDS)) for sentence in sentences]
    return [
        _by_wording(sentence) or LEARNT_KINDS[best]
        for sentence, best in zip(sentences, logits.argmax(axis=1), strict=True)
    ]


def _by_wording(sentence: Sentence) -> ClaimKind | None:
    if sentence.heading[:1] in (("limitations",), ("limitation",)) or sentence.heading == ("study", "limitations"):
        return "limitation"
    if sentence.part in ("related", "method", "setup", "results") and "we" not in sentence.words:
        return None
    text = " ".join(sentence.words)
    return next((kind for kind, wording in _WORDINGS.items() if wording.search(text)), None)


@cache
def _weights() -> Weights:
    with np.load(WEIGHTS, allow_pickle=False) as stored:
        return dict(stored)
