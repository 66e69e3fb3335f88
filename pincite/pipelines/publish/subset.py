"""Part of a snapshot, written afresh from the snapshot alone, so that nothing of the rest lingers in it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from pincite.pipelines.index.chunker import indexed_text
from pincite.pipelines.index.keyword_writer import write_keywords
from pincite.pipelines.index.vector_writer import write_vectors
from pincite.pipelines.publish.candidate import write_manifest
from pincite.pipelines.publish.database import insert_rows, new_database
from pincite.schemas.columns import columns
from pincite.schemas.tables import TABLES, DocumentRow
from pincite.text.tokens import document_tokens
from pincite.warehouse.snapshots import VECTOR_TABLE, Snapshot, write_part

_BATCH_ROWS = 10_000

# A row stays if all that it belongs to does.
_OWNERS = {
    "reference_id": "FROM spans SELECT span_id",
    "span_id": "FROM spans SELECT span_id",
    "claim_id": "FROM claims SELECT claim_id",
    "document_id": "FROM documents SELECT document_id WHERE paper_id IS NOT NULL",
    "citing_paper_id": "FROM papers SELECT paper_id",
    "cited_paper_id": "FROM papers SELECT paper_id",
}
_NOT_OWNERS = {
    ("spans", "span_id"),
    ("claims", "claim_id"),
    ("bibliography", "cited_paper_id"),
    ("mentions", "cited_paper_id"),
}
_REWRITTEN = {
    "chunk_id": "row_number() OVER (ORDER BY chunk_id) - 1",
    "cited_paper_id": "if(cited_paper_id IN (FROM papers SELECT paper_id), cited_paper_id, NULL)",
}


def write_subset(source: Snapshot, target: Snapshot, documents: list[DocumentRow]) -> None:
    """`documents` is the target's whole table of them. Only those that have a paper keep their text."""
    key, manifest = target.path.name, source.manifest()
    write_part(target.tables, key, partial(write_tables, source, documents))
    write_part(target.keywords, key, partial(_write_keywords, target))
    write_part(target.vectors, key, partial(_write_vectors, source, target))
    write_manifest(target, manifest.encoder, manifest.skipped)


def write_tables(source: Snapshot, documents: list[DocumentRow], folder: Path) -> None:
    with source.connect() as old, new_database(folder) as new:
        for table, row_type in TABLES.items():
            new.register("old", old.cursor().sql(f"FROM {table}").to_arrow_reader(_BATCH_ROWS))
            names = [column.name for column in columns(row_type)]
            if table == "papers":
                kept = [document["paper_id"] for document in documents]
                new.execute("INSERT INTO papers FROM old WHERE paper_id IN (SELECT unnest(?::TEXT[]))", [kept])
            elif table == "documents":
                insert_rows(new, table, documents)
            else:
                owners = [name for name in _OWNERS if name in names and (table, name) not in _NOT_OWNERS]
                is_kept = " AND ".join(f"old.{name} IN ({_OWNERS[name]})" for name in owners)
                values = ", ".join(_REWRITTEN.get(name, name) for name in names)
                new.execute(f"INSERT INTO {table} SELECT {values} FROM old WHERE {is_kept}")


def _write_keywords(target: Snapshot, path: Path) -> None:
    with target.connect() as db:
        ((chunks,),) = db.sql("SELECT count(*) FROM chunks").fetchall()
        batches = db.cursor().sql("SELECT chunk_id, context, text FROM chunks").to_arrow_reader(_BATCH_ROWS)
        write_keywords(path, ((batch["chunk_id"].to_numpy(), _tokens(batch)) for batch in batches), chunks)


def _tokens(chunks: pa.RecordBatch) -> pa.ListArray:
    texts = map(indexed_text, chunks["context"].to_pylist(), chunks["text"].to_pylist())
    return pa.array(map(document_tokens, texts), pa.list_(pa.string()))


def _write_vectors(source: Snapshot, target: Snapshot, path: Path) -> None:
    with source.connect() as old, target.connect() as new:
        old.register(
            "kept", new.sql("SELECT chunk_id, span_id, char_start FROM chunks WHERE embedded").to_arrow_table()
        )
        ids = old.sql(
            "SELECT chunks.chunk_id AS old, kept.chunk_id AS new FROM chunks JOIN kept USING (span_id, char_start)"
        ).fetchnumpy()
    if not len(ids["new"]):
        return
    import lancedb

    manifest = source.manifest()
    new_ids = np.full(manifest.counts["chunks"], -1, np.int32)
    new_ids[ids["old"]] = ids["new"]

    def batches() -> Iterator[pa.RecordBatch]:
        table = lancedb.connect(source.vectors).open_table(VECTOR_TABLE)
        for batch in table.search().limit(None).to_batches(_BATCH_ROWS):
            renumbered = new_ids[batch["chunk_id"].to_numpy()]
            yield batch.set_column(0, "chunk_id", pa.array(renumbered)).filter(renumbered >= 0)

    write_vectors(path, batches(), manifest.encoder.dimensions)
