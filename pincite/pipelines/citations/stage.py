"""The stages that read each paper's references, and resolve them against the papers of the corpus."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypedDict

import pyarrow as pa
import pyarrow.parquet as pq

from pincite.digest import digest
from pincite.files import committing
from pincite.pipelines.catalog import CATALOGUED, take_catalog
from pincite.pipelines.citations.reader import read_citations
from pincite.pipelines.citations.resolver import Resolver, work_key
from pincite.pipelines.context import Build, Stage, Tally, until_work_is_done
from pincite.pipelines.parse.stage import PARSE, TEXTS
from pincite.pipelines.runner import run_stage
from pincite.pipelines.workers import Task
from pincite.schemas.columns import arrow_schema
from pincite.schemas.records import Cited
from pincite.schemas.tables import MatchedBy

REFERENCES = Stage("references", 1, Cited, "Reading references")

_RESOLVER_VERSION = 1
_BATCH_ROWS = 20_000


class ReferenceJob(NamedTuple):
    paper_id: str
    key: str
    citing_document: str
    listing_document: str


class Resolved(TypedDict):
    paper_id: str
    entry: int
    cited_paper_id: str | None
    matched_by: MatchedBy | None
    work_key: str | None


@until_work_is_done(*CATALOGUED)
def reference_jobs(build: Build) -> list[ReferenceJob]:
    """A publisher's XML states the list best, and the main document has the pages on which it is cited."""
    catalog, parsed = take_catalog(build), build.cache(PARSE)
    listed = {
        key for key, result in parsed.results(catalog.readings.values(), "has_references") if result["has_references"]
    }
    jobs = []
    for paper in catalog.papers:
        versions = [name for name, role in paper.roles.items() if role != "supplement"] or list(paper.roles)
        if listings := [name for name in versions if catalog.readings[name] in listed]:
            listing = min(listings, key=lambda name: catalog.documents[name]["format"] != "jats")
            key = REFERENCES.key([parsed.receipts[catalog.readings[name]].digest for name in (versions[0], listing)])
            jobs.append(ReferenceJob(paper.row["paper_id"], key, versions[0], listing))
    return jobs


def read_references(build: Build) -> Tally:
    jobs, readings, parsed = (
        {job.key: job for job in reference_jobs(build)},
        take_catalog(build).readings,
        build.cache(PARSE),
    )

    def tasks(keys: list[str]) -> Iterator[Task[Cited]]:
        by_reading = {readings[jobs[key].citing_document]: jobs[key] for key in keys}
        for reading, citing in parsed.results(by_reading, *TEXTS, "references"):
            job, listing = by_reading[reading], citing
            if job.listing_document != job.citing_document:
                ((_, listing),) = parsed.results([readings[job.listing_document]], *TEXTS, "references")
            yield Task(job.key, partial(read_citations, citing["spans"], listing["spans"], listing["references"]))

    return run_stage(build, REFERENCES, dict.fromkeys(jobs, 1.0), tasks)


@until_work_is_done(*CATALOGUED, REFERENCES.name)
def resolved_file(build: Build) -> Path:
    """Any change to the papers resolves every reference again, so a new paper is found by older ones."""
    key = digest(_RESOLVER_VERSION, [paper.row for paper in take_catalog(build).papers], finished_reference_jobs(build))
    return build.folder.state / f"citations-{key}.parquet"


def finished_reference_jobs(build: Build) -> list[ReferenceJob]:
    return [job for job in reference_jobs(build) if build.cache(REFERENCES).succeeded(job.key)]


def resolve_references(build: Build) -> Tally:
    target, jobs = resolved_file(build), finished_reference_jobs(build)
    if is_new := not target.exists():
        for stale in build.folder.state.glob("citations-*.parquet"):
            stale.unlink()
        schema, rows = arrow_schema(Resolved), []
        with committing(target) as scratch, pq.ParquetWriter(scratch, schema) as writer:
            for row in _resolved(build, jobs) if jobs else ():
                rows.append(row)
                if len(rows) == _BATCH_ROWS:
                    writer.write_table(pa.Table.from_pylist(rows, schema))
                    rows.clear()
            writer.write_table(pa.Table.from_pylist(rows, schema))
    return Tally.of_one_part(len(jobs), is_new)


def _resolved(build: Build, jobs: list[ReferenceJob]) -> Iterator[Resolved]:
    resolver = Resolver([paper.row for paper in take_catalog(build).papers])
    papers = defaultdict(list)
    for job in jobs:
        papers[job.key].append(job.paper_id)
    for key, cited in build.cache(REFERENCES).results(papers, "references", "raw"):
        for entry, (reference, raw) in enumerate(zip(cited["references"], cited["raw"], strict=True)):
            match = resolver.resolve(reference, raw)
            for paper_id in papers[key]:
                # A paper's "how to cite this" note, or its own preprint, is no edge.
                cited_id, matched_by = match if match and match[0] != paper_id else (None, None)
                yield Resolved(
                    paper_id=paper_id,
                    entry=entry,
                    cited_paper_id=cited_id,
                    matched_by=matched_by,
                    work_key=work_key(reference),
                )
