"""The arithmetic of the search funnel. The weights were chosen on train splits: see docs/evaluation.md."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

Scores = dict[int, float]  # by chunk id, the best first

CANDIDATES = 100

_KEYWORD_WEIGHT = 0.5
# Within one paper every passage is on the topic, so the indexes tell less and the reranker more.
_RERANKER_WEIGHT = 0.5
_RERANKER_WEIGHT_WITHIN_PAPER = 0.6
_BODY_BONUS = 0.2
_RECIPROCAL_RANK_OFFSET = 60


def ordered(scores: Scores) -> Scores:
    return dict(sorted(scores.items(), key=lambda item: (-item[1], item[0])))


def fuse(keyword: Scores, dense: Scores, is_embedded: Callable[[int], bool], *, by_rank: bool) -> Scores:
    scale = _reciprocal_ranks if by_rank else _rescaled
    keyword, dense = scale(keyword), scale(dense)
    # A chunk that is not embedded yet is judged by its words alone, not marked down.
    dense |= {chunk: score for chunk, score in keyword.items() if not is_embedded(chunk)}
    return ordered(
        {
            chunk: _KEYWORD_WEIGHT * keyword.get(chunk, 0) + (1 - _KEYWORD_WEIGHT) * dense.get(chunk, 0)
            for chunk in keyword | dense
        }
    )


def blend(fused: Scores, reranked: Scores, *, within_paper: bool) -> Scores:
    """Chunks that the reranker did not read count as the worst that it did."""
    weight = _RERANKER_WEIGHT_WITHIN_PAPER if within_paper else _RERANKER_WEIGHT
    low, high = min(reranked.values()), max(reranked.values())
    top = max(fused.values())
    return ordered(
        {
            chunk: (1 - weight) * (score / top if top > 0 else 0)
            + weight * ((reranked.get(chunk, low) - low) / (high - low) if high > low else 1)
            for chunk, score in fused.items()
        }
    )


def favouring_the_body(scores: Scores, chunks: Iterable[int], paper: range) -> Scores:
    """A paper's two ends speak of everything in it, and the answer to a question lies more often between them."""
    bonus = {chunk: _BODY_BONUS * math.sin(math.pi * (paper.index(chunk) + 0.5) / len(paper)) for chunk in chunks}
    return ordered({chunk: score + bonus.get(chunk, 0) for chunk, score in scores.items()})


def capped(chunks: Iterable[int], paper_of: Callable[[int], str], cap: int) -> Iterator[int]:
    """The first `cap` chunks of each paper."""
    taken: Counter[str] = Counter()
    for chunk in chunks:
        taken[paper := paper_of(chunk)] += 1
        if taken[paper] <= cap:
            yield chunk


def _rescaled(scores: Scores) -> Scores:
    """Min-max scaled to 0..1. A short list is all that matched, so it is scaled from zero."""
    values = list(scores.values())
    high = max(values, default=0)
    low = min(values) if len(values) >= CANDIDATES else min([0, *values])
    return {chunk: (score - low) / (high - low) if high > low else 1.0 for chunk, score in scores.items()}


def _reciprocal_ranks(scores: Scores) -> Scores:
    return {
        chunk: (_RECIPROCAL_RANK_OFFSET + 1) / (_RECIPROCAL_RANK_OFFSET + rank) for rank, chunk in enumerate(scores, 1)
    }
