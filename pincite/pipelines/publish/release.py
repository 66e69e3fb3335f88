"""Making a checked candidate the current snapshot, and cleaning up after it."""

from dataclasses import replace
from typing import Any, NoReturn

from pincite.errors import PinciteError
from pincite.pipelines.citations.stage import REFERENCES, read_references, reference_jobs, resolve_references
from pincite.pipelines.claims.stage import CLAIMS, SECTION_CLAIMS, claim_jobs, find_claims
from pincite.pipelines.context import Build, Stage, Tally, inventory
from pincite.pipelines.index.chunks import CHUNK, chunk_documents
from pincite.pipelines.index.embeddings import EMBED
from pincite.pipelines.index.indexes import index_keywords, index_vectors
from pincite.pipelines.online.downloads import tidy_downloads
from pincite.pipelines.parse.stage import OCR, PARSE, TRANSCRIBE, parse_key, read_again, wanted_extras
from pincite.pipelines.plan import Plan, make_plan
from pincite.pipelines.progress import console
from pincite.pipelines.publish.candidate import assemble_candidate
from pincite.pipelines.publish.changes import record_changes
from pincite.pipelines.publish.checks import check_candidate
from pincite.pipelines.publish.gate import baseline, objection
from pincite.pipelines.publish.withdrawals import republish_without_withdrawn
from pincite.pipelines.screen.stage import SCREEN, SECOND_LOOK, screen_documents, screen_key, second_look_key
from pincite.warehouse import cleanup, snapshots

_STAGES: list[Stage[Any]] = [
    PARSE,
    OCR,
    TRANSCRIBE,
    SCREEN,
    SECOND_LOOK,
    CHUNK,
    EMBED,
    CLAIMS,
    SECTION_CLAIMS,
    REFERENCES,
]


def publish(build: Build) -> Tally:
    plan = make_plan(build)
    # Dagster lets an asset run alone past a failed check upstream, so the verdict is read here.
    if reason := objection(build, plan.snapshot):
        _refuse(build, plan, reason)
    is_new = snapshots.current(build.folder) != plan.snapshot
    if not build.interim:
        plan.snapshot.complete_file.touch()
    snapshots.make_current(build.folder, plan.snapshot)
    cleanup.delete_old_snapshots(build.folder, plan.snapshot)
    if not build.interim:
        days = build.settings.build.keep_unused_days
        caches = {stage.name: build.cache(stage) for stage in _STAGES}
        cleanup.delete_unused(build.folder, caches, _in_use(build, plan), days)
        tidy_downloads(build)
        record_changes(build.folder, plan.catalog)
    failures = plan.snapshot.manifest().counts["failed"]
    return Tally.of_one_part(len(plan.catalog.documents) - failures, is_new)._replace(failed=failures)


def publish_so_far(build: Build) -> None:
    """Publish from the middle of a long stage, unless that would take something away from readers."""
    if baseline(build):  # half a refresh cannot be judged on the user's questions
        return
    interim = replace(build, interim=True, retry_failed=False, publish_anyway=False, publish_so_far=None)
    for stage in (read_again, screen_documents, chunk_documents, read_references, resolve_references, find_claims):
        stage(interim)
    plan = make_plan(interim)
    current = snapshots.current(build.folder)
    counts = current.manifest().counts if current else {"chunks": 1, "vectors": 0}
    if plan.chunks < counts["chunks"] or plan.vectors < counts["vectors"] or plan.snapshot == current:
        return
    for step in (index_keywords, index_vectors, assemble_candidate, check_candidate, publish):
        step(interim)
    console.print(f"Searchable so far: {len(plan.catalog.papers):,} papers, {plan.vectors / plan.chunks:.0%} embedded.")


def _refuse(build: Build, plan: Plan, reason: str) -> NoReturn:
    message = f"The new snapshot was not published, because {reason}"
    if (current := snapshots.current(build.folder)) and (withdrawn := republish_without_withdrawn(build, current)):
        message += f"\nThe last good snapshot was published again, without what was removed or held ({withdrawn})."
    cleanup.delete_old_snapshots(build.folder, plan.snapshot)
    raise PinciteError(message)


def _in_use(build: Build, plan: Plan) -> set[str]:
    entries = inventory(build)
    return {
        *(entry.document_id for entry in entries),
        *(parse_key(build, entry.document_id, entry.format) for entry in entries),
        *(key for extras in wanted_extras(build) for key in (*extras.pages, *extras.figures)),
        *(key for reading in plan.catalog.readings.values() for key in (reading, screen_key(build, reading))),
        *(second_look_key(build, finding.mark) or "" for found in plan.catalog.findings.values() for finding in found),
        *(job.key for jobs in claim_jobs(build) for job in jobs),
        *(job.key for job in reference_jobs(build)),
        *(key for placement in plan.placements for key in (placement.chunk_key, placement.embed_key)),
    }
