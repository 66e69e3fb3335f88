"""The inventory: which document each source file holds. Taking it stores the blobs."""

import json
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pincite.digest import digest, file_digest
from pincite.errors import PinciteError
from pincite.files import write_json
from pincite.schemas.downloads import Lock, Miss, Misses
from pincite.schemas.formats import NO_FILE, RECORD, RECORDS
from pincite.schemas.inputs import PaperRecord
from pincite.schemas.settings import Settings
from pincite.sources.jsonl import read_jsonl
from pincite.sources.listing import Item, Listing, SourceFile, Wanted
from pincite.sources.names import excluded_origins, is_excluded, source_name
from pincite.warehouse import blobs
from pincite.warehouse.folder import CorpusFolder
from pincite.warehouse.ledgers import load_ledger

_LINE = "entry"  # the format of a line in a list that could not be read


class Entry(NamedTuple):
    source: str
    origin: str
    format: str
    tags: list[str]
    document_id: str
    size: int = 0
    stamp: str = ""  # changes whenever the file does, so that unchanged files are not read again
    citekey: str | None = None
    problem: str | None = None
    group: str | None = None
    stated: dict[str, Any] | None = None  # a Work, from the user's library
    # For a paper that is not a local file:
    fetched: dict[str, Any] | None = None  # a Work, from the services
    url: str | None = None
    licence: str | None = None
    retrieved: str | None = None


def load_inventory(folder: CorpusFolder) -> list[Entry]:
    path = folder.state / "inventory.json"
    return [Entry(**entry) for entry in json.loads(path.read_bytes())] if path.exists() else []


def save_inventory(folder: CorpusFolder, entries: Iterable[Entry]) -> None:
    write_json(folder.state / "inventory.json", [entry._asdict() for entry in entries])


def forget(folder: CorpusFolder, is_gone: Callable[[Entry], bool]) -> int:
    """Drop entries, so that their absence from the next scan is not taken for an accident."""
    entries = load_inventory(folder)
    kept = [entry for entry in entries if not is_gone(entry)]
    save_inventory(folder, kept)
    return len(entries) - len(kept)


def take_inventory(
    folder: CorpusFolder, settings: Settings, listing: Listing, files: Iterable[SourceFile]
) -> list[Entry]:
    """`files` are the listing's own, passed apart so that the caller can count them as they go."""
    excluded = excluded_origins(folder, settings)
    before = [entry for entry in load_inventory(folder) if not is_excluded(entry.origin, excluded)]
    known = {entry.origin: entry for entry in before if not entry.problem}
    entries: list[Entry] = []
    for file in files:
        if file.format == RECORDS:
            entries += (entry for entry in _records(folder, file) if not is_excluded(entry.origin, excluded))
        else:
            entries.append(_described(_file(folder, file, known.get(file.origin), settings.limits.file_mb), file))
    lock, misses = load_ledger(folder.lock_file, Lock), load_ledger(folder.misses_file, Misses)
    entries += (_described(_download(wanted, lock, misses), wanted) for wanted in listing.wanted)
    entries += (
        Entry(fault.source, fault.origin, _LINE, [], digest(fault.origin), problem=fault.problem)
        for fault in listing.faults
    )
    _refuse_losses({source_name(folder, source) for source in settings.sources}, before, entries)
    save_inventory(folder, entries)
    return entries


def file_stamp(path: str | Path) -> str:
    try:
        stat = Path(path).stat()
    except OSError:
        return ""
    return f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"


def _described(entry: Entry, item: Item) -> Entry:
    stated = item.stated.model_dump(exclude_defaults=True) if item.stated else None
    return entry._replace(source=item.source, tags=item.tags, citekey=item.citekey, group=item.group, stated=stated)


