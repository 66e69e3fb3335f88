"""The tables of a snapshot. Their DDL and docs/schema.md are generated from these declarations."""

from typing import Annotated, Literal, TypedDict

from pincite.schemas.records import Line, PageMethod, SpanKind, Technique

Status = Literal["indexed", "partial", "held", "failed", "missing"]
Action = Literal["dropped", "held", "released", "flagged"]
Role = Literal["main", "version", "supplement"]

_KEY = "PRIMARY KEY"
_PAPER = "REFERENCES papers (paper_id)"
_DOCUMENT = "REFERENCES documents (document_id)"


class PaperRow(TypedDict):
    """A work. What is unknown is NULL."""

    paper_id: Annotated[str, "From the DOI, the arXiv id or the title; not from the file.", _KEY]
    citekey: Annotated[str, "A record's `_id`, or author, year and a title word.", "UNIQUE"]
    title: str | None
    authors: list[str] | None
    year: int | None
    doi: Annotated[str | None, "In lower case, without a URL prefix."]
    arxiv_id: Annotated[str | None, "Without its version."]
    pmid: str | None
    tags: list[str]
    retracted: Annotated[bool | None, "NULL when it has not been looked up."]
    flagged: Annotated[bool, "The title or an author's name seems addressed to a language model."]


class DocumentRow(TypedDict):
    """A file, or one record of a JSON Lines file. Identical copies are one document."""

    document_id: Annotated[str, "SHA-256 of the bytes.", _KEY]
    paper_id: Annotated[str | None, "NULL unless the document is indexed or partial.", _PAPER]
    origin: Annotated[str, "Its path; `path#_id` for a record."]
    copies: Annotated[list[str], "Other origins that hold the same bytes."]
    format: str
    text_hash: Annotated[str | None, "Stays the same when the file is saved again or highlighted."]
    role: Annotated[Role | None, "What the document is to its paper."]
    status: Status
    reason: Annotated[str | None, "Why the status is not `indexed`."]


class PageRow(TypedDict):
    """Every page of every paper, with how it was read."""

    document_id: Annotated[str, "", _DOCUMENT]
    page: Annotated[int, "From 1.", "CHECK (page > 0)"]
    label: Annotated[str | None, "The page number as printed."]
    method: PageMethod


class SpanRow(TypedDict):
    """The text, stored once. A paragraph is one span even across columns and pages."""

    span_id: Annotated[str, "From the paper and the text.", _KEY]
    document_id: Annotated[str, "", _DOCUMENT]
    ordinal: Annotated[int, "Reading order within the document, from 0."]
    page: Annotated[int | None, "Where it starts. NULL for formats without pages."]
    kind: SpanKind
    section: Annotated[str | None, "The headings above it, joined by ` > `."]
    text: Annotated[str, "Tables are Markdown; raised and lowered text is `10^5` and `CO_2`."]
    instruction_score: Annotated[float, "From 0 to 1: how much it reads as addressed to a language model."]
    flagged: Annotated[bool, "That score has reached `screen.flag_at`."]
    lines: Annotated[list[Line], "Each line's characters, page and box, in points from the top left."]


class ChunkRow(TypedDict):
    """What the search indexes hold. Each chunk is a range of one span."""

    chunk_id: Annotated[int, "Its row in the bm25s index, and its id in LanceDB.", _KEY]
    paper_id: Annotated[str, "", _PAPER]
    span_id: Annotated[str, "", "REFERENCES spans (span_id)"]
    char_start: Annotated[int, "In code points, from 0."]
    char_end: Annotated[int, "Exclusive.", "CHECK (0 <= char_start AND char_start < char_end)"]
    page: Annotated[int | None, "Where the chunk starts."]
    context: Annotated[str, "Indexed with the text: the section, or a table's caption and header."]
    text: str
    embedded: Annotated[bool, "Whether it has a vector yet."]


class FindingRow(TypedDict):
    """Each run of unseen text that was kept out, and each flagged span. Never the unseen text itself."""

    document_id: Annotated[str, "", _DOCUMENT]
    page: int | None
    technique: Annotated[Literal[Technique, "visible"], "How it was kept from view."]
    score: Annotated[float, "As `spans.instruction_score`."]
    action: Annotated[Action, "Unseen text is always left out; `held` and `released` say more about its document."]


MARKER = "[text withheld: it seems addressed to a language model]"

# Each view's description and query.
VIEWS = {
    "spans_for_models": (
        "`spans`, with a marker in place of flagged text. Use it for anything that a language model will read.",
        f"""SELECT span_id, document_id, ordinal, page, kind, flagged, if(flagged, '{MARKER}', text) AS text,
                   if(EXISTS (SELECT 1 FROM spans heading
                              WHERE heading.flagged AND heading.document_id = spans.document_id
                              AND contains(spans.section, heading.text)), '{MARKER}', section) AS section
            FROM spans""",
    )
}

TABLES: dict[str, type] = {
    "papers": PaperRow,
    "documents": DocumentRow,
    "pages": PageRow,
    "spans": SpanRow,
    "chunks": ChunkRow,
    "findings": FindingRow,
}
