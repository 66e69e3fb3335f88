"""The first two stages: listing the sources' files, and storing their bytes."""

import json
from collections.abc import Iterator

from pincite.errors import PinciteError
from pincite.files import write_json
from pincite.pipelines.context import Build, Tally
from pincite.pipelines.progress import Meter
from pincite.sources.inventory import load_inventory, take_inventory
from pincite.sources.scan import Listing, SourceFile, scan
from pincite.warehouse import snapshots


def list_sources(build: Build) -> Tally:
    if not build.settings.sources and not snapshots.current(build.folder):
        raise PinciteError("This corpus has no sources yet. Add one with `pincite add FOLDER`.")
    known = {path for entry in load_inventory(build.folder) for path in (entry.origin, entry.source)}
    listing = scan(build.folder, build.settings)
    write_json(build.folder.state / "listing.json", listing)
    reused = sum(file.path in known for file in listing.files)
    return Tally(len(listing.files) - reused, reused)


def load_listing(build: Build) -> Listing:
    path = build.folder.state / "listing.json"
    if not path.exists():
        raise PinciteError("The sources have not been listed yet. Materialise `sources` first.")
    files, skipped = json.loads(path.read_bytes())
    return Listing([SourceFile(*file) for file in files], skipped)


def store_blobs(build: Build) -> Tally:
    known = {entry.document_id for entry in load_inventory(build.folder)}
    files = load_listing(build).files
    with Meter("Copying", len(files)) as meter:

        def counted() -> Iterator[SourceFile]:
            for file in files:
                yield file
                meter.advance(1)

        entries = take_inventory(build.folder, build.settings, counted())
    build.derived.clear()
    stored = {entry.document_id for entry in entries if not entry.problem}
    return Tally(len(stored - known), len(stored & known), sum(bool(entry.problem) for entry in entries))
