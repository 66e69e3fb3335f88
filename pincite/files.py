"""Writing files so that a crash leaves the old state or the new one, never a mixture."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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


def write_text(path: Path, text: str) -> None:
    with committing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=1))
