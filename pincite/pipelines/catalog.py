"""What is known of each document so far: whether it got in, why not, and which paper it belongs to."""

from collections import defaultdict
from dataclasses import dataclass, field

from pincite.digest import digest
from pincite.pipelines.context import Build, inventory, until_work_is_done
from pincite.pipelines.identity import Candidate, Paper, group_into_papers
from pincite.pipelines.parse.stage import OCR, PARSE, TRANSCRIBE, current_readings, wanted_extras
from pincite.pipelines.screen.policy import Finding, hold_reason, judge
from pincite.pipelines.screen.stage import SCREEN, SECOND_LOOK, screen_key, second_opinions
from pincite.schemas.decisions import Correction
from pincite.schemas.records import Parsed
from pincite.schemas.tables import DocumentRow
from pincite.sources.inventory import Entry
from pincite.text.clean import page_ranges, storable
from pincite.warehouse.decisions import load_corrections, load_reviews

NOT_READ_YET = "not read yet; `pincite build` will read it"
CATALOGUED = (PARSE.name, OCR.name, TRANSCRIBE.name, SCREEN.name, SECOND_LOOK.name)


@dataclass
class Catalog:
    documents: dict[str, DocumentRow] = field(default_factory=dict)
    papers: list[Paper] = field(default_factory=list)
    # By document id, for every document that has been read and screened:
    readings: dict[str, str] = field(default_factory=dict)  # the key of its parse result
    findings: dict[str, list[Finding]] = field(default_factory=dict)

    @property
    def published(self) -> list[str]:
        """The documents whose text goes into the snapshot, each paper's main one first."""
        return [document_id for paper in self.papers for document_id in paper.roles]


@until_work_is_done(*CATALOGUED)
def take_catalog(build: Build) -> Catalog:
    parse_cache, screen_cache = build.cache(PARSE), build.cache(SCREEN)
    copies: dict[str, list[Entry]] = defaultdict(list)
    for entry in sorted(inventory(build), key=lambda entry: entry.origin):
        copies[entry.document_id].append(entry)
    readings = current_readings(build)
    parsed = dict(parse_cache.results(filter(parse_cache.succeeded, readings.values()), "metadata", "pages", "sketch"))
    screen_keys = {reading: screen_key(build, reading) for reading in parsed}
    screened = dict(screen_cache.results(filter(screen_cache.succeeded, screen_keys.values()), "marks"))
    reviews, corrections, setbacks = (load_reviews(build.folder), load_corrections(build.folder), _setbacks(build))

    opinions = second_opinions(build)

    catalog, candidates = Catalog(), []
    for document_id, entries in copies.items():
        row = catalog.documents[document_id] = _missing_row(entries)
        reading = readings.get(document_id, "")
        parse_receipt, screen_receipt = (
            parse_cache.receipts.get(reading),
            screen_cache.receipts.get(screen_keys.get(reading, "")),
        )
        if problem := entries[0].problem or (parse_receipt and parse_receipt.reason):
            row["status"], row["reason"] = "failed", problem
        elif screen_receipt and screen_receipt.reason:
            row["status"], row["reason"] = "failed", f"it could not be screened: {screen_receipt.reason}"
        elif screen_receipt:
            result = parsed[reading]
            catalog.readings[document_id] = reading
            text_hash = row["text_hash"] = digest(result["sketch"] or document_id)
            findings = catalog.findings[document_id] = judge(
                build, screened[screen_receipt.key]["marks"], text_hash, opinions, reviews
            )
            _set_status(row, result, hold_reason(findings, reviews), setbacks.get(document_id))
            if row["status"] in ("indexed", "partial"):
                candidates.append(_candidate(row, entries, result, findings, corrections))

    catalog.papers = group_into_papers(candidates)
    for paper in catalog.papers:
        for document_id, role in paper.roles.items():
            catalog.documents[document_id].update({"paper_id": paper.row["paper_id"], "role": role})
    return catalog


def _missing_row(entries: list[Entry]) -> DocumentRow:
    origin, *others = dict.fromkeys(storable(entry.origin) for entry in entries)
    return DocumentRow(
        document_id=entries[0].document_id,
        paper_id=None,
        origin=origin,
        copies=others,
        format=entries[0].format,
        text_hash=None,
        role=None,
        status="missing",
        reason=NOT_READ_YET,
    )


def _setbacks(build: Build) -> dict[str, str]:
    """For each document whose OCR or figures are not all done, why not."""
    setbacks = {}
    for extras in wanted_extras(build):
        for receipts, keys, name in (
            (build.cache(OCR).receipts, extras.pages, "OCR"),
            (build.cache(TRANSCRIBE).receipts, extras.figures, "a figure's transcription"),
        ):
            for receipt in map(receipts.get, keys):
                if not receipt or receipt.reason:
                    setbacks[extras.entry.document_id] = (
                        f"{name} failed: {receipt.reason}" if receipt else f"{name} is still to come"
                    )
    return setbacks


def _set_status(row: DocumentRow, parsed: Parsed, hold: str | None, setback: str | None) -> None:
    unread = [page["page"] for page in parsed["pages"] if page["method"] == "unread"]
    if hold:
        row["status"], row["reason"] = "held", hold
    elif unread:
        cause = setback or "the page is damaged, or in a hand or script that OCR cannot read"
        row["status"], row["reason"] = "partial", f"{page_ranges(unread)} not read ({cause})"
    elif not parsed["sketch"]:
        row["status"], row["reason"] = "failed", "it holds no text that a reader could see"
    else:
        row["status"], row["reason"] = "partial" if setback else "indexed", setback


def _candidate(
    row: DocumentRow, entries: list[Entry], parsed: Parsed, findings: list[Finding], corrections: list[Correction]
) -> Candidate:
    corrected = {
        name: value or None  # an empty value says that the field is unknown
        for correction in corrections
        if row["document_id"] in correction.documents or row["text_hash"] in correction.texts
        for name, value in correction.model_dump(exclude={"documents", "texts"}, exclude_none=True).items()
    }
    return Candidate(
        document=row,
        metadata=parsed["metadata"],
        corrected=corrected,
        sketch=parsed["sketch"],
        tags=[tag for entry in entries for tag in entry.tags],
        citekey=entries[0].citekey,
        flagged=any(finding.action == "flagged" and finding.mark["index"] is None for finding in findings),
    )
