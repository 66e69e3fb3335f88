"""A first look at one page: which of its words can be believed, and what only OCR can settle."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pymupdf

from pincite.pipelines.parse.patterns import FIGURE_CAPTION
from pincite.pipelines.parse.pdf.fonts import UNMAPPED, garbled_fonts
from pincite.pipelines.parse.pdf.geometry import Box, TextLine, Word
from pincite.pipelines.parse.pdf.glyphs import mark_outlines, read_text_layer
from pincite.pipelines.parse.pdf.graphics import dark_marks, looks_like_print
from pincite.pipelines.parse.pdf.lines import build_lines
from pincite.pipelines.parse.pdf.raster import Raster, crop, shares_set
from pincite.pipelines.parse.pdf.visibility import overprinted_words, unseen_words
from pincite.pipelines.parse.sight import MIN_CONTRAST, MIN_POINTS
from pincite.schemas.records import Technique, Unseen
from pincite.text.clean import storable

OCR_LAYER = "<OCR layer>"

_SCAN_COVERAGE = 0.5
_SMALLEST_IMAGE = 0.01  # of the page
_FEW_WORDS = 30
_CAPTION_REACH = 40  # points


@dataclass
class Survey:
    number: int
    box: Box
    drawing: pymupdf.DisplayList
    raster: Raster
    lines: list[TextLine]  # seen and believed
    doubted: dict[str, list[Word]]  # a garbled font's words by its name, and a scan's OCR layer
    regions: list[Box]  # where print stands that no text layer holds
    unseen: list[Unseen]

    @property
    def wants_ocr(self) -> bool:
        return bool(self.doubted or self.regions)


def survey_page(page: pymupdf.Page, all_layers: pymupdf.Page | None, *, ocr_figures: bool) -> Survey:
    """`all_layers` is the same page with every optional layer switched on, if the document has any."""
    number, box = page.number + 1, Box(*page.rect)
    drawing = page.get_displaylist()
    raster = Raster.of(drawing)
    layer = read_text_layer(page, drawing)
    hidden = unseen_words(layer.words, raster, box)
    pale = (word for word, technique in hidden.items() if technique == "background-colour")
    # White letters that leave ink may have a black outline.
    if any(
        crop(raster.text_ink, word.box.on_page(word.turn), raster.zoom).max(initial=0) >= MIN_CONTRAST for word in pale
    ):
        mark_outlines(layer.words, drawing)
        hidden = unseen_words(layer.words, raster, box)
    words = [painted.word for painted in layer.words]
    images = [_clipped(image, box) for image in layer.images]
    images = [image for image in images if min(image.width, image.height) > 0]

    scanned = _ocr_layer(words, hidden, images, raster, box)
    hidden = {word: technique for word, technique in hidden.items() if word not in scanned}
    seen = [word for word in words if word not in hidden and word not in scanned]
    doubted = garbled_fonts(seen)
    garbled = {word for found in doubted.values() for word in found}
    lines = build_lines((word for word in seen if word not in garbled), number)
    if smothered := dict(overprinted_words(lines, raster)):
        hidden |= {word: "behind-text" for word, is_repeat in smothered.items() if not is_repeat}
        lines = [
            line.with_words(kept) for line in lines if (kept := [word for word in line.words if word not in smothered])
        ]
    if scanned:
        doubted[OCR_LAYER] = list(scanned)

    unseen = list(unseen_runs(words, hidden, number))
    unseen += (
        Unseen(technique="actual-text", text=storable(text), page=number, box=None) for text in layer.replacements
    )
    if all_layers:
        unseen += _switched_off(all_layers, words, number)
    captions = [line.box.on_page(line.turn) for line in lines if FIGURE_CAPTION.match(line.text)]
    regions = [] if scanned else _print_regions(len(seen), captions, images, raster, box, ocr_figures)
    return Survey(number, box, drawing, raster, lines, doubted, regions, unseen)


def unseen_runs(words: Sequence[Word], hidden: Mapping[Word, Technique], page: int) -> Iterator[Unseen]:
    for technique, group in groupby(words, hidden.get):
        run = list(group)
        text = UNMAPPED.sub("", "".join(word.text if word.glued else f" {word.text}" for word in run)).strip()
        if technique and text:
            box = Box.around(word.box.on_page(word.turn) for word in run)
            yield Unseen(technique=technique, text=text, page=page, box=list(box))


def _clipped(image: Box, page: Box) -> Box:
    return Box(max(image.x0, page.x0), max(image.y0, page.y0), min(image.x1, page.x1), min(image.y1, page.y1))


def _ocr_layer(
    words: list[Word], hidden: Mapping[Word, Technique], images: list[Box], raster: Raster, page: Box
) -> dict[Word, None]:
    """The unseen words that stand on ink in a scan, in drawing order. OCR checks them before they count."""
    candidates = [word for word in words if word in hidden and hidden[word] != "off-page"]
    if len(candidates) < len(words) / 2 and not any(image.area > 0.1 * page.area for image in images):
        return {}
    candidates = [
        word for word in candidates if any(image.holds_centre_of(word.box.on_page(word.turn)) for image in images)
    ]
    if not candidates:
        return {}
    marks = dark_marks(raster)
    boxes = np.array([word.box.on_page(word.turn) for word in candidates])
    on_ink = shares_set(marks // 255, boxes * raster.zoom) > 0.01
    inked = [
        word for word, is_inked in zip(candidates, on_ink, strict=True) if is_inked and word.style.size >= MIN_POINTS
    ]
    if sum(image.area for image in images) > _SCAN_COVERAGE * page.area and len(candidates) > len(words) / 2:
        # A layer that has slipped off its ink goes whole to OCR, which will replace it.
        return dict.fromkeys(inked if len(inked) > 0.8 * len(candidates) else candidates)
    area = Box.around(word.box.on_page(word.turn) for word in inked or candidates)
    return dict.fromkeys(inked) if looks_like_print(crop(marks, area, raster.zoom), raster.zoom) else {}


def _print_regions(
    words: int, captions: list[Box], images: list[Box], raster: Raster, page: Box, ocr_figures: bool
) -> list[Box]:
    """Where print stands that is not typed. A captioned figure's labels count only on request."""
    large = [image for image in images if image.area > _SMALLEST_IMAGE * page.area]
    figures = [image for image in large if any(image.shared_height(caption) > -_CAPTION_REACH for caption in captions)]
    others = [image for image in large if image not in figures]
    requested = large if ocr_figures else []
    # Scanners often store a page as many strips, and some programs draw letters as outlines.
    if not others and words > 10 * _FEW_WORDS and sum(image.area for image in images) < 0.8 * page.area:
        return requested
    marks = dark_marks(raster)
    if not words:
        return [page] if np.count_nonzero(marks) > 20 else []
    for figure in figures:
        crop(marks, figure, raster.zoom)[:] = 0
    if looks_like_print(marks, raster.zoom):
        return [page]
    if words < _FEW_WORDS and not captions and marks.any():
        return large
    return requested or [image for image in others if looks_like_print(crop(marks, image, raster.zoom), raster.zoom)]


def _switched_off(all_layers: pymupdf.Page, words: list[Word], page: int) -> Iterator[Unseen]:
    drawn = {(word.text, round(word.x0), round(word.baseline)) for word in words}
    everything = [painted.word for painted in read_text_layer(all_layers, all_layers.get_displaylist()).words]
    extra = [word for word in everything if (word.text, round(word.x0), round(word.baseline)) not in drawn]
    return unseen_runs(everything, dict.fromkeys(extra, "hidden-layer"), page)
