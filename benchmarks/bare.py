"""bm25s and LanceDB alone, on a snapshot's own chunks and vectors: `python benchmarks/bare.py SNAPSHOT FOLDER`."""

import sys
from pathlib import Path

import bm25s
import duckdb
import lancedb
import Stemmer
from lancedb.index import IvfSq

from pincite.warehouse.snapshots import EXACT_SEARCH_ROWS, VECTOR_TABLE, Snapshot, vector_partitions


def tokenize(texts: list[str]) -> bm25s.tokenization.Tokenized:
    return bm25s.tokenize(texts, stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False)


def main(snapshot: Snapshot, folder: Path) -> None:
    with duckdb.connect(snapshot.database, read_only=True) as db:
        texts = [text for (text,) in db.sql("SELECT context || ' ' || text FROM chunks ORDER BY chunk_id").fetchall()]
    index = bm25s.BM25()
    index.index(tokenize(texts), show_progress=False)
    index.save(folder / "keywords")
    rows = lancedb.connect(snapshot.vectors).open_table(VECTOR_TABLE).search().limit(None).to_batches()
    table = lancedb.connect(folder / "vectors").create_table(VECTOR_TABLE, rows)
    if len(texts) > EXACT_SEARCH_ROWS:
        partitions = vector_partitions(len(texts))
        table.create_index("vector", config=IvfSq("cosine", partitions, max_iterations=10, sample_rate=64))


if __name__ == "__main__":
    main(Snapshot(Path(sys.argv[1])), Path(sys.argv[2]))
