"""What a build would take up, worked out without changing anything or using the network."""

from collections.abc import Sequence
from typing import TypedDict

from pincite.schemas.downloads import Lock
from pincite.schemas.formats import RECORD
from pincite.schemas.settings import Settings, Source
from pincite.sources.edit import with_sources
from pincite.sources.inventory import file_stamp, load_inventory
from pincite.sources.names import source_name
from pincite.sources.scan import scan
from pincite.warehouse.folder import CorpusFolder
from pincite.warehouse.ledgers import load_ledger


class Preview(TypedDict):
    files: int
    new_or_changed: int
    removed: int
    downloaded: int
    to_download: list[str]
    queries: list[str]
    missing_files: list[str]
    problems: list[str]


def preview(folder: CorpusFolder, new: Sequence[Source]) -> Preview:
    settings = Settings() if new and not folder.settings_file.exists() else folder.settings()
    sources = with_sources(folder, settings.sources, new)
    listing = scan(folder, settings.model_copy(update={"sources": sources}))
    known, locked = load_inventory(folder), load_ledger(folder.lock_file, Lock).files
    stamps = {
        entry.source if entry.format == RECORD else entry.origin: entry.stamp for entry in known if not entry.problem
    }
    files, asked = {file.origin for file in listing.files}, {item.origin for item in listing.wanted if item.identifier}
    return Preview(
        files=len(files),
        new_or_changed=sum(stamps.get(path) != file_stamp(path) for path in files),
        removed=len(stamps.keys() - files - {item.origin for item in listing.wanted}),
        downloaded=len(asked & locked.keys()),
        to_download=sorted(asked - locked.keys()),
        queries=[source_name(folder, source) for source in sources if source.query],
        missing_files=[
            name
            for item in listing.wanted
            for name in item.absent or ([] if item.identifier else [f"{item.group}: no file and no identifier"])
        ],
        problems=[f"{fault.origin}: {fault.problem}" for fault in listing.faults],
    )
