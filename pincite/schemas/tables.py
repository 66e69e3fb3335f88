"""The tables of a snapshot. Their DDL and docs/schema.md are generated from these declarations."""

from typing import Annotated, Literal, TypedDict

from pincite.schemas.records import ClaimKind, PageMethod, SpanKind, StoredLine, Technique

Status = Literal["indexed", "partial", "held", "failed", "missing"]
Action = Literal["dropped", "held", "released", "flagged"]
Role = Literal["main", "version", "supplement"]
MatchedBy = Literal["doi", "arxiv", "title"]

_KEY = "PRIMARY KEY"
_PAPER = "REFERENCES papers (paper_id)"
_DOCUMENT = "REFERENCES documents (document_id)"
_SPAN = "REFERENCES spans (span_id)"
_RANGE = "CHECK (0 <= char_start AND char_start < char_end)"


class PaperRow(TypedDict):
    """A work. What is unknown is NULL."""

    paper_id: Annotated[str, "From the DOI, the arXiv id or the title; not from the file.", _KEY]
    citekey: Annotated[str, "A record's `_id`, your library's key, or author, year and a title word.", "UNIQUE"]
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
    """A file, or one record of a JSON Lines file. Identical copies are one document.

    A paper with no file has one `missing` row.
    """

    document_id: Annotated[str, "SHA-256 of the bytes.", _KEY]
    paper_id: Annotated[str | None, "NULL if the document is held, has failed or is not read yet.", _PAPER]
    origin: Annotated[str, "Its path or URL; `path#_id` for a record; for a `missing` one, what was asked for."]
    copies: Annotated[list[str], "Other origins that hold the same bytes."]
    identifier: Annotated[str | None, "By which it was asked for, unless it is a local file."]
    licence: Annotated[str | None, "As the service that supplied it says."]
    retrieved: Annotated[str | None, "When it was downloaded."]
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
    lines: Annotated[
        list[StoredLine],
        "Each line's characters, page and box, in points from the top left. `turn` counts quarter turns. `stops` gives "
        "for each later word its offset in the line, then how many thousandths along the line it starts.",
    ]


class ChunkRow(TypedDict):
    """What the search indexes hold. Each chunk is a range of one span."""

    chunk_id: Annotated[int, "Its row in the bm25s index, and its id in LanceDB.", _KEY]
    paper_id: Annotated[str, "", _PAPER]
    span_id: Annotated[str, "", _SPAN]
    char_start: Annotated[int, "In code points, from 0."]
    char_end: Annotated[int, "Exclusive.", _RANGE]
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


class ClaimRow(TypedDict):
    """What a paper says, in its own words. Triggers refuse a quote that is not its span's text at its offsets."""

    claim_id: Annotated[str, "It is also the claim's anchor.", _KEY]
    span_id: Annotated[str, "", _SPAN]
    char_start: int
    char_end: Annotated[int, "", _RANGE]
    quote: Annotated[str, "", "CHECK (length(quote) = char_end - char_start)"]
    kind: ClaimKind
    score: Annotated[float, "0.5 and above marks a key claim.", "CHECK (score BETWEEN 0 AND 1)"]
    extractor: Annotated[str, "`classifier`, or the language model's name."]


class QuantityRow(TypedDict):
    """The numbers in claims."""

    claim_id: Annotated[str, "", "REFERENCES claims (claim_id)"]
    anchor: str
    text: Annotated[str, "As printed."]
    value: float
    upper: Annotated[float | None, "The other end of a range."]
    unit: Annotated[str | None, "As printed."]
    from_ocr: Annotated[bool, "It stands on a page that was read from pixels, so check it against the page."]


class RejectRow(TypedDict):
    """What a language model offered as a claim, and could not be anchored. It is the model's text, not a paper's."""

    document_id: Annotated[str, "", _DOCUMENT]
    quote: str
    reason: str
    extractor: str


