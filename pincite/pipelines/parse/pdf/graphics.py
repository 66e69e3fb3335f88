"""What a page shows besides typed text: ruling lines, pictures and scanned print.

All are found in the pixels, so drawn and scanned pages are treated alike.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from pincite.pipelines.parse.pdf.geometry import Box
from pincite.pipelines.parse.pdf.raster import Pixels, Raster, crop

_EDGE = 10  # of 255
_SHORTEST_RULE = 9  # points
_SMALLEST_PICTURE = 24
_MIN_SCANNED_LINES = 3


@dataclass
class Graphics:
    rules: list[Box]  # thin boxes, level or upright; the edges of shaded areas count
    pictures: list[Box]

    def turned(self, turn: int) -> "Graphics":
        return Graphics([rule.turned(turn) for rule in self.rules], [picture.turned(turn) for picture in self.pictures])


def find_graphics(raster: Raster, scanned_text: Iterable[Box] = ()) -> Graphics:
    grey, zoom = raster.backdrop, raster.zoom
    level, upright = _edges(grey, 0), _edges(grey, 1)
    for box in scanned_text:
        crop(level, box, zoom)[:] = crop(upright, box, zoom)[:] = 0
    if not level.any():
        return Graphics([], [])
    length = round(_SHORTEST_RULE * zoom) | 1
    level_rules, upright_rules = _opened(level, 1, length), _opened(upright, length, 1)
    rules = [box for box in _parts(_grown(level_rules, 3, 3), zoom) if box.height < 6]
    rules += [box for box in _parts(_grown(upright_rules, 3, 3), zoom) if box.width < 6]

    # A picture is a cluster of marks that holds something besides straight lines.
    marks = level | upright
    curves = marks & ~_grown(level_rules | upright_rules, 5, 5)
    if cv2.countNonZero(curves) < 100:
        return Graphics(rules, [])
    clusters = _parts(_grown(marks, length, length)[::3, ::3], zoom / 3)
    pictures = [
        box
        for box in clusters
        if min(box.width, box.height) > _SMALLEST_PICTURE + _SHORTEST_RULE
        and crop(curves, box, zoom).mean() > 0.004 * 255
    ]
    return Graphics(rules, pictures)


def dark_marks(raster: Raster) -> Pixels:
    """255 wherever the page without its typed text is clearly darker than what is around it."""
    return np.asarray(
        cv2.adaptiveThreshold(raster.backdrop, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 25, 25),
        dtype=np.uint8,
    )


def looks_like_print(marks: Pixels, zoom: float) -> bool:
    """Whether most of an area's marks lie in several long, low rows of separate letters."""
    if not marks.any():
        return False
    for view in (marks, np.ascontiguousarray(marks.T)):
        rows = [
            ink
            for box in _parts(_grown(view, 1, round(7 * zoom)), zoom)
            if 3 < box.height < 30
            and box.width > 10 * box.height
            and 0.1 < (ink := crop(view, box, zoom)).mean() / 255 < 0.6
        ]
        if len(rows) >= _MIN_SCANNED_LINES and sum(map(np.count_nonzero, rows)) > 0.5 * np.count_nonzero(view):
            return True
    return False


def _edges(grey: Pixels, axis: int) -> Pixels:
    edges = np.zeros_like(grey)
    if min(grey.shape) > 1:
        before, after, into = (
            (grey[:-1], grey[1:], edges[1:]) if axis == 0 else (grey[:, :-1], grey[:, 1:], edges[:, 1:])
        )
        into[:] = cv2.threshold(cv2.absdiff(before, after), _EDGE, 255, cv2.THRESH_BINARY)[1]
    return edges


def _opened(mask: Pixels, height: int, width: int) -> Pixels:
    return np.asarray(cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((height, width), np.uint8)), dtype=np.uint8)


def _grown(mask: Pixels, height: int, width: int) -> Pixels:
    return np.asarray(cv2.dilate(mask, np.ones((height, width), np.uint8)), dtype=np.uint8)


def _parts(mask: Pixels, zoom: float) -> list[Box]:
    outlines, _ = cv2.findContours(np.ascontiguousarray(mask), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [Box(x / zoom, y / zoom, (x + w) / zoom, (y + h) / zoom) for x, y, w, h in map(cv2.boundingRect, outlines)]