def _download(wanted: Wanted, lock: Lock, misses: Misses) -> Entry:
    entry, file = Entry(wanted.source, wanted.origin, NO_FILE, [], digest(wanted.origin)), lock.files.get(wanted.origin)
    if file and wanted.origin not in misses.by_identifier:
        return entry._replace(
            format=file.format,
            document_id=file.sha256,
            size=file.size,
            fetched=file.work.model_dump(exclude_defaults=True, exclude={"cited_dois"}),
            url=file.url,
            licence=file.licence,
            retrieved=file.retrieved,
        )
    cause = (
        "not downloaded yet" if wanted.identifier else "its entry has no identifier; attach the file, or add its DOI"
    )
    miss = misses.by_identifier.get(wanted.origin) or Miss(reason=cause)
    absent = f"{wanted.absent[0]} was not found, and " if wanted.absent else ""
    return entry._replace(
        problem=absent + miss.reason, fetched=miss.work.model_dump(exclude_defaults=True, exclude={"cited_dois"})
    )


def _file(folder: CorpusFolder, file: SourceFile, known: Entry | None, max_mb: float) -> Entry:
    path = Path(file.origin)
    if known and not blobs.has_blob(folder, known.document_id, known.size):
        known = None
    try:
        stat = path.stat()
        if not path.is_file():
            return _refused(file, file.origin, "it is not an ordinary file")
        if stat.st_size > max_mb * 1e6:
            problem = f"it is {stat.st_size / 1e6:,.1f} MB, over the limit of {max_mb:g} MB; raise limits.file_mb"
            return _refused(file, file.origin, problem)
        stamp = file_stamp(path)
        if known and known.stamp == stamp:
            return known
        document_id = file_digest(path)
    except OSError as error:
        # A file that cannot be read today, as in a cloud folder that is offline, has not been removed.
        return known or _refused(file, file.origin, f"it cannot be read: {error.strerror}")
    try:
        if not blobs.has_blob(folder, document_id, stat.st_size):
            blobs.store_file(folder, path, document_id)
    except blobs.ChangedWhileReadError:
        return known or _refused(file, file.origin, "it was still being written; build again")
    return Entry(file.source, file.origin, file.format, file.tags, document_id, stat.st_size, stamp)


def _records(folder: CorpusFolder, file: SourceFile) -> Iterator[Entry]:
    first_lines: dict[str, int] = {}
    problems, stamp = [], file_stamp(file.origin)
    for number, record in read_jsonl(Path(file.origin), PaperRecord):
        if not isinstance(record, str) and first_lines.setdefault(record.id, number) != number:
            record = f"its _id is also on line {first_lines[record.id]}; give each record its own"
        if isinstance(record, str):
            problems.append(f"line {number}: {record}")
            yield _refused(file, f"{file.origin}:{number}", problems[-1])
            continue
        content = record.model_dump_json(exclude={"tags"}).encode()
        document_id = blobs.store_bytes(folder, content)
        origin, tags = f"{file.origin}#{record.id}", file.tags + record.tags
        yield Entry(file.source, origin, RECORD, tags, document_id, len(content), stamp, record.id)
    if not first_lines:
        raise PinciteError(
            f"The source {file.origin} holds no records of {{_id, title, text}} "
            f"({next(iter(problems), 'it is empty')}).\n"
            f"Nothing was changed. Fix it, or run: pincite remove {shlex.quote(file.origin)}"
        )


def _refused(file: SourceFile, origin: str, problem: str) -> Entry:
    """Its bytes were not read, so its origin stands in for their hash."""
    return Entry(file.source, origin, file.format, file.tags, digest(origin), problem=problem)


def _refuse_losses(sources: set[str], before: list[Entry], after: list[Entry]) -> None:
    """Most of a source vanishing is more often a drive or a sync gone wrong than a decision."""
    present = {name for entry in after if not entry.problem for name in (entry.origin, entry.document_id)}
    present |= {entry.origin for entry in after}
    had: dict[str, list[Entry]] = defaultdict(list)
    has: dict[str, list[Entry]] = defaultdict(list)
    for entries, by_source in ((before, had), (after, has)):
        for entry in entries:
            if not entry.problem:
                by_source[entry.source].append(entry)
    for source in sorted(sources):
        lost = [entry for entry in had[source] if entry.origin not in present and entry.document_id not in present]
        if len(has[source]) < len(had[source]) / 2 < len(lost):
            raise PinciteError(
                f"The source {source} has lost {len(lost)} of its {len(had[source])} documents, such as "
                f"{lost[0].origin}.\nNothing was changed. If it is on a drive, connect the drive. "
                "If you deleted them yourself, run: pincite remove --missing"
            )
