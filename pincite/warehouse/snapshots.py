"""Snapshots: immutable folders of parts, and the pointer that says which one is current."""

import json
import math
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb

from pincite.digest import file_digest
from pincite.errors import PinciteError
from pincite.files import committing, delete, files_in, scratch_beside, write_text
from pincite.schemas.manifest import FORMAT, Manifest
from pincite.warehouse.folder import CorpusFolder

DATABASE_FILE = "corpus.duckdb"
VECTOR_TABLE = "chunks"
EXACT_SEARCH_ROWS = 10_000  # past this, a vector index is the faster: see docs/scaling.md
SEAL_FILE = "seal.json"


@dataclass(frozen=True)
class Snapshot:
    path: Path

    @property
    def tables(self) -> Path:
        return self.path / "tables"

    @property
    def database(self) -> Path:
        return self.tables / DATABASE_FILE

    @property
    def keywords(self) -> Path:
        return self.path / "keywords"

    @property
    def vectors(self) -> Path:
        return self.path / "vectors"

    @property
    def manifest_file(self) -> Path:
        return self.path / "manifest.json"

    @property
    def verdict_file(self) -> Path:
        return self.path / "verdict.json"

    @property
    def evaluations(self) -> Path:
        return self.path / "evaluations"

    @property
    def models(self) -> Path:
        """Only a bundle has its own."""
        return self.path / "models"

    @property
    def complete_file(self) -> Path:
        """Present once a build has published the snapshot as its final result."""
        return self.path / "complete"

    def manifest(self) -> Manifest:
        values = json.loads(self.manifest_file.read_bytes())
        if values["format"] > FORMAT:
            raise PinciteError(f"{self.path} was built by a newer pincite. Upgrade pincite to open it.")
        return Manifest.model_validate(values)

    def connect(self) -> duckdb.DuckDBPyConnection:
        """A connection that can touch no other file. While it is open, no build deletes the snapshot."""
        config: dict[str, str | bool | int | float | list[str]] = {
            "enable_external_access": False,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": "",
            "lock_configuration": True,
        }
        return duckdb.connect(self.database, read_only=True, config=config)


def vector_partitions(rows: int) -> int:
    return round(math.sqrt(rows) / 2)


def current(folder: CorpusFolder) -> Snapshot | None:
    if folder.is_bundle:
        return Snapshot(folder.root)
    pointer = folder.snapshots / "CURRENT"
    return Snapshot(folder.snapshots / pointer.read_text().strip()) if pointer.exists() else None


def make_current(folder: CorpusFolder, snapshot: Snapshot) -> None:
    write_text(folder.snapshots / "CURRENT", snapshot.path.name)


def write_part(part: Path, key: str, write: Callable[[Path], None]) -> bool:
    """Have `write` fill a part's folder, unless a sound part with that key exists. True if it did."""
    if _is_sound(part, key):
        return False
    delete(part)
    twin = next((other for other in part.parent.parent.glob(f"[!.]*/{part.name}") if _is_sound(other, key)), None)
    with committing(part) as scratch:
        if twin:
            shutil.copytree(twin, scratch)
        else:
            scratch.mkdir()
            write(scratch)
            (scratch / SEAL_FILE).write_text(json.dumps({"key": key, "checksums": _checksums(scratch)}))
    return twin is None


def sealed_checksums(part: Path) -> dict[str, str]:
    checksums: dict[str, str] = json.loads((part / SEAL_FILE).read_bytes())["checksums"]
    return checksums


def delete_unless_open(snapshot: Snapshot) -> None:
    """Readers, plain DuckDB clients among them, hold DuckDB's shared lock, which refuses a writer."""
    if snapshot.database.exists():
        try:
            duckdb.connect(snapshot.database).close()
        except duckdb.ConnectionException:  # open in this process
            return
        except duckdb.IOException as error:
            if "not a valid DuckDB" not in str(error) and "Corrupt" not in str(error):
                return
    delete(snapshot.path.replace(scratch_beside(snapshot.path)))


def _is_sound(part: Path, key: str) -> bool:
    try:
        seal = json.loads((part / SEAL_FILE).read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    return bool(seal["key"] == key and seal["checksums"] == _checksums(part))


def _checksums(part: Path) -> dict[str, str]:
    paths = [path for path in files_in(part) if path.name != SEAL_FILE and not path.name.startswith(".")]
    return {path.relative_to(part).as_posix(): file_digest(path) for path in paths}
