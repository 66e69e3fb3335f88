"""The screen stage. It stores scores; policy.py decides what follows from them."""

from collections.abc import Iterator
from functools import partial

from pincite.net.egress import may_see
from pincite.pipelines.context import Build, Stage, Tally, inventory
from pincite.pipelines.parse.stage import PARSE, TEXTS, current_readings
from pincite.pipelines.progress import console
from pincite.pipelines.runner import run_stage
from pincite.pipelines.screen.marks import screen_document
from pincite.pipelines.screen.scorer import CERTAIN, UNCERTAIN
from pincite.pipelines.screen.second_look import look_again
from pincite.pipelines.workers import Task
from pincite.schemas.records import Judged, Mark, Screened
from pincite.text.clean import printable

SCREEN = Stage("screen", 1, Screened, "Screening")
SECOND_LOOK = Stage("second-look", 1, Judged, "Second look")


def screen_key(build: Build, reading: str) -> str:
    return SCREEN.key(build.cache(PARSE).receipts[reading].digest)


def second_look_key(build: Build, mark: Mark) -> str | None:
    """None if the mark gets no second look."""
    screen = build.settings.screen
    if not (screen.classifier or screen.chat.url) or not UNCERTAIN <= mark["score"] < CERTAIN:
        return None
    return SECOND_LOOK.key(mark["text"], screen.classifier, screen.classifier_label, screen.chat.model)


def second_opinions(build: Build) -> dict[str, float]:
    cache = build.cache(SECOND_LOOK)
    return {key: result["score"] for key, result in cache.results(filter(cache.succeeded, cache.receipts), "score")}


def screen_documents(build: Build) -> Tally:
    parsed, screened = build.cache(PARSE), build.cache(SCREEN)
    readings = {screen_key(build, key): key for key in current_readings(build).values() if parsed.succeeded(key)}

    def tasks(keys: list[str]) -> Iterator[Task[Screened]]:
        for reading, result in parsed.results(
            (readings[key] for key in keys), "metadata", *TEXTS, "spans.lines.page", "unseen"
        ):
            yield Task(screen_key(build, reading), partial(screen_document, result))

    tally = run_stage(build, SCREEN, dict.fromkeys(readings, 1.0), tasks)
    by_document, url = current_readings(build), build.settings.screen.chat.url
    withheld = {
        by_document.get(entry.document_id) for entry in inventory(build) if url and not may_see(url, entry.tags)
    }
    shown = [key for key, reading in readings.items() if screened.succeeded(key) and reading not in withheld]
    marks = (mark for _, result in screened.results(shown, "marks") for mark in result["marks"])
    _take_second_looks(build, {key: mark["text"] for mark in marks if (key := second_look_key(build, mark))})
    return tally


def _take_second_looks(build: Build, texts: dict[str, str]) -> None:
    def tasks(keys: list[str]) -> Iterator[Task[Judged]]:
        return (
            Task(key, partial(look_again, texts[key], build.settings.screen, build.settings.network.egress))
            for key in keys
        )

    if failed := run_stage(build, SECOND_LOOK, dict.fromkeys(texts, 1.0), tasks, place="one local worker").failed:
        reason = next(filter(None, (build.cache(SECOND_LOOK).receipts[key].reason for key in texts)))
        console.print(
            printable(f"The second look failed for {failed} uncertain texts, so they are not cleared: {reason}")
        )
