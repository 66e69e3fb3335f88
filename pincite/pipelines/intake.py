"""The stages that list what the sources name, and store the bytes of local files."""

import json
from collections.abc import Iterator

from pincite.errors import PinciteError
from pincite.files import write_json
from pincite.pipelines.context import Build, Tally, until_work_is_done
from pincite.pipelines.progress import Meter
from pincite.schemas.formats import NO_FILE
from pincite.sources.inventory import load_inventory, take_inventory
from pincite.sources.listing import Listing, SourceFile
from pincite.sources.scan import scan
from pincite.warehouse import snapshots


def list_sources(build: Build) -> Tally:
    if not build.settings.sources and not snapshots.current(build.folder):
        raise PinciteError("This corpus has no sources yet. Add one with `pincite add FOLDER`.")
    known = {path for entry in load_inventory(build.folder) for path in (entry.origin, entry.source)}
    listing = scan(build.folder, build.settings)
    # Through Python's own JSON, which can hold a file name that is not valid text.
    write_json(build.folder.state / "listing.json", listing.model_dump(exclude_defaults=True))
    build.derived.clear()
    items = [*listing.files, *listing.wanted]
    reused = sum(item.origin in known for item in items)
    return Tally(len(items) - reused, reused, len(listing.faults))


@until_work_is_done()
def load_listing(build: Build) -> Listing:
    path = build.folder.state / "listing.json"
    if not path.exists():
        raise PinciteError("The sources have not been listed yet. Materialise `sources` first.")
    return Listing.model_validate(json.loads(path.read_bytes()))


def store_blobs(build: Build) -> Tally:
    known = {entry.document_id for entry in load_inventory(build.folder)}
    listing = load_listing(build)
    with Meter("Copying", len(listing.files), quiet=build.interim) as meter:

        def counted() -> Iterator[SourceFile]:
            for file in listing.files:
                yield file
                meter.advance(1)

        entries = take_inventory(build.folder, build.settings, listing, counted())
    build.derived.clear()
    stored = {entry.document_id for entry in entries if not entry.problem}
    failed = sum(bool(entry.problem) for entry in entries if entry.format != NO_FILE)
    return Tally(len(stored - known), len(stored & known), failed)
