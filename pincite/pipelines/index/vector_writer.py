"""Writing the LanceDB table, with an approximate index once exact search would be the slower."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from pincite.warehouse.snapshots import EXACT_SEARCH_ROWS, VECTOR_TABLE, vector_partitions

_BATCH_ROWS = 5000


def vector_schema(dimensions: int) -> pa.Schema:
    return pa.schema(
        [("chunk_id", pa.int32()), ("paper_id", pa.string()), ("vector", pa.list_(pa.float32(), dimensions))]
    )


def write_vectors(path: Path, batches: Iterable[pa.RecordBatch], dimensions: int) -> None:
    import lancedb
    from lancedb.index import BTree, IvfSq

    reader = pa.RecordBatchReader.from_batches(vector_schema(dimensions), _joined(batches))
    table = lancedb.connect(path).create_table(VECTOR_TABLE, reader)
    if (rows := table.count_rows()) > EXACT_SEARCH_ROWS:
        index = IvfSq("cosine", num_partitions=vector_partitions(rows), max_iterations=10, sample_rate=64)
        table.create_index("vector", config=index)
        table.create_index("paper_id", config=BTree())


def _joined(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """LanceDB has a cost for each batch, and a short paper is only a few rows."""
    waiting, rows = [], 0
    for batch in batches:
        waiting.append(batch)
        if (rows := rows + batch.num_rows) >= _BATCH_ROWS:
            yield pa.concat_batches(waiting)
            waiting, rows = [], 0
    if waiting:
        yield pa.concat_batches(waiting)
