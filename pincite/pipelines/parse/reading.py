"""The result of reading a document, as every format's reader fills it in."""

from dataclasses import dataclass, field

from pincite.pipelines.parse.names import without_supplement_label
from pincite.schemas.records import (
    SECTION_SEPARATOR,
    Metadata,
    Page,
    Parsed,
    Reference,
    Region,
    Span,
    SpanKind,
    StoredLine,
    Technique,
    Unseen,
    unknown_metadata,
)
from pincite.text.clean import storable
from pincite.text.invisible import invisible_runs, without_invisible
from pincite.text.overlap import sketch

_LONGEST_FIELD = 500


@dataclass
class Reading:
    metadata: Metadata = field(default_factory=unknown_metadata)
    pages: list[Page] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    unseen: list[Unseen] = field(default_factory=list)
    wants_ocr: list[int] = field(default_factory=list)
    figures: list[Region] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    _headings: list[tuple[int, str]] = field(default_factory=list)

    def add(self, span: Span, level: int = 1) -> None:
        """Append a span, in reading order, and give it the path of the headings above it."""
        if not span["text"]:
            return
        if span["kind"] == "title":
            self._headings.clear()
        elif span["kind"] == "heading":
            self._headings = [*(heading for heading in self._headings if heading[0] < level), (level, span["text"])]
        span["section"] = SECTION_SEPARATOR.join(text for _, text in self._headings) or None
        self.spans.append(span)

    def add_text(self, kind: SpanKind, text: str, level: int = 1) -> None:
        """Append a span that stands on no page."""
        self.add(Span(kind=kind, section=None, text=self._visible(text), lines=[]), level)

    def add_reference(self, raw: str, reference: Reference) -> None:
        """Append an entry of the reference list that the format has taken apart."""
        ordinal = len(self.spans)
        self.add_text("reference", raw)
        if len(self.spans) > ordinal:
            self.references.append(reference | {"ordinal": ordinal})

    def add_transcription(self, figure: Region, text: str) -> None:
        """Insert a model's account of a figure after the text that starts on its page."""
        if text := self._visible(text):
            x0, y0, x1, y1 = figure["box"]
            line = StoredLine(
                char_start=0, char_end=len(text), page=figure["page"], x0=x0, y0=y0, x1=x1, y1=y1, turn=0, stops=[]
            )
            place = max(
                (index + 1 for index, span in enumerate(self.spans) if span["lines"][0]["page"] <= figure["page"]),
                default=0,
            )
            self.spans.insert(place, Span(kind="transcription", section=None, text=text, lines=[line]))

    def drop(self, technique: Technique, text: str) -> None:
        """Record text that a reader would not see, and that has no place on a page."""
        if text := " ".join(storable(text).split()):
            self.unseen.append(Unseen(technique=technique, text=text, page=None, box=None))

    def finished(self) -> Parsed:
        metadata = self.metadata
        title = self._field(metadata["title"] or "")
        metadata["title"] = (without_supplement_label(title) if metadata["supplement"] else title) or None
        metadata["authors"] = [name for name in map(self._field, metadata["authors"] or []) if name] or None
        # Two papers from one group can share most of their references.
        own_text = [span["text"] for span in self.spans if span["kind"] != "reference"]
        return Parsed(
            metadata=metadata,
            pages=self.pages,
            spans=self.spans,
            unseen=self.unseen,
            sketch=sketch(own_text or [span["text"] for span in self.spans]),
            wants_ocr=self.wants_ocr,
            figures=self.figures,
            has_references=len(own_text) < len(self.spans),
            references=self.references,
        )

    def _visible(self, text: str) -> str:
        self.unseen += invisible_runs(text)
        return storable(without_invisible(text)).strip()

    def _field(self, text: str) -> str:
        return " ".join(self._visible(text).split())[:_LONGEST_FIELD]
