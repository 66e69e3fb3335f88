"""Listing and searching claims."""

from collections.abc import Sequence
from typing import TypedDict

import duckdb

from pincite.query.read import Passage, read_passages
from pincite.query.search import Searcher
from pincite.query.sql import Row, fetch
from pincite.schemas.records import KEY_CLAIM, ClaimKind
from pincite.text.anchors import Anchor
from pincite.text.tokens import document_tokens, query_weights

_PASSAGES_FOR_A_CLAIM = 5
_FEWEST_RERANKED = 30

_CLAIMS = f"""
SELECT claims.* FROM claims JOIN spans USING (span_id) JOIN documents USING (document_id)
WHERE ($1::TEXT[] IS NULL OR paper_id IN (SELECT unnest($1::TEXT[])))
  AND ($2::TEXT IS NULL OR claims.kind = $2) AND (score >= {KEY_CLAIM} OR NOT $3)
"""


class ClaimFilter(TypedDict):
    papers: Sequence[str] | None
    kind: ClaimKind | None
    key_only: bool


class Claim(Passage):
    claim_kind: ClaimKind
    score: float
    extractor: str


def best_claims(db: duckdb.DuckDBPyConnection, wanted: ClaimFilter, k: int) -> list[Claim]:
    return _read(db, fetch(db, f"{_CLAIMS} ORDER BY score DESC, claim_id LIMIT $4", *wanted.values(), min(k, 2**31)))


def search_claims(
    db: duckdb.DuckDBPyConnection, searcher: Searcher, query: str, wanted: ClaimFilter, k: int, *, rerank: bool
) -> list[Claim]:
    """Search finds the paragraphs, and their claims are then ranked one by one."""
    depth = max(k, 10) * _PASSAGES_FOR_A_CLAIM * (4 if wanted["kind"] or wanted["key_only"] else 1)
    hits = searcher.rank(query, depth, "hybrid", wanted["papers"], rerank=False)
    by_span = {hit.anchor.span_id: hit.score / (hits[0].score or 1) for hit in reversed(hits)}
    rows = fetch(db, f"{_CLAIMS} AND span_id IN (SELECT unnest($4::TEXT[]))", *wanted.values(), list(by_span))
    weights = query_weights(query)

    def relevance(row: Row) -> tuple[float, str]:
        shared = sum(weights[token] for token in weights.keys() & document_tokens(row["quote"]))
        return shared / (sum(weights.values()) or 1) + by_span[row["span_id"]], row["claim_id"]

    rows = sorted(rows, key=relevance, reverse=True)[: max(k, _FEWEST_RERANKED)]
    if rerank and rows:
        scores = searcher.reranker.score(query, [row["quote"] for row in rows])
        rows = [row for _, row in sorted(zip(scores, rows, strict=True), key=lambda pair: -pair[0])]
    return _read(db, rows[:k])


def _read(db: duckdb.DuckDBPyConnection, rows: list[Row]) -> list[Claim]:
    passages = read_passages(db, [Anchor(row["span_id"], row["char_start"], row["char_end"]) for row in rows])
    return [
        Claim(**passage, claim_kind=row["kind"], score=row["score"], extractor=row["extractor"])
        for passage, row in zip(passages, rows, strict=True)
    ]