class ReferenceRow(TypedDict):
    """Each entry of each paper's reference list."""

    reference_id: Annotated[str, "The entry's span, and so its anchor.", f"{_KEY} {_SPAN}"]
    paper_id: Annotated[str, "The citing paper.", _PAPER]
    ordinal: Annotated[int, "Its place in the list, from 0."]
    label: Annotated[str | None, "The number or key printed before it."]
    raw: str
    authors: Annotated[list[str] | None, "As printed."]
    title: str | None
    year: int | None
    venue: str | None
    doi: str | None
    arxiv_id: str | None
    work_id: Annotated[str, "The same in every entry that names one work, by identifier or by title and author."]
    cited_paper_id: Annotated[str | None, "NULL if the work is not in the corpus, or could be two of its papers."]


class CitationRow(TypedDict):
    """Which paper of the corpus cites which."""

    citing_paper_id: Annotated[str, "", _PAPER]
    cited_paper_id: Annotated[str, "", _PAPER]
    matched_by: Annotated[Literal[MatchedBy, "service"], "`service`: only Crossref's list says so."]


class MentionRow(TypedDict):
    """Each in-text citation of each entry."""

    reference_id: Annotated[str, "", "REFERENCES bibliography (reference_id)"]
    citing_paper_id: str
    cited_paper_id: str | None
    span_id: Annotated[str, "", _SPAN]
    char_start: int
    char_end: Annotated[int, "", _RANGE]
    anchor: Annotated[str, "The citing sentence's."]
    marker: Annotated[str, "As printed, such as `[4-7]`."]


_FALSE_QUOTE = "quote <> substring(text, char_start + 1, char_end - char_start)"
# A trigger must write to another table. `error` stops it first.
TRIGGERS = [
    f"""CREATE TRIGGER {table}_{event}_keeps_quotes_true AFTER {event} ON {table} REFERENCING NEW TABLE AS fresh
        FOR EACH STATEMENT INSERT INTO rejects (quote)
        SELECT error('A claim must quote its span exactly: ' || claim_id)
        FROM fresh JOIN {other} USING (span_id) WHERE {_FALSE_QUOTE}"""
    for table, event, other in (
        ("claims", "insert", "spans"),
        ("claims", "update", "spans"),
        ("spans", "update", "claims"),
    )
]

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
    ),
    "citing_sentences": (
        "Who cites what, and in what words: `mentions`, with each `sentence` and its `page`.",
        """SELECT mentions.*, substring(text, char_start + 1, char_end - char_start) AS sentence,
                  [line.page FOR line IN lines IF line.char_end > char_start][1] AS page
           FROM mentions JOIN spans USING (span_id)""",
    ),
    "cited_works": (
        "Each work in `bibliography` once, with the `paper_id` that it has here, if any, and how many papers it is "
        "`cited_by`.",
        """SELECT work_id, min(cited_paper_id) AS paper_id, first(title ORDER BY title IS NULL, raw) AS title,
                  first(authors ORDER BY len(authors) DESC, raw) AS authors, max(year) AS year, min(venue) AS venue,
                  min(doi) AS doi, min(arxiv_id) AS arxiv_id, min(raw) AS raw, count(DISTINCT paper_id) AS cited_by
           FROM bibliography GROUP BY work_id""",
    ),
    "missing_works": (
        "The `cited_works` whose text the corpus does not hold, the most cited first.",
        """FROM cited_works
           WHERE paper_id IS NULL OR paper_id NOT IN (SELECT paper_id FROM documents WHERE role IS NOT NULL)
           ORDER BY cited_by DESC, work_id""",
    ),
    "related_papers": (
        "For each `paper_id`, each `related_paper_id` with which it has `shared_references`.",
        """SELECT one.paper_id, other.paper_id AS related_paper_id, count(DISTINCT work_id) AS shared_references
           FROM bibliography one JOIN bibliography other USING (work_id)
           WHERE one.paper_id <> other.paper_id GROUP BY ALL""",
    ),
}

TABLES: dict[str, type] = {
    "papers": PaperRow,
    "documents": DocumentRow,
    "pages": PageRow,
    "spans": SpanRow,
    "chunks": ChunkRow,
    "findings": FindingRow,
    "claims": ClaimRow,
    "quantities": QuantityRow,
    "rejects": RejectRow,
    "bibliography": ReferenceRow,
    "citations": CitationRow,
    "mentions": MentionRow,
}
