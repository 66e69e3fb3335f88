"""Deleting what no snapshot needs any more. Call it only under the build lock."""

import json
import time
from collections.abc import Collection, Mapping
from typing import Any

from pincite.files import SCRATCH_PREFIX, delete, write_json
from pincite.warehouse import snapshots
from pincite.warehouse.blobs import stored_blobs
from pincite.warehouse.cache import StageCache
from pincite.warehouse.folder import CorpusFolder

_DAY = 24 * 60 * 60


def delete_old_snapshots(folder: CorpusFolder, candidate: snapshots.Snapshot) -> None:
    """Everything but the candidate, the current snapshot and those that a reader has open."""
    current = snapshots.current(folder)
    for snapshot in map(snapshots.Snapshot, folder.snapshots.glob("[!.]*/")):
        if snapshot not in (current, candidate):
            snapshots.delete_unless_open(snapshot)


def delete_scratch(folder: CorpusFolder) -> None:
    """What a killed build left half written."""
    for parent in (folder.blobs, folder.cache, folder.snapshots, folder.state, *folder.snapshots.glob("[!.]*/")):
        for path in [*parent.glob(f"{SCRATCH_PREFIX}*"), *parent.glob(f"[!.]*/{SCRATCH_PREFIX}*")]:
            delete(path)


def delete_unused(
    folder: CorpusFolder, caches: Mapping[str, StageCache[Any]], in_use: Collection[str], days: float
) -> None:
    """Delete the blobs and cached results that no build has used for `days`."""
    ledger = folder.state / "unused.json"
    known = json.loads(ledger.read_bytes()) if ledger.exists() else {}
    now = time.time()
    blobs = stored_blobs(folder)
    stored = [*blobs, *(key for cache in caches.values() for key in cache.receipts)]
    unused_since = {name: known.get(name, now) for name in stored if name not in in_use}
    expired = {name for name, since in unused_since.items() if now - since >= days * _DAY}

    for document_id in expired.intersection(blobs):
        folder.blob(document_id).unlink()
    for cache in caches.values():
        cache.tidy(expired.intersection(cache.receipts))
    for other_version in set(folder.cache.glob("*/")) - {cache.folder for cache in caches.values()}:
        if now - other_version.stat().st_mtime >= days * _DAY:
            delete(other_version)
    write_json(ledger, {name: since for name, since in unused_since.items() if name not in expired})
