"""Drawing pages with a place on them marked."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pymupdf

from pincite.errors import PinciteError
from pincite.schemas.records import Line

_LONG_SIDE = 1400  # pixels
_READING_SIDE = 2000
_MAX_PAGES = 4
_YELLOW = 0xFFE97F
_RED = 0xFFB0B0
_SURROUNDINGS = 90  # points


class DrawnPage(NamedTuple):
    png: bytes
    width: float  # in points
    height: float


def plain_page(blob: Path, passwords: Sequence[str], number: int) -> DrawnPage:
    with _open(blob, passwords) as document:
        page = document[number - 1]
        zoom = _READING_SIDE / max(page.rect.width, page.rect.height)
        return DrawnPage(page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom)).tobytes("png"), *page.rect.br)


def highlighted_pages(blob: Path, passwords: Sequence[str], lines: list[Line]) -> bytes:
    """One PNG of the pages that the lines stand on, side by side."""
    images = []
    with _open(blob, passwords) as document:
        for number in sorted({line["page"] for line in lines})[:_MAX_PAGES]:
            boxes = [(line["x0"], line["y0"], line["x1"], line["y1"]) for line in lines if line["page"] == number]
            page = document[number - 1]
            images.append(_draw(page, page.rect, boxes, _YELLOW))
    sheet = pymupdf.Pixmap(
        pymupdf.csRGB, (0, 0, sum(image.width for image in images), max(image.height for image in images))
    )
    sheet.clear_with(255)
    left = 0
    for image in images:
        image.set_origin(left, 0)
        sheet.copy(image, image.irect)
        left += image.width
    return bytes(sheet.tobytes("png"))


def marked_crop(blob: Path, passwords: Sequence[str], number: int, box: Sequence[float] | None) -> bytes:
    """A PNG of the strip of a page around a box, or of the whole page if the box is not on it."""
    with _open(blob, passwords) as document:
        page = document[number - 1]
        strip = page.rect & (0, box[1] - _SURROUNDINGS, page.rect.x1, box[3] + _SURROUNDINGS) if box else page.rect
        return bytes(_draw(page, page.rect if strip.is_empty else strip, [box] if box else [], _RED).tobytes("png"))


def _open(blob: Path, passwords: Sequence[str]) -> pymupdf.Document:
    if not blob.exists():
        raise PinciteError(
            "There is no copy of this file to draw. A bundle has them if it was exported with --sources. In a corpus, "
            "`pincite build` restores it, unless network.discard_downloads is set."
        )
    document = pymupdf.open(blob)
    if document.needs_pass and not any(map(document.authenticate, passwords)):
        raise PinciteError("This document is encrypted. Give its password with `pincite build --password`.")
    return document


def _draw(page: pymupdf.Page, area: pymupdf.Rect, boxes: Sequence[Sequence[float]], colour: int) -> pymupdf.Pixmap:
    zoom = _LONG_SIDE / max(page.rect.width, page.rect.height)
    image = page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), clip=area)
    tinted = pymupdf.Pixmap(image, 0)
    tinted.set_origin(image.x, image.y)
    tinted.tint_with(0x000000, colour)
    for box in boxes:
        image.copy(tinted, (pymupdf.Rect(box) * zoom).irect)
    return image
