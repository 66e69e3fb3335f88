"""Asking a snapshot's two indexes for their best chunks. Each loads only when a query needs it."""

import math
from collections.abc import Collection
from functools import cached_property
from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray

from pincite.models.encoder import Vectors
from pincite.query.ranking import Scores
from pincite.text.tokens import query_weights
from pincite.warehouse.snapshots import EXACT_SEARCH_ROWS, VECTOR_TABLE, Snapshot, vector_partitions

_PROBED = 0.5  # of the partitions; with fewer, recall@10 nears 0.95 on vectors that cluster poorly
_FEWEST_PROBES = 32
_SHORTLIST = 3  # times the depth


class Indexes:
    """`papers`, where it is given, restricts a search before anything is ranked."""

    def __init__(self, snapshot: Snapshot, db: duckdb.DuckDBPyConnection) -> None:
        self._snapshot, self._db = snapshot, db

    def by_keyword(self, query: str, depth: int, papers: Collection[str] | None) -> Scores:
        postings = self._postings(query)
        scores = np.zeros(self._keywords.scores["num_docs"], np.float32)
        for chunks, weights in postings:
            scores[chunks] += weights
        ids = np.flatnonzero(scores) if papers is None else self._chunks_of(papers)
        ids = ids[scores[ids] > 0]
        if len(ids) > _SHORTLIST * depth:
            ids = ids[scores[ids] >= np.partition(scores[ids], -_SHORTLIST * depth)[-_SHORTLIST * depth]]
        # A long paragraph is cut into chunks, and its terms with it. Each chunk shares in the paragraph's score.
        starts = self._layout["span_starts"]
        spans = np.searchsorted(starts, ids, side="right")
        whole = sum(_best_within(chunks, weights, starts[spans - 1], starts[spans]) for chunks, weights in postings)
        blended = (scores[ids] + whole) / 2
        best = np.argsort(-blended, kind="stable")[:depth]
        return dict(zip(ids[best].tolist(), blended[best].tolist(), strict=True))

    def by_vector(self, vector: Vectors, depth: int, papers: Collection[str] | None) -> Scores:
        search = self._vectors.search(vector).distance_type("cosine").select(["chunk_id", "_distance"])
        rows = within = len(self.embedded)
        if papers is not None:  # paper ids are hexadecimal digits, never a user's text
            search = search.where(f"paper_id IN ({', '.join(map(repr, papers))})", prefilter=True)
            within = sum(len(self.papers[paper_id]) for paper_id in papers)
        if within <= EXACT_SEARCH_ROWS:
            search = search.bypass_vector_index()
        else:
            search = search.nprobes(probes(rows, within)).refine_factor(1)
        found = search.limit(min(depth, rows)).to_arrow()
        return dict(zip(found["chunk_id"].to_pylist(), (1 - found["_distance"].to_numpy()).tolist(), strict=True))

    def holders(self, token: str) -> int:
        """How many chunks have it."""
        starts, column = self._keywords.scores["indptr"], self._keywords.vocab_dict.get(token)
        return 0 if column is None else int(starts[column + 1] - starts[column])

    def rarity(self, token: str) -> float:
        """BM25's inverse document frequency."""
        return math.log((self._keywords.scores["num_docs"] + 1) / (self.holders(token) + 0.5))

    def paper_of(self, chunk_id: int) -> str:
        return self._paper_ids[int(self._paper_starts.searchsorted(chunk_id, side="right")) - 1]

    @cached_property
    def papers(self) -> dict[str, range]:
        """The chunks of each paper, which stand together."""
        with self._db.cursor() as cursor:
            rows = cursor.sql("SELECT paper_id, min(chunk_id), max(chunk_id) FROM chunks GROUP BY 1 ORDER BY 2")
            return {paper_id: range(first, last + 1) for paper_id, first, last in rows.fetchall()}

    @property
    def embedded(self) -> NDArray[Any]:
        return self._layout["embedded"]

    def _postings(self, query: str) -> list[tuple[NDArray[np.int32], NDArray[np.float32]]]:
        """For each term, the chunks that hold it, in order, and what it adds to their scores."""
        matrix, vocabulary = self._keywords.scores, self._keywords.vocab_dict
        return [
            (np.asarray(matrix["indices"][column]), weight * np.asarray(matrix["data"][column]))
            for token, weight in query_weights(query).items()
            if token in vocabulary
            for column in [slice(*matrix["indptr"][vocabulary[token] : vocabulary[token] + 2])]
        ]

    def _chunks_of(self, papers: Collection[str]) -> NDArray[np.intp]:
        chunks = [self.papers[paper_id] for paper_id in papers]
        return np.sort(np.concatenate([np.arange(own.start, own.stop) for own in chunks]))

    @cached_property
    def _paper_ids(self) -> list[str]:
        return list(self.papers)

    @cached_property
    def _paper_starts(self) -> NDArray[np.intp]:
        return np.array([chunks.start for chunks in self.papers.values()])

    @cached_property
    def _layout(self) -> dict[str, NDArray[Any]]:
        with self._db.cursor() as cursor:
            chunks = cursor.sql("SELECT char_start, char_end, embedded FROM chunks ORDER BY chunk_id").fetchnumpy()
        starts_again = np.asarray(chunks["char_start"][1:] < chunks["char_end"][:-1])
        span_starts = np.flatnonzero(np.concatenate([[True], starts_again, [True]])).astype(np.int32)
        return {"span_starts": span_starts, "embedded": np.asarray(chunks["embedded"])}

    @cached_property
    def _keywords(self) -> Any:
        import bm25s

        return bm25s.BM25.load(self._snapshot.keywords, mmap=True, show_progress=False)

    @cached_property
    def _vectors(self) -> Any:
        import lancedb

        return lancedb.connect(self._snapshot.vectors).open_table(VECTOR_TABLE)


def probes(rows: int, within: int) -> int:
    """How many partitions to search. The fewer rows pass a filter, the further afield the nearest of them lie."""
    return max(_FEWEST_PROBES, math.ceil(_PROBED * vector_partitions(rows) * math.sqrt(rows / within)))


def _best_within(
    chunks: NDArray[np.int32], weights: NDArray[np.float32], starts: NDArray[np.int32], ends: NDArray[np.int32]
) -> NDArray[np.float32]:
    """A term's highest weight within each range of chunks."""
    first, last = chunks.searchsorted(starts), chunks.searchsorted(ends)
    best = np.zeros(len(starts), np.float32)
    best[last > first] = weights[first[last > first]]
    for index in np.flatnonzero(last > first + 1):
        best[index] = weights[first[index] : last[index]].max()
    return best
