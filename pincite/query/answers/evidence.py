"""How strong the evidence for a question is, judged with no language model."""

from typing import NamedTuple

from pincite.query.read import Passage, read_passages
from pincite.query.tools.scope import Scope

PASSAGES = 5


class Found(NamedTuple):
    passage: Passage
    logit: float


def find_passages(scope: Scope, question: str) -> list[Found]:
    corpus = scope.corpus
    hits = corpus.searcher.rank(question, 2 * PASSAGES, "hybrid", scope.ids, rerank=True)
    passages = read_passages(corpus.db, [hit.anchor for hit in hits])
    return [
        Found(passage, hit.logit)
        for hit, passage in zip(hits, passages, strict=True)
        if hit.logit is not None and not passage["flagged"] and passage["kind"] != "transcription"
    ]
