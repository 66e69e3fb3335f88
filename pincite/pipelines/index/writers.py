"""Writing the files of the two search indexes."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from pincite.warehouse.snapshots import VECTOR_TABLE

# Chunks differ little in length, so they are marked down for it less than usual.
_K1, _B = 1.2, 0.5


def write_keywords(path: Path, tokens_by_chunk: Iterable[tuple[int, list[str]]], chunks: int) -> None:
    """bm25s cannot be updated, so it is always written whole. The chunks may come in any order."""
    import bm25s

    if not chunks:
        return
    vocabulary = {"": 0}
    rows: list[list[int]] = [[]] * chunks
    for chunk_id, tokens in tokens_by_chunk:
        # bm25s cannot index a corpus with no token at all, so a chunk without any holds the empty one.
        rows[chunk_id] = [vocabulary.setdefault(token, len(vocabulary)) for token in tokens] or [0]
    index = bm25s.BM25(k1=_K1, b=_B, auto_compile=False)
    index.index((rows, vocabulary), show_progress=False)
    index.save(path, show_progress=False)


def vector_schema(dimensions: int) -> pa.Schema:
    return pa.schema(
        [("chunk_id", pa.int32()), ("paper_id", pa.string()), ("vector", pa.list_(pa.float32(), dimensions))]
    )


def write_vectors(path: Path, batches: Iterable[pa.RecordBatch], dimensions: int) -> None:
    import lancedb

    reader = pa.RecordBatchReader.from_batches(vector_schema(dimensions), batches)
    lancedb.connect(path).create_table(VECTOR_TABLE, reader)
