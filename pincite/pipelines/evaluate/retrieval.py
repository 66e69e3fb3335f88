"""Putting questions to each arm of search, and scoring the hits with ir-measures."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from pincite.pipelines.evaluate.results import Measured
from pincite.pipelines.evaluate.statistics import difference, mean
from pincite.pipelines.progress import Meter
from pincite.query.corpus import Corpus, Hit
from pincite.query.search import Mode
from pincite.schemas.evaluations import Scores

_ARMS: dict[str, tuple[Mode, bool]] = {
    "keyword": ("keyword", False),
    "dense": ("dense", False),
    "fused": ("hybrid", False),
    "reranked": ("hybrid", True),
}


class Question(NamedTuple):
    id: str
    text: str
    expected: dict[str, int]  # the grade of each paper, page or paragraph that answers it
    paper: str | None = None  # to search within


def score_questions(
    corpus: Corpus,
    questions: Sequence[Question],
    unit: Callable[[Question, Hit], str],
    metrics: Sequence[str] = ("nDCG@10", "RR@10", "Success@5"),
    hits: int = 10,
) -> Measured:
    """`unit` names the paper, page or paragraph that a hit counts for. Only its first hit counts."""
    import ir_measures

    if not questions:
        return Measured([])
    counts = corpus.status()["counts"]
    left_out = {"dense", "fused"} if not counts["vectors"] else set()
    left_out |= set() if corpus.settings.search.rerank else {"reranked"}
    arms = {arm: how for arm, how in _ARMS.items() if arm not in left_out}
    runs: dict[str, dict[str, dict[str, float]]] = {arm: {} for arm in arms}
    with Meter("Asking", len(questions)) as meter:
        for question in questions:
            for arm, (mode, rerank) in arms.items():
                found = corpus.search(question.text, hits, mode, paper=question.paper, rerank=rerank)
                units = dict.fromkeys(unit(question, hit) for hit in found)
                runs[arm][question.id] = {name: -float(rank) for rank, name in enumerate(units)}
            meter.advance(1)

    qrels = {question.id: question.expected for question in questions}
    scores: Scores = {arm: {metric: dict.fromkeys(qrels, 0.0) for metric in metrics} for arm in arms}
    for arm, run in runs.items():
        for result in ir_measures.iter_calc(list(map(ir_measures.parse_measure, metrics)), qrels, run):
            scores[arm][str(result.measure)][result.query_id] = result.value

    figures = []
    for metric in metrics:
        figures += [mean(arm, metric, list(scores[arm][metric].values())) for arm in arms]
    # Each step of the funnel, against the one before it.
    for before, after in pairwise(arm for arm in arms if arm != "dense"):
        figures.append(difference(f"{after} - {before}", metrics[0], *(scores[a][metrics[0]] for a in (after, before))))
    return Measured(figures, scores=scores)
