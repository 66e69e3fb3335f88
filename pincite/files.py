"""Reading users' files, and writing ours so that a crash leaves the old state or the new one."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pincite.errors import PinciteError

SCRATCH_PREFIX = ".tmp-"


def scratch_beside(path: Path) -> Path:
    return path.with_name(f"{SCRATCH_PREFIX}{uuid.uuid4().hex}")


@contextmanager
def committing(target: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a path at which to write a file or folder, then rename it to `target`.

    `durable` flushes it to the disk first, so that the rename also holds through a power cut.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = scratch_beside(target)
    try:
        yield scratch
        for path in files_in(scratch) if durable else []:
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        scratch.replace(target)
    finally:
        delete(scratch)


def files_in(path: Path) -> list[Path]:
    return sorted(found for found in [path, *path.rglob("*")] if found.is_file())


def delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    except OSError as error:
        raise PinciteError(f"Cannot read {path}: {error.strerror}.") from None
    if "\0" in text:
        raise PinciteError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return text


def write_text(path: Path, text: str) -> None:
    with committing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=1))
