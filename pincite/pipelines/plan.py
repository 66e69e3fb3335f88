"""The snapshot that the cached work adds up to. Each part of the snapshot is written from this plan."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pincite import __version__
from pincite.digest import digest
from pincite.errors import PinciteError
from pincite.pipelines.catalog import CATALOGUED, NOT_READ_YET, Catalog, take_catalog
from pincite.pipelines.citations.stage import REFERENCES, reference_jobs, resolved_file
from pincite.pipelines.claims.stage import CLAIMS, SECTION_CLAIMS, ClaimJob, ClaimJobs, claim_jobs
from pincite.pipelines.context import Build, Stage, until_work_is_done
from pincite.pipelines.index.chunks import CHUNK, chunk_jobs
from pincite.pipelines.index.embeddings import EMBED, embed_key
from pincite.pipelines.intake import load_listing
from pincite.pipelines.screen.stage import SCREEN
from pincite.schemas.manifest import FORMAT
from pincite.schemas.tables import DocumentRow
from pincite.warehouse.snapshots import Snapshot


class Placement(NamedTuple):
    """Where one document's chunks go in the indexes."""

    document_id: str
    paper_id: str
    chunk_key: str
    embed_key: str
    embedded: bool
    first_chunk: int
    chunks: int


@dataclass(frozen=True)
class Plan:
    catalog: Catalog
    placements: list[Placement]
    claims: ClaimJobs  # those that are finished
    snapshot: Snapshot

    @property
    def chunks(self) -> int:
        return sum(placement.chunks for placement in self.placements)

    @property
    def vectors(self) -> int:
        return sum(placement.chunks for placement in self.placements if placement.embedded)


@until_work_is_done(*CATALOGUED, CHUNK.name, EMBED.name, CLAIMS.name, SECTION_CLAIMS.name, REFERENCES.name)
def make_plan(build: Build) -> Plan:
    catalog = take_catalog(build)
    catalog = replace(catalog, documents={name: row.copy() for name, row in catalog.documents.items()})
    jobs = chunk_jobs(build)
    chunked, embedded = build.cache(CHUNK), build.cache(EMBED)
    unread = any(row["reason"] == NOT_READ_YET for row in catalog.documents.values())
    if (unread and not build.interim) or any(job.key not in chunked.receipts for job in jobs.values()):
        raise PinciteError(
            "Some documents are not read, screened or chunked yet. Materialise the assets before this one."
        )

    counts = dict(chunked.results(filter(chunked.succeeded, (job.key for job in jobs.values())), "count"))
    placements, first_chunk = [], 0
    for document_id, job in jobs.items():
        row = catalog.documents[document_id]
        if job.key not in counts:
            _mark_partial(row, f"not searchable: {chunked.receipts[job.key].reason}")
            continue
        key, count = embed_key(build, job.key), counts[job.key]["count"]
        if key in embedded.receipts and not embedded.succeeded(key):
            _mark_partial(row, f"searchable by keyword only: {embedded.receipts[key].reason}")
        placements.append(
            Placement(document_id, str(row["paper_id"]), job.key, key, embedded.succeeded(key), first_chunk, count)
        )
        first_chunk += count

    documents, sections = claim_jobs(build)
    claims = ClaimJobs(
        _finished(build, catalog, CLAIMS, documents), _finished(build, catalog, SECTION_CLAIMS, sections)
    )
    for listed in reference_jobs(build):
        if (receipt := build.cache(REFERENCES).receipts.get(listed.key)) and receipt.reason:
            _mark_partial(catalog.documents[listed.citing_document], f"references not read: {receipt.reason}")

    # Named by its content, so a build that changes nothing finds its snapshot already there.
    name = digest(
        FORMAT,
        __version__,
        build.encoder[1].model_dump(),
        [paper.row for paper in catalog.papers],
        catalog.documents,
        catalog.readings,
        catalog.findings,
        SCREEN.version,
        placements,
        claims,
        catalog.service_edges,
        resolved_file(build).name,
        load_listing(build).skipped,
    )
    return Plan(catalog, placements, claims, Snapshot(build.folder.snapshots / name[:16]))


def _finished(build: Build, catalog: Catalog, stage: Stage[Any], jobs: list[ClaimJob]) -> list[ClaimJob]:
    cache = build.cache(stage)
    failures = defaultdict(list)
    for job in jobs:
        if (receipt := cache.receipts.get(job.key)) and receipt.reason:
            failures[job.document_id].append(receipt.reason)
    for document_id, reasons in failures.items():
        where = f" from {len(reasons)} of its sections" if stage is SECTION_CLAIMS else ""
        _mark_partial(catalog.documents[document_id], f"no claims{where}: {min(reasons)}")
    return [job for job in jobs if cache.succeeded(job.key)]


def _mark_partial(row: DocumentRow, reason: str) -> None:
    row["status"], row["reason"] = "partial", "; ".join(filter(None, [row["reason"], reason]))
