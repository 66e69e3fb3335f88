"""Removals and holds, which take effect even when the new snapshot is not published."""

from pincite.digest import digest
from pincite.pipelines.catalog import take_catalog
from pincite.pipelines.context import Build
from pincite.pipelines.publish.checks import failed_checks, run_checks
from pincite.pipelines.publish.subset import write_subset
from pincite.query.sql import fetch
from pincite.schemas.tables import DocumentRow
from pincite.warehouse import snapshots
from pincite.warehouse.snapshots import Snapshot


def withdrawn_documents(build: Build, snapshot: Snapshot) -> list[DocumentRow]:
    """Those of the snapshot that have since left the sources or been held. A file that changed has done neither."""
    present = take_catalog(build).documents
    open_origins = {origin for row in present.values() if row["status"] != "held" for origin in _names(row)}

    def is_withdrawn(row: DocumentRow) -> bool:
        if now := present.get(row["document_id"]):
            return now["status"] == "held" and row["status"] != "held"
        return open_origins.isdisjoint(_names(row))

    return list(filter(is_withdrawn, _documents(snapshot)))


def republish_without_withdrawn(build: Build, current: Snapshot) -> int:
    """Returns how many documents that took out."""
    withdrawn = {row["document_id"] for row in withdrawn_documents(build, current)}
    if not withdrawn:
        return 0
    kept = {row["document_id"]: row for row in _documents(current) if row["document_id"] not in withdrawn}
    held = {name: row for name, row in take_catalog(build).documents.items() if row["status"] == "held"}
    reduced = Snapshot(build.folder.snapshots / digest(current.path.name, sorted(withdrawn))[:16])
    write_subset(current, reduced, list((kept | held).values()))
    run_checks(build, reduced)
    if set(failed_checks(reduced)) - set(failed_checks(current)):
        return 0
    if current.complete_file.exists():
        reduced.complete_file.touch()
    snapshots.make_current(build.folder, reduced)
    return len(withdrawn)


def _names(row: DocumentRow) -> list[str]:
    return [row["identifier"] or row["origin"], row["origin"], *row["copies"]]


def _documents(snapshot: Snapshot) -> list[DocumentRow]:
    with snapshot.connect() as db:
        return fetch(db, "FROM documents")
