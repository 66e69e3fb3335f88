"""Ranking a snapshot's chunks by keyword, by vector, or by both."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import duckdb
import numpy as np
from numpy.typing import NDArray

from pincite.errors import PinciteError
from pincite.models.encoder import Encoder, load_encoder, prepare_encoder
from pincite.schemas.manifest import Manifest
from pincite.schemas.settings import EncoderSettings
from pincite.text.tokens import query_tokens
from pincite.warehouse.snapshots import VECTOR_TABLE, Snapshot

Mode = Literal["keyword", "dense", "hybrid"]
Scores = dict[int, float]  # by chunk id

_CANDIDATES = 100
_KEYWORD_WEIGHT = 0.4


class Searcher:
    """Loads each index, and the encoder, only when a query needs it."""

    def __init__(
        self, snapshot: Snapshot, manifest: Manifest, db: duckdb.DuckDBPyConnection, encoder: EncoderSettings
    ) -> None:
        self._snapshot, self._manifest, self._db, self._encoder_settings = snapshot, manifest, db, encoder

    def rank(self, query: str, k: int, mode: Mode, papers: Sequence[str] | None) -> list[tuple[int, float]]:
        """The best chunks and their scores. `papers` restricts the search before anything is ranked."""
        counts = self._manifest.counts
        if not counts["chunks"] or (papers is not None and not papers):
            return []
        if mode == "dense" and not counts["vectors"]:
            raise PinciteError("This corpus has no vectors yet. Run `pincite build`, or use --mode keyword.")
        if mode == "keyword" or not counts["vectors"]:
            scores = self._by_keyword(query, k, papers)
        elif mode == "dense":
            scores = self._by_vector(query, k, papers)
        else:
            depth = max(k, _CANDIDATES)
            scores = self._fuse(self._by_keyword(query, depth, papers), self._by_vector(query, depth, papers))
        return sorted(scores.items(), key=lambda item: (-item[1], item[0]))[:k]

    def _by_keyword(self, query: str, depth: int, papers: Sequence[str] | None) -> Scores:
        token_ids = self._keywords.get_tokens_ids(query_tokens(query))
        if not token_ids:
            return {}
        scores = self._keywords.get_scores_from_ids(token_ids)
        ids = np.flatnonzero(scores) if papers is None else self._chunk_ids("paper_id IN (SELECT unnest(?))", papers)
        ids = ids[scores[ids] > 0]
        if len(ids) > depth:
            ids = ids[scores[ids] >= np.partition(scores[ids], -depth)[-depth]]
        ids = ids[np.argsort(-scores[ids], kind="stable")[:depth]]
        return dict(zip(ids.tolist(), scores[ids].tolist(), strict=True))

    def _by_vector(self, query: str, depth: int, papers: Sequence[str] | None) -> Scores:
        vector = self._encoder.encode(self._manifest.encoder.query_prefix + query)
        search = self._vectors.search(vector).distance_type("dot").select(["chunk_id", "_distance"])
        if papers is not None:  # paper ids are hexadecimal digits, never a user's text
            search = search.where(f"paper_id IN ({', '.join(map(repr, papers))})", prefilter=True)
        rows = search.limit(min(depth, self._manifest.counts["vectors"])).to_arrow().to_pylist()
        return {row["chunk_id"]: 1 - row["_distance"] for row in rows}

    def _fuse(self, keyword: Scores, dense: Scores) -> Scores:
        keyword, dense = _rescaled(keyword), _rescaled(dense)
        # A chunk that is not embedded yet is judged by its words alone, not marked down.
        dense |= {chunk: score for chunk, score in keyword.items() if chunk in self._unembedded}
        return {
            chunk: _KEYWORD_WEIGHT * keyword.get(chunk, 0) + (1 - _KEYWORD_WEIGHT) * dense.get(chunk, 0)
            for chunk in keyword | dense
        }

    def _chunk_ids(self, condition: str, *parameters: object) -> NDArray[np.intp]:
        with self._db.cursor() as cursor:
            cursor.execute(f"SELECT chunk_id FROM chunks WHERE {condition} ORDER BY chunk_id", parameters)
            return np.asarray(cursor.fetchnumpy()["chunk_id"], dtype=np.intp)

    @cached_property
    def _unembedded(self) -> set[int]:
        return set(self._chunk_ids("NOT embedded").tolist())

    @cached_property
    def _keywords(self) -> Any:
        import bm25s

        return bm25s.BM25.load(self._snapshot.keywords, mmap=True, show_progress=False)

    @cached_property
    def _vectors(self) -> Any:
        import lancedb

        return lancedb.connect(self._snapshot.vectors).open_table(VECTOR_TABLE)

    @cached_property
    def _encoder(self) -> Encoder:
        built_with, wanted = self._manifest.encoder, self._encoder_settings.model
        if wanted == built_with.model:
            folder, record = prepare_encoder(self._encoder_settings)
            if record == built_with:
                return load_encoder(folder, record)
            wanted = "other weights or prefixes for it"
        raise PinciteError(
            f"This snapshot was embedded with the encoder {built_with.model}, but the settings now give {wanted}. "
            "Run `pincite build` to embed it again, restore the setting, or use --mode keyword."
        )


def _rescaled(scores: Scores) -> Scores:
    """Min-max scaled to 0..1. A short list is all that matched, so it is scaled from zero."""
    high = max(scores.values(), default=0)
    low = min(scores.values(), default=0) if len(scores) >= _CANDIDATES else min([0, *scores.values()])
    return {chunk: (score - low) / (high - low) if high > low else 1.0 for chunk, score in scores.items()}
