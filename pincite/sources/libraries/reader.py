"""Reading a library of any kind into entries."""

import os
import re
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from pincite.errors import PinciteError
from pincite.schemas.works import Identifier, Work
from pincite.sources.libraries import zotero
from pincite.sources.libraries.attachments import UNDER_BASE, find_attachments
from pincite.sources.libraries.entries import Draft, Library, LibraryEntry, Problem
from pincite.sources.libraries.fields import labelled, plain
from pincite.sources.libraries.identifiers import identifiers_of
from pincite.sources.libraries.zotero_database import DATABASE, LOGS
from pincite.sources.libraries.zotero_profile import base_directory

# Each ending, with the module that reads it. A module is imported, with its parser, only when it is needed.
_READERS = {
    **dict.fromkeys((".bib", ".bibtex"), "bibtex"),
    **dict.fromkeys((".ris", ".nbib", ".txt"), "tagged"),
    ".json": "csl",
    **dict.fromkeys((".csv", ".tsv"), "table"),
}
_TAGGED_RECORD = re.compile(rb"(?im)^(?:\xef\xbb\xbf)?(?:TY {1,2}- \w+|PMID- ?\d+)\s+(?!PMID)\w{2,4} {0,2}- ")
_BYTES_TO_SEARCH = 2048


def is_library(path: Path) -> bool:
    if _zotero_folder(path):
        return True
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() in _READERS and not path.is_dir()
    try:
        with path.open("rb") as file:
            return bool(_TAGGED_RECORD.search(file.read(_BYTES_TO_SEARCH)))
    except OSError:
        return False


def watched_paths(path: Path) -> list[Path]:
    """Some may not exist just now: Zotero removes its log when it closes."""
    folder = _zotero_folder(path)
    return [folder / name for name in (DATABASE, *LOGS, "storage")] if folder else [path]


def read_library(path: Path, attachments_base: Path | None = None) -> Library:
    if not os.path.lexists(path):
        raise PinciteError(f"The library {path} does not exist. Check its path, and connect its drive if it has one.")
    if folder := _zotero_folder(path):
        library = _gather(zotero.read_drafts(folder), folder, attachments_base or base_directory(folder))
    elif reader := _READERS.get(path.suffix.lower()):
        library = _gather(import_module(f"{__package__}.{reader}").read_drafts(path), path.parent, attachments_base)
    else:
        raise PinciteError(f"{path} is not a library. Name Zotero's data folder, or an export: {', '.join(_READERS)}.")
    if library.entries:
        return library
    if library.problems:
        place, message = library.problems[0]
        raise PinciteError(f"No entry in {path} can be read. The first, at {place}: {message}.")
    raise PinciteError(f"{path} holds no references. Check that it is the right library, and that it is whole.")


def _zotero_folder(path: Path) -> Path | None:
    if path.name.lower() == DATABASE:
        return path.parent
    return path if os.path.lexists(path / DATABASE) else None


def _gather(drafts: Iterable[Draft | Problem], folder: Path, base: Path | None) -> Library:
    library = Library([], [])
    for draft in drafts:
        if isinstance(draft, Problem):
            library.problems.append(draft)
            continue
        entry = _entry(draft, folder.absolute(), base and base.absolute())
        garbled = [text for text in (draft.doi, draft.arxiv_id, draft.pmid, draft.pmcid) if re.search("[1-9]", text)]
        if garbled and not (entry.identifier or entry.files):
            library.problems.append((draft.place, f"{garbled[0]!r} is not a valid identifier; correct it"))
        elif entry.work.title or entry.identifier or any(draft.attachments):
            library.entries.append(entry)
        else:
            library.problems.append((draft.place, "it has no title, identifier or file; add one, or remove the entry"))
    unplaced = [entry.place for entry in library.entries for name in entry.absent if name.startswith(UNDER_BASE)]
    if unplaced and not base:
        advice = "set `attachments` for this source to Zotero's Linked Attachment Base Directory"
        library.problems.append((unplaced[0], f"linked files cannot be found ({len(unplaced)} in all); {advice}"))
    return library


def _entry(draft: Draft, folder: Path, base: Path | None) -> LibraryEntry:
    identifiers = identifiers_of(draft)
    year = re.search(r"(?<!\d)(?:1\d|20)\d\d", draft.date)
    work = Work(
        title=plain(draft.title) or None,
        authors=list(filter(None, map(plain, draft.authors))) or None,
        year=int(year[0]) if year else None,
        doi=identifiers.get("doi"),
        arxiv_id=re.sub(r"v\d+$", "", identifiers.get("arxiv", "")) or None,
        pmid=identifiers.get("pmid"),
        tags=list(dict.fromkeys(filter(None, map(plain, draft.tags)))),
        retracted=draft.retracted,
    )
    citekey = draft.citekey or labelled(draft.extra, "Citation Key") or None
    best = next((Identifier(*pair) for pair in identifiers.items()), None)
    return LibraryEntry(draft.place, citekey, work, best, *find_attachments(draft.attachments, folder, base))
