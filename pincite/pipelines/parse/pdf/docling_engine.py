"""Docling's PDF pipelines as the judge of layout. The text still comes from the page's screened lines."""

import io
from collections import defaultdict
from typing import Any

import pymupdf

from pincite.errors import PinciteError
from pincite.pipelines.parse.pdf.blocks import Block, whole_lines
from pincite.pipelines.parse.pdf.cells import table_grid
from pincite.pipelines.parse.pdf.content import PageContent
from pincite.pipelines.parse.pdf.geometry import Box
from pincite.pipelines.parse.pdf.tables import level_rules
from pincite.schemas.records import SpanKind
from pincite.watchdog import progress_made

Regions = list[tuple[Box, SpanKind]]

_PAGES_AT_ONCE = 4
_KINDS: dict[str, SpanKind] = {
    "section_header": "heading",
    "caption": "caption",
    "footnote": "footnote",
    "formula": "formula",
    "table": "table",
    "picture": "figure",
}


def docling_regions(document: pymupdf.Document, *, native: bool) -> dict[int, Regions]:
    """Each page's regions in reading order. The native pipeline has no models, and gives single lines."""
    try:
        from docling.datamodel.base_models import DocumentStream, InputFormat
        from docling.datamodel.pipeline_options import PdfPipelineOptions
        from docling.document_converter import DocumentConverter, NativePdfFormatOption, PdfFormatOption

        layout_only = PdfPipelineOptions(do_ocr=False, do_table_structure=False)
        option = NativePdfFormatOption() if native else PdfFormatOption(pipeline_options=layout_only)
        converter = DocumentConverter([InputFormat.PDF], {InputFormat.PDF: option})
        converter.initialize_pipeline(InputFormat.PDF)
    except Exception as error:
        raise PinciteError(
            f"Docling's PDF engine could not start ({str(error).partition(chr(10))[0]}). Install pincite with its "
            '`docling` extra and go online for the models, or set parse.engine = "pincite".'
        ) from None

    content = document.tobytes()  # decrypted
    regions: dict[int, Regions] = defaultdict(list)
    for first in range(1, document.page_count + 1, _PAGES_AT_ONCE):
        progress_made()
        stream = DocumentStream(name="document.pdf", stream=io.BytesIO(content))
        converted: Any = converter.convert(stream, page_range=(first, first + _PAGES_AT_ONCE - 1)).document
        for item, _ in converted.iterate_items():
            for place in item.prov:
                box = place.bbox.to_top_left_origin(converted.pages[place.page_no].size.height)
                regions[place.page_no].append((Box(*box.as_tuple()), _KINDS.get(item.label.value, "paragraph")))
    return regions


def claim_lines(page: PageContent, regions: Regions) -> list[Block]:
    """Moves the lines that lie in a region out of the page. The rest are left for the quick path."""
    blocks = []
    for area, kind in regions:
        lines = [line for line in page.lines if not line.turn and area.grown(1).holds_centre_of(line.box)]
        if not lines:
            continue
        page.lines = [line for line in page.lines if line not in lines]
        if kind == "table":
            area = Box.around(line.box for line in lines)
            upright = [rule for rule in page.graphics.rules if rule.height > rule.width]
            blocks.append(
                Block(lines, kind, grid=table_grid(lines, area, level_rules(page.graphics), upright), area=area)
            )
        else:
            blocks.append(Block(whole_lines(lines), kind, column=area))
    if blocks and page.method == "text":
        page.method = "docling"
    return blocks
