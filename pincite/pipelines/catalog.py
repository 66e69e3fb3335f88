"""What is known of each document so far: whether it got in, why not, and which paper it belongs to."""

from collections import defaultdict
from dataclasses import dataclass, field

from pincite.digest import digest
from pincite.pipelines.context import Build, inventory, until_work_is_done
from pincite.pipelines.grouping import Candidate
from pincite.pipelines.identity import Paper, group_into_papers
from pincite.pipelines.parse.stage import OCR, PARSE, TRANSCRIBE, current_readings, wanted_extras
from pincite.pipelines.screen.policy import Finding, hold_reason, judge
from pincite.pipelines.screen.scorer import instruction_score
from pincite.pipelines.screen.stage import SCREEN, SECOND_LOOK, screen_key, second_opinions
from pincite.schemas.decisions import Correction
from pincite.schemas.downloads import Lookups
from pincite.schemas.formats import NO_FILE
from pincite.schemas.records import Parsed, unknown_metadata
from pincite.schemas.tables import DocumentRow
from pincite.sources.inventory import Entry
from pincite.sources.pasted import parse_identifier
from pincite.text.clean import page_ranges, storable
from pincite.text.identifiers import find_arxiv_id
from pincite.warehouse.decisions import load_corrections, load_reviews
from pincite.warehouse.ledgers import load_ledger

NOT_READ_YET = "not read yet; `pincite build` will read it"
_IDENTIFYING = {"doi": "doi", "arxiv": "arxiv_id", "pmid": "pmid"}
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

    @property
    def service_edges(self) -> list[tuple[str, str]]:
        """The citations that Crossref's reference lists give."""
        by_doi = {paper.row["doi"]: paper.row["paper_id"] for paper in self.papers}
        edges = {
            (paper.row["paper_id"], by_doi[doi]) for paper in self.papers for doi in paper.cited_dois if doi in by_doi
        }
        return sorted(edge for edge in edges if edge[0] != edge[1])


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
        if row["format"] == NO_FILE:
            row["reason"] = entries[0].problem
            candidates.append(_candidate(build, row, entries, None, [], corrections))
        elif problem := entries[0].problem or (parse_receipt and parse_receipt.reason):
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
                candidates.append(_candidate(build, row, entries, result, findings, corrections))

    catalog.papers = group_into_papers(candidates, load_ledger(build.folder.lookups_file, Lookups))
    for paper in catalog.papers:
        for document_id, role in paper.roles.items():
            catalog.documents[document_id].update({"paper_id": paper.row["paper_id"], "role": role})
        absent = [catalog.documents.pop(document_id) for document_id in paper.absent]
        if not paper.roles:  # it keeps one row, which says why
            first, *others = absent
            first.update({"paper_id": paper.row["paper_id"], "copies": [row["origin"] for row in others]})
            catalog.documents[first["document_id"]] = first
    return catalog


def _missing_row(entries: list[Entry]) -> DocumentRow:
    origin, *others = dict.fromkeys(storable(entry.url or entry.origin) for entry in entries)
    download = next((entry for entry in entries if entry.url), entries[0])
    return DocumentRow(
        document_id=entries[0].document_id,
        paper_id=None,
        origin=origin,
        copies=others,
        identifier=download.origin if download.url or download.format == NO_FILE else None,
        licence=download.licence,
        retrieved=download.retrieved,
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
    build: Build,
    row: DocumentRow,
    entries: list[Entry],
    parsed: Parsed | None,
    findings: list[Finding],
    corrections: list[Correction],
) -> Candidate:
    corrected = {
        name: value or None  # an empty value says that the field is unknown
        for correction in corrections
        if row["document_id"] in correction.documents or row["text_hash"] in correction.texts
        for name, value in correction.model_dump(exclude={"documents", "texts"}, exclude_none=True).items()
    }
    descriptions = [*(entry.fetched or {} for entry in entries), *(entry.stated or {} for entry in entries)]
    stated = {name: value for described in descriptions for name, value in described.items()}
    if any(described.get("retracted") for described in descriptions):
        stated["retracted"] = True
    if not parsed and (asked := parse_identifier(row["origin"])) and asked.scheme in _IDENTIFYING:
        stated.setdefault(
            _IDENTIFYING[asked.scheme], find_arxiv_id(str(asked)) if asked.scheme == "arxiv" else asked.value
        )
    # A library's or a service's words have not been through the screen.
    unscreened = filter(None, [stated.get("title"), ". ".join(stated.get("authors", []))])
    return Candidate(
        document=row,
        metadata=parsed["metadata"] if parsed else unknown_metadata(),
        corrected=corrected,
        sketch=parsed["sketch"] if parsed else [],
        tags=[tag for entry in entries for tag in (*entry.tags, *(entry.fetched or {}).get("tags", []))],
        citekey=next(filter(None, (entry.citekey for entry in entries)), None),
        stated=stated,
        groups=[entry.group for entry in entries if entry.group],
        flagged=any(finding.action == "flagged" and finding.mark["index"] is None for finding in findings)
        or any(instruction_score(text) >= build.settings.screen.flag_at for text in unscreened),
    )
