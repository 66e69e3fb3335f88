"""Listing the files and papers that the sources name. Nothing here uses the network."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from pincite.errors import PinciteError
from pincite.schemas.downloads import Lock
from pincite.schemas.formats import FORMATS, RECORDS
from pincite.schemas.settings import Settings, Source
from pincite.sources.libraries.reader import is_library, watched_paths
from pincite.sources.listing import Listing, SourceFile, Wanted
from pincite.sources.lists import list_identifiers, list_library, list_lock
from pincite.sources.names import excluded_origins, identifier_of, is_excluded, source_name
from pincite.warehouse.folder import SETTINGS_FILE, CorpusFolder
from pincite.warehouse.ledgers import load_ledger


def scan(folder: CorpusFolder, settings: Settings) -> Listing:
    excluded, whole = excluded_origins(folder, settings), Listing()
    skipped: Counter[str] = Counter()
    for source in settings.sources:
        name = source_name(folder, source)
        try:
            listing = list_source(folder, source)
        except PinciteError as error:
            raise PinciteError(
                f"{error}\nNothing was changed. If it is on a drive, connect the drive. "
                f"To drop its papers, run: pincite remove {shlex.quote(name)}"
            ) from None
        # A source that is named within an excluded folder is wanted all the same.
        here = {origin for origin in excluded if not is_excluded(name, {origin})}
        whole.files += [item for item in listing.files if not is_excluded(item.origin, here)]
        whole.wanted += [item for item in listing.wanted if not is_excluded(item.origin, here)]
        whole.faults += [item for item in listing.faults if not is_excluded(item.origin, here)]
        skipped.update(listing.skipped)
    whole.skipped = dict(skipped)
    return whole


def list_source(folder: CorpusFolder, source: Source) -> Listing:
    name, tags = source_name(folder, source), source.tags
    if source.id:
        identifier, sha256 = str(identifier_of(source)), source.sha256 and source.sha256.lower()
        return Listing(wanted=[Wanted(source=name, origin=name, tags=tags, identifier=identifier, sha256=sha256)])
    if source.query:
        brought = load_ledger(folder.lock_file, Lock).queries.get(name, [])
        return Listing(wanted=[Wanted(source=name, origin=found, tags=tags, identifier=found) for found in brought])
    root = Path(name)
    if not root.exists():
        raise PinciteError(f"The source {root} does not exist.")
    if is_library(root):
        return list_library(root, tags, folder.resolve(source.attachments) if source.attachments else None)
    if root.suffix.lower() == ".lock":
        return list_lock(root, tags)
    if root.suffix.lower() == ".txt" and root.is_file() and (listing := list_identifiers(root, tags)):
        return listing
    readable, others = _files(folder, root)
    return Listing(
        files=[
            SourceFile(source=name, origin=str(path), tags=tags, format=FORMATS[path.suffix.lower()])
            for path in readable
        ],
        skipped=Counter(path.suffix.lower() or "(none)" for path in others),
    )


def file_stamps(folder: CorpusFolder, settings: Settings) -> Iterator[tuple[str, int, int]]:
    """What changes when a local source does."""
    for root in (folder.resolve(source.path) for source in settings.sources if source.path):
        for path in watched_paths(root) if is_library(root) else _files(folder, root)[0]:
            if path.exists():
                stat = path.stat()
                yield str(path), stat.st_size, stat.st_mtime_ns


def _files(folder: CorpusFolder, root: Path) -> tuple[list[Path], list[Path]]:
    """The files that pincite reads, and those that it does not."""
    endings = ", ".join(FORMATS)
    if not root.is_dir():
        if root.suffix.lower() not in FORMATS:
            raise PinciteError(f"pincite does not read files such as {root}. It reads libraries, and: {endings}.")
        return [root], []
    readable: list[Path] = []
    others: list[Path] = []
    for path in sorted(_walk(folder, root)):
        # JSON Lines files hold all sorts of data, so one counts only when it is named itself.
        (others if FORMATS.get(path.suffix.lower(), RECORDS) == RECORDS else readable).append(path)
    if not readable:
        raise PinciteError(
            f"The source {root} holds no papers. Name a library or JSON Lines file itself; endings read: {endings}."
        )
    return readable, others


def _walk(folder: CorpusFolder, root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> NoReturn:
        raise PinciteError(f"Cannot read the folder {error.filename}: {error.strerror}.")

    visited = set(folder.built)
    for name, subfolders, files in os.walk(root, onerror=refuse, followlinks=True):
        parent = Path(name)
        is_corpus = SETTINGS_FILE in files
        if parent.resolve() in visited or (is_corpus and parent != root):
            subfolders.clear()
            continue
        visited.add(parent.resolve())
        subfolders[:] = sorted(filter(_is_shown, subfolders))
        yield from (parent / file for file in files if _is_shown(file) and file != SETTINGS_FILE)


def _is_shown(name: str) -> bool:
    return not name.startswith((".", "~$", "__MACOSX"))  # the last two are Word's and macOS's own
