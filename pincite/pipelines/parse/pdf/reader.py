"""Reading a whole PDF, or an image of a page."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pymupdf

from pincite.errors import DocumentError
from pincite.pipelines.parse.options import ReadOptions
from pincite.pipelines.parse.pdf.compose import Vocabulary, compose_span
from pincite.pipelines.parse.pdf.content import PageContent, page_content
from pincite.pipelines.parse.pdf.docling_engine import claim_lines, docling_regions
from pincite.pipelines.parse.pdf.front import read_front_matter
from pincite.pipelines.parse.pdf.furniture import printed_labels, remove_furniture
from pincite.pipelines.parse.pdf.geometry import Box
from pincite.pipelines.parse.pdf.kinds import label_abstract, rank_headings
from pincite.pipelines.parse.pdf.layout import Typography, page_blocks
from pincite.pipelines.parse.pdf.opening import open_document
from pincite.pipelines.parse.pdf.paragraphs import join_paragraphs
from pincite.pipelines.parse.pdf.references import with_reference_entries
from pincite.pipelines.parse.pdf.symbols import Sightings, mend_symbols
from pincite.pipelines.parse.pdf.table_model import modelled_tables
from pincite.pipelines.parse.reading import Reading
from pincite.schemas.records import Page, Recognised, Region
from pincite.text.invisible import invisible_runs
from pincite.watchdog import progress_made

_SMALLEST_FIGURE = 0.03  # of the page; smaller pictures are logos


def read_pdf(path: Path, file_format: str, options: ReadOptions, ocr: Mapping[int, Recognised]) -> Reading:
    document = open_document(path, file_format, options.passwords)
    if (count := document.shown.page_count) > options.max_pages:
        raise DocumentError(f"it has {count:,} pages, over the limit of {options.max_pages:,}; raise limits.pages")

    reading = Reading()
    pages = []
    sightings: Sightings = {}
    for number in range(1, count + 1):
        progress_made()
        try:
            survey = document.survey(number, ocr_figures=options.ocr_figures)
        except (pymupdf.mupdf.FzErrorBase, RuntimeError):  # one damaged page need not cost the others
            pages.append(PageContent(number, Box(0, 0, 1, 1), "unread"))
            continue
        if survey.wants_ocr and number not in ocr:
            reading.wants_ocr.append(number)
        is_mended = mend_symbols(survey, sightings)
        pages.append(page := page_content(survey, ocr.get(number)))
        page.method = "text+ocr" if is_mended and page.method == "text" else page.method
        reading.unseen += page.unseen + invisible_runs("\n".join(line.text for line in page.lines), number)
        reading.figures += [
            Region(page=number, box=list(box))
            for box in page.graphics.pictures
            if box.area > _SMALLEST_FIGURE * page.box.area
        ]
        pymupdf.TOOLS.store_shrink(100 if number % 20 == 0 else 0)

    typography = Typography.of(pages)
    margins = remove_furniture(pages, typography.body.size)
    regions = (
        {}
        if options.engine == "pincite"
        else docling_regions(document.shown, native=options.engine == "docling-native")
    )
    blocks = []
    for page in pages:
        progress_made()
        blocks += claim_lines(page, regions.get(page.number, []))
        blocks += page_blocks(page, typography, partial(modelled_tables, document.shown))
    vocabulary = Vocabulary(blocks)
    reading.metadata = read_front_matter(blocks, margins, document.shown, typography.body, vocabulary)
    blocks = join_paragraphs(with_reference_entries(blocks))
    label_abstract(blocks, typography.body)
    rank_headings(blocks)
    for block in blocks:
        reading.add(compose_span(block, vocabulary), block.level)

    for name in ("title", "author", "subject", "keywords", "creator", "producer"):
        reading.drop("metadata", (document.shown.metadata or {}).get(name) or "")

    labels = printed_labels(margins) or _declared_labels(document.shown)
    reading.pages = [Page(page=page.number, label=labels.get(page.number), method=page.method) for page in pages]
    return reading


def _declared_labels(document: pymupdf.Document) -> dict[int, str]:
    """The file's own labels, where they are plainly page numbers: nobody sees them on the page."""
    labels = {page.number + 1: page.get_label() for page in document.pages()} if document.get_page_labels() else {}
    return {number: label for number, label in labels.items() if label.isalnum() and len(label) <= 8}
