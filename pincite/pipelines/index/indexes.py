"""Writing the two search indexes of a snapshot from cached tokens and vectors."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from pincite.digest import digest
from pincite.pipelines.context import Build, Tally
from pincite.pipelines.index.chunks import CHUNK
from pincite.pipelines.index.embeddings import EMBED
from pincite.pipelines.plan import Placement, Plan, make_plan
from pincite.warehouse.snapshots import VECTOR_TABLE, write_part


def index_keywords(build: Build) -> Tally:
    plan = make_plan(build)
    key = digest([placement.chunk_key for placement in plan.placements])
    written = write_part(plan.snapshot.keywords, key, partial(_write_keywords, build, plan))
    return Tally.of_one_part(len(plan.placements), written)


def index_vectors(build: Build) -> Tally:
    plan = make_plan(build)
    placements = [placement for placement in plan.placements if placement.embedded]
    key = digest([(placement.embed_key, placement.paper_id, placement.first_chunk) for placement in placements])
    written = write_part(plan.snapshot.vectors, key, partial(_write_vectors, build, placements))
    return Tally.of_one_part(len(placements), written)


def _write_keywords(build: Build, plan: Plan, path: Path) -> None:
    """bm25s cannot be updated, so it is rebuilt from the cached tokens."""
    import bm25s

    if not plan.chunks:
        return
    starts = defaultdict(list)
    for placement in plan.placements:
        starts[placement.chunk_key].append(placement.first_chunk)
    vocabulary = {"": 0}
    rows: list[list[int]] = [[]] * plan.chunks
    for key, result in build.cache(CHUNK).results(starts, "chunks"):
        # bm25s cannot index a corpus with no token at all, so a chunk without any holds the empty one.
        ids = [
            [vocabulary.setdefault(token, len(vocabulary)) for token in chunk["tokens"]] or [0]
            for chunk in result["chunks"]
        ]
        for start in starts[key]:
            rows[start : start + len(ids)] = ids
    index = bm25s.BM25(auto_compile=False)
    index.index((rows, vocabulary), show_progress=False)
    index.save(path, show_progress=False)


def _write_vectors(build: Build, placements: list[Placement], path: Path) -> None:
    if not placements:
        return
    import lancedb

    dimensions = build.encoder[1].dimensions
    schema = pa.schema(
        [("chunk_id", pa.int32()), ("paper_id", pa.string()), ("vector", pa.list_(pa.float32(), dimensions))]
    )
    by_key = defaultdict(list)
    for placement in placements:
        by_key[placement.embed_key].append(placement)

    def batches() -> Iterator[pa.RecordBatch]:
        for key, result in build.cache(EMBED).results(by_key, "vectors"):
            vectors = pa.FixedSizeListArray.from_arrays(np.frombuffer(result["vectors"], "<f4"), dimensions)
            for placement in by_key[key]:
                ids = range(placement.first_chunk, placement.first_chunk + placement.chunks)
                yield pa.record_batch([ids, [placement.paper_id] * len(ids), vectors], schema)

    lancedb.connect(path).create_table(VECTOR_TABLE, pa.RecordBatchReader.from_batches(schema, batches()))
