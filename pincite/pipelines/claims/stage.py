"""The claims stage: the classifier for each document, or a language model for each section."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from pincite.errors import TransientError
from pincite.models.budget import Budget
from pincite.models.chat import Chat
from pincite.net.egress import may_see
from pincite.pipelines.catalog import CATALOGUED, take_catalog
from pincite.pipelines.claims.classifier import extract_claims
from pincite.pipelines.claims.language_model import Item, extract_from_menu, menus
from pincite.pipelines.context import Build, Stage, Tally, until_work_is_done
from pincite.pipelines.parse.stage import PARSE, TEXTS
from pincite.pipelines.runner import run_stage
from pincite.pipelines.workers import Task
from pincite.schemas.records import Claimed, Extracted
from pincite.warehouse.traces import start_trace

CLAIMS = Stage("claims", 2, Claimed, "Finding claims")
SECTION_CLAIMS = Stage("section-claims", 2, Extracted, "Asking for claims")

_SETBACKS_TO_GIVE_UP = 3


class ClaimJob(NamedTuple):
    key: str
    document_id: str
    first_ordinal: int  # a result's ordinals count from it, so that an edit elsewhere in the paper costs nothing
    extractor: str


class ClaimJobs(NamedTuple):
    documents: list[ClaimJob]  # for the classifier
    sections: list[ClaimJob]  # for the language model


@until_work_is_done(*CATALOGUED)
def claim_jobs(build: Build) -> ClaimJobs:
    """Another version of a paper would only repeat its claims."""
    catalog, endpoint = take_catalog(build), build.settings.claims.chat
    documents, for_model = [], []
    for paper in catalog.papers:
        for document_id in (name for name, role in paper.roles.items() if role != "version"):
            if endpoint.url and may_see(endpoint.url, paper.row["tags"]):
                for_model.append(document_id)
            else:
                key = CLAIMS.key(build.cache(PARSE).receipts[catalog.readings[document_id]].digest)
                documents.append(ClaimJob(key, document_id, 0, "classifier"))
    return ClaimJobs(documents, sorted(job for job, _ in _sections(build, for_model)))


def find_claims(build: Build) -> Tally:
    readings = take_catalog(build).readings
    by_key = {job.key: readings[job.document_id] for job in claim_jobs(build).documents}

    def tasks(keys: list[str]) -> Iterator[Task[Claimed]]:
        wanted = {by_key[key]: key for key in keys}
        for reading, parsed in build.cache(PARSE).results(wanted, *TEXTS):
            yield Task(wanted[reading], partial(extract_claims, parsed["spans"]))

    by_classifier = run_stage(build, CLAIMS, dict.fromkeys(by_key, 1.0), tasks)
    by_model = Tally() if build.interim else _ask_for_claims(build)
    return Tally(*map(sum, zip(by_classifier, by_model, strict=True)))


def _ask_for_claims(build: Build) -> Tally:
    settings, jobs = build.settings.claims, {job.key: job for job in claim_jobs(build).sections}
    budget = Budget("claims", settings.budget_tokens, settings.budget_usd)
    chat = Chat(settings.chat, build.settings.network.egress, budget, start_trace(build.folder, "claims")[1])
    setbacks: list[str] = []  # in a row: a spent budget, or an endpoint that is down

    def extract(menu: list[Item]) -> Extracted:
        if len(setbacks) >= _SETBACKS_TO_GIVE_UP:
            raise TransientError(setbacks[-1])
        try:
            extracted = extract_from_menu(chat, menu)
        except TransientError as error:
            setbacks.append(str(error))
            raise
        setbacks.clear()
        return extracted

    def tasks(keys: list[str]) -> Iterator[Task[Extracted]]:
        wanted = set(keys)
        for job, menu in _sections(build, list({jobs[key].document_id for key in keys})):
            if job.key in wanted:
                wanted.remove(job.key)
                yield Task(job.key, partial(extract, menu))

    return run_stage(build, SECTION_CLAIMS, dict.fromkeys(jobs, 1.0), tasks, slow=True, place="threads")


def _sections(build: Build, documents: list[str]) -> Iterator[tuple[ClaimJob, list[Item]]]:
    catalog, endpoint = take_catalog(build), build.settings.claims.chat
    by_reading = {catalog.readings[document_id]: document_id for document_id in documents}
    for reading, parsed in build.cache(PARSE).results(by_reading, *TEXTS):
        document_id = by_reading[reading]
        flagged = {found.mark["index"] for found in catalog.findings[document_id] if found.action == "flagged"}
        for menu in menus(parsed["spans"], flagged, endpoint):
            first = menu[0].ordinal
            items = [item._replace(ordinal=item.ordinal - first) for item in menu]
            key = SECTION_CLAIMS.key(endpoint.model, items)
            yield ClaimJob(key, document_id, first, endpoint.model), items
