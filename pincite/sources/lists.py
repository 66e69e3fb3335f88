"""The sources that list papers: libraries, text files of identifiers, and lock files."""

from pathlib import Path

from pincite.digest import digest
from pincite.schemas.downloads import Lock
from pincite.schemas.formats import FORMATS
from pincite.sources.libraries.reader import read_library
from pincite.sources.listing import Fault, Item, Listing, SourceFile, Wanted
from pincite.sources.names import identifier_name
from pincite.sources.pasted import read_identifier_list
from pincite.warehouse.ledgers import load_ledger


def list_library(path: Path, tags: list[str], attachments: Path | None) -> Listing:
    library = read_library(path, attachments)
    listing = Listing(faults=[_fault(path, place, problem) for place, problem in library.problems])
    for entry in library.entries:
        # A line number would change whenever an entry is added above it.
        place = f"{path}#{entry.citekey or digest(entry.work.title, entry.work.year, entry.absent)[:8]}"
        item = Item(
            source=str(path),
            origin=identifier_name(entry.identifier) if entry.identifier else place,
            tags=[*tags, *entry.work.tags],
            stated=entry.work.model_copy(update={"tags": []}),
            citekey=entry.citekey,
            group=f"{path}: {entry.place}",
        )
        listing.files += [
            SourceFile(**dict(item) | {"origin": str(file)}, format=FORMATS[file.suffix.lower()])
            for file in entry.files
        ]
        if not entry.files:
            identifier = str(entry.identifier) if entry.identifier else None
            listing.wanted.append(Wanted(**dict(item), identifier=identifier, absent=entry.absent))
    return listing


def list_identifiers(path: Path, tags: list[str]) -> Listing | None:
    """None if the file is prose, and so a paper itself."""
    if not (listed := read_identifier_list(path)):
        return None
    return Listing(
        wanted=[
            Wanted(
                source=str(path),
                origin=identifier_name(identifier),
                tags=tags,
                identifier=str(identifier),
                sha256=sha256,
            )
            for _, identifier, sha256 in listed.entries
        ],
        faults=[_fault(path, f"line {line}", problem) for line, problem in listed.problems],
    )


def list_lock(path: Path, tags: list[str]) -> Listing:
    return Listing(
        wanted=[
            Wanted(
                source=str(path), origin=name, tags=tags + file.tags, citekey=file.citekey, identifier=name, locked=file
            )
            for name, file in load_ledger(path, Lock).files.items()
        ]
    )


def _fault(path: Path, place: str, problem: str) -> Fault:
    return Fault(source=str(path), origin=f"{path}: {place}", problem=problem)
