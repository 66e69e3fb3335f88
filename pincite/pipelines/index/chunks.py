"""The chunk stage."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from pincite.pipelines.catalog import CATALOGUED, take_catalog
from pincite.pipelines.context import Build, Stage, Tally, until_work_is_done
from pincite.pipelines.index.chunker import chunk_document
from pincite.pipelines.parse.stage import PARSE, TEXTS
from pincite.pipelines.runner import run_stage
from pincite.pipelines.workers import Task
from pincite.schemas.records import Chunked
from pincite.text import tokens

CHUNK = Stage("chunk", 1, Chunked, "Chunking")


class ChunkJob(NamedTuple):
    key: str
    reading: str
    earlier_versions: list[str]


@until_work_is_done(*CATALOGUED)
def chunk_jobs(build: Build) -> dict[str, ChunkJob]:
    """By document id. Keys follow the parsed content, so a re-saved file with the same text is reused."""
    _, encoder = build.encoder
    receipts = build.cache(PARSE).receipts
    settings = tokens.VERSION, encoder.revision, encoder.document_prefix, _window(build)
    catalog, jobs = take_catalog(build), {}
    for paper in catalog.papers:
        earlier: list[str] = []
        for document_id, role in paper.roles.items():
            reading = catalog.readings[document_id]
            versions = earlier.copy() if role == "version" else []
            key = CHUNK.key(settings, [receipts[key].digest for key in (reading, *versions)])
            jobs[document_id] = ChunkJob(key, reading, versions)
            earlier.append(reading)
    return jobs


def chunk_documents(build: Build) -> Tally:
    jobs = {job.key: job for job in chunk_jobs(build).values()}
    readings = build.cache(PARSE)
    model, encoder = build.encoder

    def tasks(keys: list[str]) -> Iterator[Task[Chunked]]:
        by_reading = {jobs[key].reading: jobs[key] for key in keys}
        for reading, parsed in readings.results(by_reading, *TEXTS):
            job = by_reading[reading]
            versions = readings.results(job.earlier_versions, "spans.text")
            earlier = [span["text"] for _, version in versions for span in version["spans"]]
            call = partial(chunk_document, parsed["spans"], earlier, model, encoder.document_prefix, _window(build))
            yield Task(job.key, call)

    return run_stage(build, CHUNK, dict.fromkeys(jobs, 1.0), tasks)


def _window(build: Build) -> int:
    return min(build.encoder[1].window, build.settings.encoder.chunk_tokens)
