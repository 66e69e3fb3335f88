"""The search funnel: candidates from each index, fusion, the reranker, then one hit for each place."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Literal, TypedDict

import duckdb

from pincite.errors import PinciteError
from pincite.models.encoder import load_encoder, prepare_encoder
from pincite.models.reranker import Reranker, load_reranker, prepare_reranker, reranker_record
from pincite.query.indexes import Indexes
from pincite.query.ranking import CANDIDATES, Scores, blend, capped, favouring_the_body, fuse, ordered
from pincite.query.sql import fetch
from pincite.schemas.manifest import EncoderRecord, Manifest, RerankerRecord
from pincite.schemas.settings import Settings
from pincite.schemas.tables import ChunkRow
from pincite.text.anchors import Anchor
from pincite.text.fold import fold
from pincite.warehouse.snapshots import Snapshot

Mode = Literal["keyword", "dense", "hybrid"]

_CHUNKS_IN_A_HIT = 3
_DEEPER_LOOKS = 3


class Ranks(TypedDict):
    """A hit's place, from 1, at each stage. None if the stage did not run, or did not list it."""

    keyword: int | None
    dense: int | None
    fused: int | None
    reranker: int | None


@dataclass
class Ranked:
    chunks: list[ChunkRow]  # neighbours in one span, in order
    score: float
    ranks: Ranks
    logit: float | None  # the reranker's own score, which can be compared between queries

    @property
    def anchor(self) -> Anchor:
        return Anchor(self.chunks[0]["span_id"], self.chunks[0]["char_start"], self.chunks[-1]["char_end"])


