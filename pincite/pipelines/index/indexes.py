"""The stages that make a snapshot's two search indexes from cached tokens and vectors."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pincite.digest import digest
from pincite.pipelines.context import Build, Tally
from pincite.pipelines.index.chunks import CHUNK
from pincite.pipelines.index.embeddings import EMBED
from pincite.pipelines.index.keyword_writer import write_keywords
from pincite.pipelines.index.vector_writer import vector_schema, write_vectors
from pincite.pipelines.plan import Placement, Plan, make_plan
from pincite.warehouse.snapshots import write_part

_KEYWORDS_VERSION = 3


def index_keywords(build: Build) -> Tally:
    plan = make_plan(build)
    key = digest(_KEYWORDS_VERSION, [placement.chunk_key for placement in plan.placements])
    written = write_part(plan.snapshot.keywords, key, partial(_write_keywords, build, plan))
    return Tally.of_one_part(len(plan.placements), written)


def index_vectors(build: Build) -> Tally:
    plan = make_plan(build)
    placements = [placement for placement in plan.placements if placement.embedded]
    key = digest([(placement.embed_key, placement.paper_id, placement.first_chunk) for placement in placements])
    written = write_part(plan.snapshot.vectors, key, partial(_write_vectors, build, placements))
    return Tally.of_one_part(len(placements), written)


def _write_keywords(build: Build, plan: Plan, path: Path) -> None:
    starts = defaultdict(list)
    for placement in plan.placements:
        starts[placement.chunk_key].append(placement.first_chunk)

    def batches() -> Iterator[tuple[NDArray[np.intp], pa.ListArray]]:
        for table in build.cache(CHUNK).tables(starts, ["chunks.tokens"]):
            # Documents with the same text share a key.
            rows = [(row, start) for row, key in enumerate(table["key"].to_pylist()) for start in starts[key]]
            chunks = table["chunks"].take([row for row, _ in rows]).combine_chunks()
            counts = pc.list_value_length(chunks).to_pylist()
            ids = [np.arange(start, start + count) for (_, start), count in zip(rows, counts, strict=True)]
            yield np.concatenate(ids), chunks.flatten().field("tokens")

    write_keywords(path, batches(), plan.chunks)


def _write_vectors(build: Build, placements: list[Placement], path: Path) -> None:
    dimensions = build.encoder[1].dimensions
    schema = vector_schema(dimensions)
    by_key = defaultdict(list)
    for placement in placements:
        by_key[placement.embed_key].append(placement)

    def batches() -> Iterator[pa.RecordBatch]:
        for key, result in build.cache(EMBED).results(by_key, "vectors"):
            vectors = pa.FixedSizeListArray.from_arrays(np.frombuffer(result["vectors"], "<f4"), dimensions)
            for placement in by_key[key]:
                ids = range(placement.first_chunk, placement.first_chunk + placement.chunks)
                yield pa.record_batch([ids, [placement.paper_id] * len(ids), vectors], schema)

    if placements:
        write_vectors(path, batches(), dimensions)
