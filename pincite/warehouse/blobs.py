"""The corpus's own copy of each document, named by its SHA-256."""

import hashlib
import shutil
from pathlib import Path

from pincite.digest import file_digest
from pincite.files import committing
from pincite.warehouse.folder import CorpusFolder


class ChangedWhileReadError(Exception):
    """A file was written to while it was being copied."""


def has_blob(folder: CorpusFolder, document_id: str, size: int) -> bool:
    """Blobs are not flushed one by one, so one that a power cut left short counts as absent."""
    blob = folder.blob(document_id)
    return blob.exists() and blob.stat().st_size == size


def store_file(folder: CorpusFolder, path: Path, document_id: str) -> None:
    # A copy, not a link: PDF viewers save annotations into the file itself.
    with committing(folder.blob(document_id), durable=False) as scratch:
        shutil.copyfile(path, scratch)
        if file_digest(scratch) != document_id:
            raise ChangedWhileReadError


def store_bytes(folder: CorpusFolder, content: bytes) -> str:
    document_id = hashlib.sha256(content).hexdigest()
    if not has_blob(folder, document_id, len(content)):
        with committing(folder.blob(document_id), durable=False) as scratch:
            scratch.write_bytes(content)
    return document_id


def stored_blobs(folder: CorpusFolder) -> list[str]:
    return [path.name for path in folder.blobs.glob("??/" + "?" * 64)]
