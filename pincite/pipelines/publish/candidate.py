"""The candidate: a whole snapshot that nothing points at yet."""

from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from typing import get_args

from pincite import __version__
from pincite.errors import PinciteError
from pincite.files import write_text
from pincite.pipelines.citations.stage import finished_reference_jobs, resolved_file
from pincite.pipelines.context import Build, Tally
from pincite.pipelines.intake import load_listing
from pincite.pipelines.plan import make_plan
from pincite.pipelines.publish.database import write_database
from pincite.schemas.manifest import EncoderRecord, Manifest
from pincite.schemas.tables import TABLES, Status
from pincite.warehouse.snapshots import Snapshot, sealed_checksums, write_part

_LIBRARIES = ("bm25s", "duckdb", "lancedb", "onnxruntime", "pymupdf")


def assemble_candidate(build: Build) -> Tally:
    plan = make_plan(build)
    snapshot = plan.snapshot
    if not (snapshot.keywords.exists() and snapshot.vectors.exists()):
        raise PinciteError("The indexes are out of date. Materialise `keyword_index` and `vector_index` first.")
    if finished_reference_jobs(build) and not resolved_file(build).exists():
        raise PinciteError("The citation graph is out of date. Materialise `citations` first.")
    written = write_part(snapshot.tables, snapshot.path.name, partial(write_database, build, plan))
    write_manifest(snapshot, build.encoder[1], load_listing(build).skipped)
    _ = build.reranker  # fetched now, so that no search needs the network
    failed = snapshot.manifest().counts["failed"]
    return Tally.of_one_part(len(plan.catalog.documents) - failed, written)._replace(failed=failed)


def write_manifest(snapshot: Snapshot, encoder: EncoderRecord, skipped: dict[str, int]) -> None:
    checksums = {
        f"{part.name}/{name}": checksum
        for part in (snapshot.tables, snapshot.keywords, snapshot.vectors)
        for name, checksum in sealed_checksums(part).items()
    }
    if not snapshot.manifest_file.exists() or snapshot.manifest().checksums != checksums:
        snapshot.verdict_file.unlink(missing_ok=True)
        manifest = Manifest(
            snapshot=snapshot.path.name,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            versions={"pincite": __version__, **{library: version(library) for library in _LIBRARIES}},
            encoder=encoder,
            counts=_counts(snapshot),
            skipped=skipped,
            checksums=checksums,
        )
        write_text(snapshot.manifest_file, manifest.model_dump_json(indent=1))


def _counts(snapshot: Snapshot) -> dict[str, int]:
    sets = {
        **{table: table for table in TABLES},
        **{status: f"documents WHERE status = '{status}'" for status in get_args(Status)},
        "unread_pages": "pages WHERE method = 'unread'",
        "retracted": "papers WHERE retracted",
        "flagged": "spans WHERE flagged",
        "vectors": "chunks WHERE embedded",
    }
    with snapshot.connect() as db:
        return {name: db.sql(f"SELECT count(*) FROM {rows}").fetchall()[0][0] for name, rows in sets.items()}
