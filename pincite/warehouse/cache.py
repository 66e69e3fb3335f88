"""A stage's finished work: Parquet files of receipts with their results, each committed by one rename."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pincite.files import committing
from pincite.schemas.columns import arrow_schema

Record = TypeVar("Record", bound=Mapping[str, Any])

_MERGED_BYTES = 4 << 20
_MAX_SMALL_BATCHES = 16


class Receipt(NamedTuple):
    key: str
    outcome: Literal["ok", "failed"]
    reason: str | None
    digest: str  # of the result; for a failure, of the limits under which it failed


class StageCache(Generic[Record]):
    """Only the holder of the build lock uses this. Of two receipts for one key, the later counts."""

    def __init__(self, folder: Path, record_type: type[Record]) -> None:
        self.folder = folder
        self.receipts: dict[str, Receipt] = {}
        self._schema = pa.unify_schemas([arrow_schema(Receipt), arrow_schema(record_type)])
        self._batch_of: dict[str, Path] = {}
        self._last_batch = 0
        self.commits = 0
        for batch in self._batches():
            try:
                self._register(batch, pq.ParquetFile(batch).read(Receipt._fields))
            except pa.ArrowInvalid:  # damaged on disk: its work is done again
                batch.unlink()

    def succeeded(self, key: str) -> bool:
        return key in self.receipts and self.receipts[key].outcome == "ok"

    def commit(self, results: Iterable[tuple[Receipt, Record | None]]) -> None:
        if rows := [receipt._asdict() | dict(record or {}) for receipt, record in results]:
            self._write(pa.Table.from_pylist(rows, self._schema))
            self.commits += 1

    def tables(self, keys: Iterable[str], columns: Iterable[str]) -> Iterator[pa.Table]:
        """The keys' rows, a batch at a time and in no set order, with a `key` column first.

        A column such as `spans.text` reads that one member of a list's items.
        """
        columns = [name.replace(".", ".list.element.") for name in columns]
        wanted = defaultdict(list)
        for key in set(keys):
            wanted[self._batch_of[key]].append(key)
        for batch in sorted(wanted):
            table = pq.ParquetFile(batch).read(["key", *columns])
            yield table.filter(pc.is_in(table["key"], pa.array(wanted[batch])))

    def results(self, keys: Iterable[str], *columns: str) -> Iterator[tuple[str, Record]]:
        """The keys' records, with only the named fields filled in."""
        for table in self.tables(keys, columns):
            for piece in table.to_batches(max_chunksize=16):
                yield from ((row.pop("key"), row) for row in piece.to_pylist())

    def reader(self, keys: Iterable[str], *columns: str) -> pa.RecordBatchReader:
        members: dict[str, list[pa.Field]] = defaultdict(list)
        for name, _, member in (column.partition(".") for column in ("key", *columns)):
            members[name] += [self._schema.field(name).type.value_type.field(member)] if member else []
        schema = pa.schema(
            [(name, pa.list_(pa.struct(some))) if some else self._schema.field(name) for name, some in members.items()]
        )
        pieces = (piece for table in self.tables(keys, columns) for piece in table.cast(schema).to_batches())
        return pa.RecordBatchReader.from_batches(schema, pieces)

    def tidy(self, expired: Collection[str]) -> None:
        """Drop expired keys and merge small batches. New batches commit before old ones are deleted."""
        batches = self._batches()
        small = {batch for batch in batches if batch.stat().st_size < _MERGED_BYTES / 2}
        stale = {self._batch_of.pop(key) for key in expired} | (set(batches) - set(self._batch_of.values()))
        for key in expired:
            del self.receipts[key]
        if len(small) > _MAX_SMALL_BATCHES:
            stale |= small
        group: set[Path] = set()
        size = 0
        for batch in sorted(stale):
            group.add(batch)
            if (size := size + batch.stat().st_size) >= _MERGED_BYTES:
                self._rewrite(group)
                group, size = set(), 0
        self._rewrite(group)

    def _rewrite(self, batches: set[Path]) -> None:
        if kept := [key for key, batch in self._batch_of.items() if batch in batches]:
            self._write(pa.concat_tables(self.tables(kept, self._schema.names[1:])))
        for batch in batches:
            batch.unlink()

    def _write(self, table: pa.Table) -> None:
        batch = self.folder / f"{self._last_batch + 1:09}.parquet"
        with committing(batch) as scratch:
            pq.write_table(table, scratch, compression="zstd")
        self._register(batch, table)

    def _register(self, batch: Path, table: pa.Table) -> None:
        self._last_batch = int(batch.stem)
        for row in table.select(Receipt._fields).to_pylist():
            self.receipts[row["key"]] = Receipt(**row)
            self._batch_of[row["key"]] = batch

    def _batches(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9]*.parquet"))
