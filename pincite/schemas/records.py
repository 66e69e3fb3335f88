"""What each stage returns for one piece of work, and the stage cache stores."""

from typing import Literal, TypedDict

SpanKind = Literal[
    "title", "heading", "abstract", "paragraph", "caption", "table", "formula",
    "footnote", "reference", "figure", "transcription",
]  # fmt: skip
PageMethod = Literal["text", "layout", "ocr-layer", "ocr", "text+ocr", "docling", "blank", "picture", "unread"]

Technique = Literal[
    "background-colour", "transparent", "too-small", "invisible-mode", "off-page", "covered-or-clipped",
    "hidden-layer", "behind-text", "actual-text", "ocr-layer", "invisible-characters", "hidden-markup", "metadata",
]  # fmt: skip

ClaimKind = Literal["result", "method", "contribution", "limitation", "objective", "background", "other"]

SECTION_SEPARATOR = " > "
KEY_CLAIM = 0.5  # the least score of a key claim


class Line(TypedDict):
    """Where a run of a span's characters stands: points from the top left of the page as displayed."""

    char_start: int
    char_end: int
    page: int
    x0: float
    y0: float
    x1: float
    y1: float


class StoredLine(Line):
    turn: int  # quarter turns from reading left to right
    stops: list[int]  # for each word but the first: its offset in the line, and thousandths of the way along it


class SpanText(TypedDict):
    kind: SpanKind
    section: str | None
    text: str


class Span(SpanText):
    lines: list[StoredLine]


class Page(TypedDict):
    page: int
    label: str | None
    method: PageMethod


class Metadata(TypedDict):
    title: str | None
    authors: list[str] | None
    year: int | None
    doi: str | None
    arxiv_id: str | None
    pmid: str | None
    supplement: bool


class Unseen(TypedDict):
    """Text in the file that a reader cannot see. It is scored and may be reviewed, but never published."""

    technique: Technique
    text: str
    page: int | None
    box: list[float] | None


class Region(TypedDict):
    page: int
    box: list[float]


class Reference(TypedDict):
    """An entry of a reference list, taken apart."""

    ordinal: int  # of its span
    label: str | None
    authors: list[str] | None
    title: str | None
    year: int | None
    venue: str | None
    doi: str | None
    arxiv_id: str | None


class Parsed(TypedDict):
    metadata: Metadata
    pages: list[Page]
    spans: list[Span]
    unseen: list[Unseen]
    sketch: list[int]
    wants_ocr: list[int]  # page numbers
    figures: list[Region]
    has_references: bool
    references: list[Reference]  # where the format itself takes them apart


class OcrWord(TypedDict):
    text: str
    x0: float
    x1: float
    baseline: float
    size: float
    turn: int


class Recognised(TypedDict):
    """What OCR found on one page."""

    words: list[OcrWord]
    legible: bool
    trusted: list[str]  # the doubted fonts, or OCR layer, that proved to match the ink


class Transcribed(TypedDict):
    text: str


class Mark(TypedDict):
    """An unseen run, or a visible span or metadata field that may be addressed to a model."""

    technique: Literal[Technique, "visible"]
    index: int | None  # in `unseen` or in `spans`; None for metadata
    page: int | None
    score: float
    text: str
    repeats: bool  # the same words are visible elsewhere in the document


class Screened(TypedDict):
    scores: list[float]  # one for each span
    marks: list[Mark]


class Judged(TypedDict):
    score: float


class Chunk(TypedDict):
    ordinal: int
    char_start: int
    char_end: int
    context: str
    text: str
    tokens: list[str]


class Chunked(TypedDict):
    chunks: list[Chunk]
    count: int


class Embedded(TypedDict):
    vectors: bytes  # float32, a row for each chunk


class Quantity(TypedDict):
    char_start: int
    char_end: int
    value: float
    upper: float | None
    unit: str | None


class Claim(TypedDict):
    ordinal: int
    char_start: int
    char_end: int
    kind: ClaimKind
    score: float
    quantities: list[Quantity]


class Claimed(TypedDict):
    claims: list[Claim]


class Reject(TypedDict):
    quote: str
    reason: str


class Extracted(Claimed):
    """What a language model found in one section."""

    rejects: list[Reject]


class Mention(TypedDict):
    entry: int  # its index in `references`
    ordinal: int
    char_start: int  # of the sentence
    char_end: int
    marker: str


class Cited(TypedDict):
    references: list[Reference]
    raw: list[str]  # one for each of them
    mentions: list[Mention]


def unknown_metadata() -> Metadata:
    return Metadata(title=None, authors=None, year=None, doi=None, arxiv_id=None, pmid=None, supplement=False)
