"""From docling's document tree to spans."""

import io
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from docling.datamodel.base_models import InputFormat
from docling.datamodel.document import InputDocument

from pincite.pipelines.parse.notation import header_rule, table_cell
from pincite.pipelines.parse.patterns import ABSTRACT_HEADING, CAPTION, REFERENCES_HEADING, YEAR
from pincite.pipelines.parse.reading import Reading
from pincite.schemas.records import SpanKind
from pincite.watchdog import progress_made

# Called directly, because docling's converter takes some valid JATS files for an unknown format.
_BACKENDS = {
    "docx": (InputFormat.DOCX, "msword_backend", "MsWordDocumentBackend"),
    "html": (InputFormat.HTML, "html_backend", "HTMLDocumentBackend"),
    "jats": (InputFormat.XML_JATS, "xml.jats_backend", "JatsDocumentBackend"),
    "latex": (InputFormat.LATEX, "latex_backend", "LatexDocumentBackend"),
}
_KINDS: dict[str, SpanKind] = {
    "title": "title",
    "section_header": "heading",
    "caption": "caption",
    "footnote": "footnote",
    "formula": "formula",
    "reference": "reference",
}


def read_tree(content: bytes, file_format: str, reading: Reading) -> None:
    input_format, module, name = _BACKENDS[file_format]
    backend = getattr(import_module(f"docling.backend.{module}"), name)
    if file_format == "html":  # its own cleaning would straighten the author's dashes and quotation marks
        backend._clean_unicode = staticmethod(lambda text: text.replace("\xad", ""))
    # From a stream, docling has no folder in which to follow \input or a link to another file.
    source = InputDocument(io.BytesIO(content), input_format, backend, filename="document")
    progress_made()
    document = backend(source, io.BytesIO(content)).convert()
    heading, has_title = "", False
    for kind, text, level in _blocks(document.body, document, file_format):
        if kind == "title" and has_title:  # HTML and Markdown often give every chapter an <h1>
            kind, level = "heading", 0
        has_title = has_title or kind == "title"
        if kind == "heading":
            heading = text.strip()
        elif kind == "paragraph" and ABSTRACT_HEADING.fullmatch(heading) and len(reading.spans) < 20:
            kind = "abstract"
        elif kind == "paragraph" and REFERENCES_HEADING.fullmatch(heading) and YEAR.search(text) and len(text) < 2500:
            kind = "reference"
        elif kind == "paragraph" and CAPTION.match(text):
            kind = "caption"
        reading.add_text(kind, text, level)


def _blocks(node: Any, document: Any, file_format: str) -> Iterator[tuple[SpanKind, str, int]]:
    label, layer = node.label.value, node.content_layer.value
    children = [reference.resolve(document) for reference in node.children]
    # Docling counts footnotes, and whatever comes before a web page's first heading, as furniture.
    if layer != "body" and not (layer == "furniture" and (label in ("footnote", "inline") or file_format == "html")):
        return
    if label == "inline":
        kind: SpanKind = "footnote" if layer != "body" and file_format == "docx" else "paragraph"
        if kind == "paragraph" or children[0].label.value == "footnote":
            yield kind, _inline_text(children), 0
    elif label == "table":
        yield from (("caption", _text(caption.resolve(document), document), 0) for caption in node.captions)
        yield "table", _markdown(node.data.grid), 0
        yield from (("footnote", _text(note.resolve(document), document), 0) for note in node.footnotes)
    else:
        is_caption_of_table = label == "caption" and any(
            node.self_ref == caption.cref for table in document.tables for caption in table.captions
        )
        if hasattr(node, "text") and not is_caption_of_table:
            yield _KINDS.get(label, "paragraph"), _text(node, document), getattr(node, "level", 1)
        if hasattr(node, "text") and not node.text and children and children[0].label.value == "inline":
            children = children[1:]
        for child in children:
            yield from _blocks(child, document, file_format)


def _text(node: Any, document: Any) -> str:
    """An item with mixed formatting keeps its text in an inline group."""
    first = node.children[0].resolve(document) if node.children and not node.text else None
    return (
        _inline_text([child.resolve(document) for child in first.children])
        if first and first.label.value == "inline"
        else str(node.text)
    )


def _inline_text(pieces: list[Any]) -> str:
    return "".join(
        f"${piece.text}$" if piece.label.value == "formula" else getattr(piece, "text", "") for piece in pieces
    )


def _markdown(grid: list[list[Any]]) -> str:
    rows = []
    for number, cells in enumerate(grid):
        # A cell that spans several places is listed at each, and written at the first.
        texts = [
            cell.text if (cell.start_row_offset_idx, cell.start_col_offset_idx) == (number, column) else ""
            for column, cell in enumerate(cells)
        ]
        rows.append("| " + " | ".join(table_cell(" ".join(text.split())) for text in texts) + " |")
    return "\n".join([rows[0], header_rule(len(grid[0])), *rows[1:]]) if rows else ""