class Searcher:
    def __init__(
        self, snapshot: Snapshot, manifest: Manifest, db: duckdb.DuckDBPyConnection, settings: Settings
    ) -> None:
        self._manifest, self._db, self._settings = manifest, db, settings
        self._models = snapshot.models
        self.indexes = Indexes(snapshot, db)

    def rank(self, query: str, k: int, mode: Mode, papers: Collection[str] | None, *, rerank: bool) -> list[Ranked]:
        indexes, settings, has_vectors = self.indexes, self._settings.search, self._manifest.counts["vectors"]
        papers = None if papers is None else [paper_id for paper_id in papers if paper_id in indexes.papers]
        if not indexes.papers or papers == []:
            return []
        if mode == "dense" and not has_vectors:
            raise PinciteError("This corpus has no vectors yet. Run `pincite build`, or use --mode keyword.")
        cap = settings.per_paper * math.ceil(k / 10)

        stages: dict[str, Scores] = {}
        if mode != "dense":
            stages["keyword"] = self._candidates(partial(indexes.by_keyword, query), k, cap, papers)
        if mode != "keyword" and has_vectors:
            vector = load_encoder(*self.encoder_files).encode(self._manifest.encoder.query_prefix + query)
            stages["dense"] = self._candidates(partial(indexes.by_vector, vector), k, cap, papers)
        if len(stages) == 2:
            stages["fused"] = fuse(
                stages["keyword"], stages["dense"], indexes.embedded.__getitem__, by_rank=settings.fusion == "ranks"
            )
        *_, scores = stages.values()
        # With one paper in play there is no other for it to crowd out.
        is_one_paper = len(set(map(indexes.paper_of, scores))) == 1
        cap = len(scores) if is_one_paper else cap
        if rerank and scores:
            head = list(islice(capped(scores, indexes.paper_of, 2 * cap), settings.rerank_depth))
            texts = [self._for_reranker(chunk, is_one_paper) for chunk in self._chunks(head)]
            stages["reranker"] = ordered(dict(zip(head, self.reranker.score(query, texts), strict=True)))
            scores = blend(scores, stages["reranker"], within_paper=is_one_paper)
            if is_one_paper and query.rstrip().endswith("?"):
                scores = favouring_the_body(scores, head, indexes.papers[indexes.paper_of(head[0])])
        return self._hits(scores, stages, k, cap)

    def _candidates(
        self, find: Callable[[int, Collection[str] | None], Scores], k: int, cap: int, papers: Collection[str] | None
    ) -> Scores:
        """If a few long papers fill the list, the others are searched without them."""
        depth, paper_of = max(CANDIDATES, _CHUNKS_IN_A_HIT * k), self.indexes.paper_of
        found = latest = find(depth, papers)
        for _ in range(_DEEPER_LOOKS):
            counts = Counter(map(paper_of, found))
            if len(latest) < depth or sum(min(count, cap) for count in counts.values()) >= 2 * k:
                break
            if not (others := [paper_id for paper_id in papers or self.indexes.papers if counts[paper_id] < cap]):
                break
            latest = find(depth, others)
            found = ordered(found | latest)
        return found

    def _hits(self, scores: Scores, stages: dict[str, Scores], k: int, cap: int) -> list[Ranked]:
        places = defaultdict(
            dict, {name: dict(zip(ids, range(1, len(ids) + 1), strict=True)) for name, ids in stages.items()}
        )
        hits: list[Ranked] = []
        by_paper: dict[str, list[Ranked]] = defaultdict(list)
        for chunk in self._chunks(list(scores), 2 * k):
            chunk_id, same_paper = chunk["chunk_id"], by_paper[chunk["paper_id"]]
            if any(_absorbs(hit, chunk) for hit in same_paper) or len(same_paper) >= cap:
                continue
            if len(hits) == k:
                break
            keyword, dense, fused, reranker = (places[stage].get(chunk_id) for stage in Ranks.__annotations__)
            ranks = Ranks(keyword=keyword, dense=dense, fused=fused, reranker=reranker)
            hits.append(Ranked([chunk], scores[chunk_id], ranks, stages.get("reranker", {}).get(chunk_id)))
            same_paper.append(hits[-1])
        return hits

    def _chunks(self, ids: Sequence[int], at_once: int = CANDIDATES) -> Iterator[ChunkRow]:
        for start in range(0, len(ids), at_once):
            wanted = ids[start : start + at_once]
            rows = fetch(self._db, f"FROM chunks WHERE chunk_id IN ({', '.join(map(str, wanted))})")
            yield from map({row["chunk_id"]: row for row in rows}.__getitem__, wanted)

    @staticmethod
    def _for_reranker(chunk: ChunkRow, is_one_paper: bool) -> str:
        return chunk["text"] if is_one_paper else f"{chunk['context']}\n{chunk['text']}"

    @cached_property
    def reranker(self) -> Reranker:
        return load_reranker(*self.reranker_files)

    @cached_property
    def reranker_files(self) -> tuple[Path, RerankerRecord]:
        if (own := self._models / "reranker").exists():
            return own, reranker_record(own)
        try:
            return prepare_reranker(self._settings.search.reranker, self._settings.network.egress)
        except PinciteError as error:
            raise PinciteError(f"{error} To search without it, pass --no-rerank.") from None

    @cached_property
    def encoder_files(self) -> tuple[Path, EncoderRecord]:
        built_with, wanted = self._manifest.encoder, self._settings.encoder.model
        if (own := self._models / "encoder").exists():
            return own, built_with
        if wanted == built_with.model:
            folder, record = prepare_encoder(self._settings.encoder, self._settings.network.egress)
            if record == built_with:
                return folder, record
            wanted = "other weights or prefixes for it"
        raise PinciteError(
            f"This snapshot was embedded with the encoder {built_with.model}, but the settings now give {wanted}. "
            "Run `pincite build` to embed it again, restore the setting, or use --mode keyword."
        )


def _absorbs(hit: Ranked, chunk: ChunkRow) -> bool:
    """A chunk that continues a better hit of the same paper joins it. One that repeats it is left out."""
    first, last = hit.chunks[0], hit.chunks[-1]
    is_beside = chunk["chunk_id"] in (first["chunk_id"] - 1, last["chunk_id"] + 1)
    if is_beside and chunk["span_id"] == first["span_id"] and len(hit.chunks) < _CHUNKS_IN_A_HIT:
        hit.chunks = sorted([*hit.chunks, chunk], key=lambda member: member["chunk_id"])
        return True
    return any(fold(chunk["text"]).split() == fold(member["text"]).split() for member in hit.chunks)
