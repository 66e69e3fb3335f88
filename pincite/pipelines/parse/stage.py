"""The parse stage, and the second reading that adds what OCR and the vision model found."""

from functools import partial
from typing import NamedTuple

from pincite.net.egress import may_see
from pincite.pipelines.context import Build, Stage, Tally, inventory, until_work_is_done
from pincite.pipelines.parse.document import parse_document
from pincite.pipelines.parse.options import ReadOptions
from pincite.pipelines.runner import run_stage
from pincite.pipelines.workers import Task
from pincite.schemas.formats import PAGED
from pincite.schemas.records import Parsed, Recognised, Region, Transcribed
from pincite.sources.inventory import Entry

PARSE = Stage("parse", 3, Parsed, "Reading")
OCR = Stage("ocr", 1, Recognised, "OCR")
TRANSCRIBE = Stage("transcribe", 1, Transcribed, "Transcribing figures")

TEXTS = ("spans.kind", "spans.section", "spans.text")  # without the line boxes, which are most of a reading


class Extras(NamedTuple):
    """The slow work that a document's first reading asked for, by cache key."""

    entry: Entry
    first_reading: str
    pages: dict[str, int]
    figures: dict[str, Region]


def read_options(build: Build) -> ReadOptions:
    parse = build.settings.parse
    return ReadOptions(build.settings.limits.pages, parse.ocr_figures, parse.engine, build.folder.passwords())


def parse_key(build: Build, document_id: str, file_format: str) -> str:
    return PARSE.key(document_id, file_format, build.settings.parse.model_dump() if file_format in PAGED else None)


def needs_its_file(build: Build, document_id: str, file_format: str) -> bool:
    """Until it has been read in full."""
    key = parse_key(build, document_id, file_format)
    return not build.cache(PARSE).succeeded(key) or key in _unfinished_readings(build)


@until_work_is_done(PARSE.name, OCR.name, TRANSCRIBE.name)
def _unfinished_readings(build: Build) -> set[str]:
    ocr, transcribed = build.cache(OCR), build.cache(TRANSCRIBE)
    return {
        extras.first_reading
        for extras in wanted_extras(build)
        if not (all(map(ocr.succeeded, extras.pages)) and all(map(transcribed.succeeded, extras.figures)))
        or not build.cache(PARSE).succeeded(second_reading_key(build, extras) or "")
    }


def parse_documents(build: Build) -> Tally:
    entries, options = _entries(build), read_options(build)

    def task(key: str) -> Task[Parsed]:
        return Task(
            key, partial(parse_document, build.folder.blob(entries[key].document_id), entries[key].format, options)
        )

    return run_stage(
        build, PARSE, dict.fromkeys(entries, 1.0), lambda keys: map(task, keys), slow=True, reads_files=True
    )


@until_work_is_done(PARSE.name)
def wanted_extras(build: Build) -> list[Extras]:
    entries, cache, vision = _entries(build), build.cache(PARSE), build.settings.vision
    withheld = {entry.document_id for entry in inventory(build) if not may_see(vision.url, entry.tags)}
    paged = [key for key, entry in entries.items() if entry.format in PAGED and cache.succeeded(key)]
    found = []
    for key, parsed in cache.results(paged, "wants_ocr", "figures"):
        document_id = entries[key].document_id
        # Which words OCR is to check depends on the parser, so its key is part of this one.
        pages = {OCR.key(key, page): page for page in parsed["wants_ocr"]}
        figures = {
            TRANSCRIBE.key(document_id, figure, vision.model): figure
            for figure in parsed["figures"]
            if vision.url and document_id not in withheld
        }
        if pages or figures:
            found.append(Extras(entries[key], key, pages, figures))
    return found


def second_reading_key(build: Build, extras: Extras) -> str | None:
    """None until each of the document's extras has been tried."""
    receipts = [build.cache(OCR).receipts.get(key) for key in extras.pages]
    receipts += [build.cache(TRANSCRIBE).receipts.get(key) for key in extras.figures]
    done = [(receipt.key, receipt.digest) for receipt in receipts if receipt and receipt.outcome == "ok"]
    return PARSE.key(extras.first_reading, done) if done and all(receipts) else None


@until_work_is_done(PARSE.name, OCR.name, TRANSCRIBE.name)
def current_readings(build: Build) -> dict[str, str]:
    """By document id, the key of its fullest reading so far. It may have failed, or not have been done."""
    # The same bytes under two endings are read both ways, and the first path decides.
    entries = sorted(_entries(build).items(), key=lambda item: item[1].origin, reverse=True)
    readings = {entry.document_id: key for key, entry in entries}
    for extras in wanted_extras(build):
        key = second_reading_key(build, extras)
        if key and build.cache(PARSE).succeeded(key) and readings[extras.entry.document_id] == extras.first_reading:
            readings[extras.entry.document_id] = key
    return readings


def read_again(build: Build) -> Tally:
    jobs = {key: extras for extras in wanted_extras(build) if (key := second_reading_key(build, extras))}
    recognised, transcribed, options = build.cache(OCR), build.cache(TRANSCRIBE), read_options(build)

    def task(key: str) -> Task[Parsed]:
        entry, _, pages, figures = jobs[key]
        ocr = {
            pages[key]: result
            for key, result in recognised.results(filter(recognised.succeeded, pages), *Recognised.__annotations__)
        }
        texts = dict(transcribed.results(filter(transcribed.succeeded, figures), "text"))
        transcriptions = [(figure, texts[key]["text"]) for key, figure in figures.items() if key in texts]
        return Task(
            key,
            partial(parse_document, build.folder.blob(entry.document_id), entry.format, options, ocr, transcriptions),
        )

    return run_stage(build, PARSE, dict.fromkeys(jobs, 1.0), lambda keys: map(task, keys), reads_files=True)


@until_work_is_done()
def _entries(build: Build) -> dict[str, Entry]:
    return {parse_key(build, entry.document_id, entry.format): entry for entry in inventory(build) if not entry.problem}
