"""The download stage. pincite.lock records what was got, and a later build accepts no other bytes for it."""

import time
import uuid
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from pincite.files import SCRATCH_PREFIX
from pincite.net.http import Client
from pincite.pipelines.context import Build, Tally, inventory
from pincite.pipelines.intake import load_listing, store_blobs
from pincite.pipelines.online.lookups import identify_entries
from pincite.pipelines.online.queries import run_standing_queries
from pincite.pipelines.parse.extras import read_pixels
from pincite.pipelines.parse.stage import needs_its_file, parse_documents
from pincite.pipelines.progress import Meter
from pincite.pipelines.workers import Task, run_in_threads
from pincite.schemas.downloads import Lock, LockedFile, Miss, Misses
from pincite.schemas.works import Work
from pincite.sources.listing import Wanted
from pincite.sources.pasted import parse_identifier
from pincite.sources.services.describing import describe
from pincite.sources.services.fetching import Fetched, fetch, fetch_again
from pincite.sources.services.records import merged
from pincite.warehouse.blobs import has_blob
from pincite.warehouse.ledgers import load_ledger, save_ledger

_THREADS = 6  # each host still gets one connection
_SAVE_EVERY_SECONDS = 2
_BYTES_BETWEEN_DISCARDS = 500e6
_LONGEST_GAP_HOURS = 30 * 24


def download_papers(build: Build) -> Tally:
    folder, client = build.folder, build.client("named")
    lock, misses = load_ledger(folder.lock_file, Lock), load_ledger(folder.misses_file, Misses)
    works = run_standing_queries(build, client, lock)
    wanted = {item.origin: item for item in identify_entries(build, load_listing(build).wanted)}
    if not (wanted or lock.files or misses.by_identifier):
        return Tally()
    misses.by_identifier = {name: miss for name, miss in misses.by_identifier.items() if name in wanted}
    pending = [item for item in wanted.values() if _is_due(build, item, lock, misses)]
    arxiv_ids = [
        parse_identifier(item.origin) for item in pending if item.origin not in works and item.origin not in lock.files
    ]
    works |= {
        str(one): work
        for one, work in describe(client, (one for one in arxiv_ids if one and one.scheme == "arxiv")).items()
    }

    def save() -> None:
        save_ledger(folder.lock_file, Lock(files=dict(sorted(lock.files.items())), queries=lock.queries))
        save_ledger(folder.misses_file, misses)

    tasks = (
        Task(
            item.origin,
            partial(_get, build, client, item, item.locked or lock.files.get(item.origin), works.get(item.origin)),
        )
        for item in _interleaved(pending)
    )
    gap = next_round = build.settings.build.publish_every
    next_save = undiscarded = 0.0
    with Meter("Downloading", len(pending)) as meter, closing(run_in_threads(tasks, _THREADS)) as ticks:
        try:
            for finished in ticks:
                for name, result in finished.items():
                    assert isinstance(result, Fetched), "a service's faults come back as reasons"
                    _record(build, wanted[name], result, lock, misses)
                    undiscarded += result.file.size if result.file else 0
                meter.advance(len(finished))
                if finished and meter.elapsed >= next_save:
                    save()
                    next_save = meter.elapsed + _SAVE_EVERY_SECONDS * (1 + len(lock.files) / 1000)
                is_full = build.settings.network.discard_downloads and undiscarded > _BYTES_BETWEEN_DISCARDS
                if is_full or (finished and meter.elapsed >= next_round and (meter.remaining or 0) > gap):
                    save()
                    _catch_up(build)
                    undiscarded, next_round, gap = 0, meter.elapsed + gap, gap * 2
        finally:  # on Ctrl-C too
            save()
    failed, new = len(misses.by_identifier), sum(item.origin not in misses.by_identifier for item in pending)
    return Tally(new, len(wanted) - new - failed, failed)


def tidy_downloads(build: Build) -> None:
    """After publishing: the lock names only what the corpus holds."""
    if build.folder.lock_file.exists():
        lock, wanted = (
            load_ledger(build.folder.lock_file, Lock),
            {item.origin: item for item in load_listing(build).wanted},
        )
        lock.files = {
            name: file.model_copy(update={"tags": sorted(set(wanted[name].tags)), "citekey": wanted[name].citekey})
            for name, file in lock.files.items()
            if name in wanted
        }
        save_ledger(build.folder.lock_file, lock)
    _discard(build)


