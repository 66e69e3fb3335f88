"""Writing each table as a Parquet or CSV file."""

import csv
import json
import re
from pathlib import Path

import duckdb

from pincite.schemas.tables import TABLES

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_BATCH_ROWS = 10_000


def write_files(database: Path, folder: Path, file_format: str) -> None:
    folder.mkdir()
    with duckdb.connect(database, read_only=True) as db:
        for name in TABLES:
            table, path = db.table(name), folder / f"{name}.{file_format}"
            if file_format == "parquet":
                table.write_parquet(str(path), compression="zstd")
                continue
            with path.open("w", encoding="utf-8-sig", newline="") as file:  # the mark tells Excel that it is UTF-8
                writer = csv.writer(file)
                writer.writerow(table.columns)
                for batch in table.to_arrow_reader(_BATCH_ROWS):
                    writer.writerows(map(_cell, row.values()) for row in batch.to_pylist())


def _cell(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
