"""Opening a copy of Zotero's database. Zotero keeps the original locked, and even reading it would create files."""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from pincite.errors import PinciteError

DATABASE = "zotero.sqlite"
# The first holds the newest items; older versions of Zotero use the second, to undo an unfinished change.
LOGS = (f"{DATABASE}-wal", f"{DATABASE}-journal")
_PAUSES = (0, 0.1, 0.2, 0.5, 1, 2, 4)  # seconds before each try


@contextmanager
def open_copy(folder: Path) -> Iterator[sqlite3.Connection]:
    database = folder / DATABASE
    try:
        with tempfile.TemporaryDirectory(prefix="pincite-zotero-") as scratch:
            _copy_at_rest(folder, Path(scratch))
            with closing(sqlite3.connect(Path(scratch, DATABASE))) as connection:
                yield connection
    except OSError as error:
        raise PinciteError(
            f"Cannot copy {database} to read it: {error.strerror}. "
            f"Check that you may read it and that {tempfile.gettempdir()} has room, or close Zotero and try again."
        ) from None
    except sqlite3.Error as error:
        raise PinciteError(
            f"{database} is damaged, or older than Zotero 5: {error}. Open it in Zotero to check or update it."
        ) from None


def _copy_at_rest(folder: Path, scratch: Path) -> None:
    for pause in _PAUSES:
        time.sleep(pause)
        before = _stamp(folder / DATABASE)
        shutil.copyfile(folder / DATABASE, scratch / DATABASE)
        # The log may grow while the database, which is far larger, is copied: the two still belong together.
        if all(_copy_log(folder / log, scratch / log) for log in LOGS) and _stamp(folder / DATABASE) == before:
            return
    raise PinciteError(f"Zotero kept changing {folder / DATABASE} while it was read. Try again when it has synced.")


def _copy_log(log: Path, copy: Path) -> bool:
    """Whether it stayed the same meanwhile."""
    before = _stamp(log)
    copy.unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        shutil.copyfile(log, copy)
    return _stamp(log) == before


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_size, status.st_mtime_ns