def _is_due(build: Build, item: Wanted, lock: Lock, misses: Misses) -> bool:
    if miss := misses.by_identifier.get(item.origin):
        return build.retry_failed or build.accept_changes or miss.retry_at <= time.time()
    file = lock.files.get(item.origin)
    if not file or (item.locked.sha256 if item.locked else item.sha256) not in (None, file.sha256):
        return True
    is_discarded = build.settings.network.discard_downloads and not needs_its_file(build, file.sha256, file.format)
    return not (has_blob(build.folder, file.sha256, file.size) or is_discarded)


def _interleaved(items: list[Wanted]) -> Iterator[Wanted]:
    """So that the threads do not all queue for one slow host."""
    by_scheme: dict[str, list[Wanted]] = {}
    for item in items:
        by_scheme.setdefault(item.origin.partition(":")[0], []).append(item)
    return filter(None, chain.from_iterable(zip_longest(*by_scheme.values())))


def _get(build: Build, client: Client, item: Wanted, locked: LockedFile | None, work: Work | None) -> Fetched:
    if not (identifier := parse_identifier(item.identifier or "")):
        return Fetched(Work(), None, "it is not an identifier; fix the lock file that lists it", settled=True)
    target, max_bytes = (
        build.folder.blobs / f"{SCRATCH_PREFIX}{uuid.uuid4().hex}",
        int(build.settings.limits.file_mb * 1e6),
    )
    sha256 = item.sha256 or (locked.sha256 if locked and not build.accept_changes else None)
    result = None
    if locked and sha256 and identifier.scheme != "url":
        result = fetch_again(client, locked.url, target, max_bytes=max_bytes, sha256=sha256)
    if not (result and result.file):
        other = fetch(client, identifier, target, max_bytes=max_bytes, sha256=sha256, work=work)
        result = result if result and result.changed and not other.file else other
    if result.file:
        _store(target, build.folder.blob(result.file.sha256))
    elif result.changed and not item.sha256:
        result = result._replace(reason=f"{result.reason}; to take the new bytes, run: pincite build --accept-changes")
    return result._replace(work=merged([locked.work, result.work]) if locked else result.work)


def _store(downloaded: Path, blob: Path) -> None:
    blob.parent.mkdir(exist_ok=True)
    downloaded.replace(blob)


def _record(build: Build, item: Wanted, result: Fetched, lock: Lock, misses: Misses) -> None:
    before = misses.by_identifier.pop(item.origin, Miss(reason=""))
    work = merged([result.work, before.work]).model_copy(update={"cited_dois": []})
    if file := result.file:
        known = item.locked or lock.files.get(item.origin)
        fields = file._asdict() | {"retrieved": file.retrieved.isoformat(timespec="seconds"), "work": work}
        lock.files[item.origin] = known if known and known.sha256 == file.sha256 else LockedFile(**fields)
    else:
        hours = min(build.settings.network.recheck_hours * 2 ** min(before.tries, 20), _LONGEST_GAP_HOURS)
        is_settled = result.settled and not result.changed
        misses.by_identifier[item.origin] = Miss(
            reason=str(result.reason),
            work=work,
            tries=before.tries + is_settled,
            retry_at=time.time() + hours * 3600 if is_settled else 0,
        )


def _catch_up(build: Build) -> None:
    """Downloads can take hours, so what is there already is read and published meanwhile."""
    interim = replace(build, interim=True, retry_failed=False)
    store_blobs(interim)
    parse_documents(interim)
    if build.settings.network.discard_downloads:
        read_pixels(interim)
        _discard(interim)
    if build.publish_so_far:
        build.publish_so_far(interim)
    build.derived.clear()


def _discard(build: Build) -> None:
    if build.settings.network.discard_downloads:
        local = {entry.document_id for entry in inventory(build) if not entry.url}
        for entry in inventory(build):
            if entry.document_id not in local and not needs_its_file(build, entry.document_id, entry.format):
                build.folder.blob(entry.document_id).unlink(missing_ok=True)
