"""Reading a document that has no pages."""

import re

from pincite.errors import DocumentError
from pincite.pipelines.parse.names import author_names, is_supplement
from pincite.pipelines.parse.patterns import MAIN_HEADING, REFERENCES_HEADING, YEAR
from pincite.pipelines.parse.reading import Reading
from pincite.schemas.formats import RECORD
from pincite.schemas.inputs import PaperRecord
from pincite.text.identifiers import find_dois

_LABEL = re.compile(r" *(?:\[\w+\]|\d{1,3}[.)] )")
_LONGEST_REFERENCE = 600  # references are not indexed, so what may be prose stays a paragraph
_OWN_DOI = re.compile(r"(?:doi:?\s*|https?://(?:dx\.)?doi\.org/)+\S+", re.IGNORECASE)


def read_markup(content: bytes, file_format: str) -> Reading:
    reading = Reading()
    if file_format == RECORD:
        _read_record(PaperRecord.model_validate_json(content), reading)
    elif file_format == "text":
        _read_paragraphs(_decoded(content), reading)
    else:
        _read_with_docling(content, file_format, reading)
    if file_format != RECORD:
        _read_opening(reading)
    return reading


def _decoded(content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise DocumentError("it is not UTF-8 text; save it as UTF-8")
    return re.sub(r"\r\n?", "\n", text)


def _read_paragraphs(text: str, reading: Reading) -> None:
    is_in_list = False
    for paragraph in re.split(r"\n\s*\n", text):
        first_line, _, rest = paragraph.strip().partition("\n")
        if REFERENCES_HEADING.fullmatch(first_line.strip()):
            reading.add_text("paragraph", first_line)
            is_in_list, paragraph = True, rest
        if is_in_list and YEAR.search(paragraph):
            for entry in _entries(paragraph):
                reading.add_text("reference" if len(entry) < _LONGEST_REFERENCE else "paragraph", entry)
        else:
            is_in_list = is_in_list and not paragraph
            reading.add_text("paragraph", paragraph)


def _entries(listing: str) -> list[str]:
    lines = listing.strip().split("\n")
    if _LABEL.match(lines[0]):
        return re.split(rf"\n(?={_LABEL.pattern})", listing)
    return lines if all(map(YEAR.search, lines)) else re.split(r"\n(?=\S)", listing) if "\n " in listing else [listing]


def _read_record(record: PaperRecord, reading: Reading) -> None:
    metadata = reading.metadata
    metadata["title"], metadata["authors"], metadata["year"] = record.title, record.authors, record.year
    metadata["doi"] = next(iter(find_dois(record.doi or "")), None)
    reading.add_text("title", record.title or "")
    _read_paragraphs(record.text, reading)


def _read_with_docling(content: bytes, file_format: str, reading: Reading) -> None:
    # Docling takes seconds to import, which plain text and records need not pay.
    from pincite.pipelines.parse.markup import docx, html, jats, latex
    from pincite.pipelines.parse.markup.tree import read_tree

    if file_format == "jats":
        return jats.read_jats(content, reading)
    if file_format == "markdown":
        prepared, file_format = (html.prepare_html(html.markdown_as_html(_decoded(content), reading), reading), "html")
    elif file_format == "html":
        prepared = html.prepare_html(html.decode_html(content), reading)
    elif file_format == "latex":
        prepared = latex.prepare_latex(_decoded(content), reading)
    else:
        prepared = docx.prepare_docx(content, reading)
    return read_tree(prepared, file_format, reading)


def _read_opening(reading: Reading) -> None:
    """Fills in, from the first few spans, whatever metadata the format did not state."""
    metadata, opening = reading.metadata, reading.spans[:12]
    title = next((span for span in opening if span["kind"] == "title"), None)
    if not title and opening and opening[0]["kind"] == "heading" and not MAIN_HEADING.fullmatch(opening[0]["text"]):
        title = opening[0]
    metadata["title"] = metadata["title"] or (title["text"] if title else None)
    if title and not metadata["authors"]:
        names: list[str] = []
        for span in opening[opening.index(title) + 1 :]:
            if span["kind"] != "paragraph" or not (found := author_names(span["text"])):
                break
            names += found
        metadata["authors"] = names or None
    labelled = [doi for span in opening if _OWN_DOI.fullmatch(span["text"]) for doi in find_dois(span["text"])]
    metadata["doi"] = metadata["doi"] or (labelled[0] if len(labelled) == 1 else None)
    metadata["supplement"] = any(is_supplement(span["text"]) for span in opening[:2] if len(span["text"]) < 300)
