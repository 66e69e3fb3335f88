"""The inventory: which document each source file holds. Taking it stores the blobs."""

import json
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from pincite.digest import digest, file_digest
from pincite.errors import PinciteError
from pincite.files import write_json
from pincite.schemas.formats import RECORD, RECORDS
from pincite.schemas.inputs import PaperRecord
from pincite.schemas.settings import Settings
from pincite.sources.jsonl import read_jsonl
from pincite.sources.scan import SourceFile, excluded_origins, is_excluded
from pincite.warehouse import blobs
from pincite.warehouse.folder import CorpusFolder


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


def take_inventory(folder: CorpusFolder, settings: Settings, files: Iterable[SourceFile]) -> list[Entry]:
    excluded = excluded_origins(folder, settings)
    before = [entry for entry in load_inventory(folder) if not is_excluded(entry.origin, excluded)]
    known = {entry.origin: entry for entry in before if not entry.problem}
    entries: list[Entry] = []
    for file in files:
        if file.format == RECORDS:
            entries += (entry for entry in _records(folder, file) if not is_excluded(entry.origin, excluded))
        else:
            entries.append(_file(folder, file, known.get(file.path), settings.limits.file_mb))
    _refuse_losses({str(folder.resolve(source.path)) for source in settings.sources}, before, entries)
    save_inventory(folder, entries)
    return entries


def _file(folder: CorpusFolder, file: SourceFile, known: Entry | None, max_mb: float) -> Entry:
    path = Path(file.path)
    if known and blobs.has_blob(folder, known.document_id, known.size):
        known = known._replace(source=file.source, tags=file.tags)
    else:
        known = None
    try:
        stat = path.stat()
        if not path.is_file():
            return _refused(file, file.path, "it is not an ordinary file")
        if stat.st_size > max_mb * 1e6:
            problem = f"it is {stat.st_size / 1e6:,.1f} MB, over the limit of {max_mb:g} MB; raise limits.file_mb"
            return _refused(file, file.path, problem)
        stamp = f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"
        if known and known.stamp == stamp:
            return known
        document_id = file_digest(path)
    except OSError as error:
        # A file that cannot be read today, as in a cloud folder that is offline, has not been removed.
        return known or _refused(file, file.path, f"it cannot be read: {error.strerror}")
    try:
        if not blobs.has_blob(folder, document_id, stat.st_size):
            blobs.store_file(folder, path, document_id)
    except blobs.ChangedWhileReadError:
        return known or _refused(file, file.path, "it was still being written; build again")
    return Entry(file.source, file.path, file.format, file.tags, document_id, stat.st_size, stamp)


def _records(folder: CorpusFolder, file: SourceFile) -> Iterator[Entry]:
    first_lines: dict[str, int] = {}
    problems = []
    for number, record in read_jsonl(Path(file.path), PaperRecord):
        if not isinstance(record, str) and first_lines.setdefault(record.id, number) != number:
            record = f"its _id is also on line {first_lines[record.id]}; give each record its own"
        if isinstance(record, str):
            problems.append(f"line {number}: {record}")
            yield _refused(file, f"{file.path}:{number}", problems[-1])
            continue
        content = record.model_dump_json(exclude={"tags"}).encode()
        document_id = blobs.store_bytes(folder, content)
        origin, tags = f"{file.path}#{record.id}", file.tags + record.tags
        yield Entry(file.source, origin, RECORD, tags, document_id, len(content), citekey=record.id)
    if not first_lines:
        raise PinciteError(
            f"The source {file.path} holds no records of {{_id, title, text}} "
            f"({next(iter(problems), 'it is empty')}).\n"
            f"Nothing was changed. Fix it, or run: pincite remove {shlex.quote(file.path)}"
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
