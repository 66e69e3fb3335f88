"""A page as pixels, with and without its text. The difference is what the text adds to the page."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from pincite.pipelines.parse.pdf.geometry import Box

Pixels = NDArray[np.uint8]

_LONG_SIDE = 1200
_MAX_LONG_SIDE = 2400


@dataclass
class Raster:
    zoom: float
    shown: Pixels
    textless: Pixels

    @classmethod
    def of(cls, drawing: pymupdf.DisplayList) -> Self:
        long_side = max(drawing.rect.width, drawing.rect.height, 1)
        zoom = min(max(1.5, _LONG_SIDE / long_side), _MAX_LONG_SIDE / long_side)
        return cls(zoom, render(drawing, zoom), render(drawing, zoom, with_text=False))

    @cached_property
    def text_ink(self) -> Pixels:
        """How far the text changes each pixel, in the colour channel that it changes most."""
        red, green, blue = cv2.split(cv2.absdiff(self.shown, self.textless))
        return np.asarray(cv2.max(red, cv2.max(green, blue)), dtype=np.uint8)

    @cached_property
    def backdrop(self) -> Pixels:
        """The page without its text, in grey."""
        return np.asarray(cv2.cvtColor(self.textless, cv2.COLOR_RGB2GRAY), dtype=np.uint8)


def render(drawing: pymupdf.DisplayList, zoom: float, *, with_text: bool = True) -> Pixels:
    arguments = drawing.this, mupdf.FzMatrix(zoom, 0, 0, zoom, 0, 0), mupdf.fz_device_rgb(), 0
    if with_text:
        drawn = mupdf.fz_new_pixmap_from_display_list(*arguments)
    else:
        everywhere = [mupdf.ll_fz_make_rect(-1e6, -1e6, 1e6, 1e6)]
        drawn = mupdf.fz_new_pixmap_from_display_list_culling_text2(*arguments, everywhere)
    pixmap = pymupdf.Pixmap("raw", drawn)
    pixels = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, 3)
    # The two calls round the page's size differently.
    return pixels[: max(1, int(drawing.rect.height * zoom)), : max(1, int(drawing.rect.width * zoom))]


def crop(image: Pixels, box: Box, zoom: float) -> Pixels:
    x0, y0, x1, y1 = (max(0, round(edge * zoom)) for edge in box)
    return image[y0 : max(y1, y0 + 1), x0 : max(x1, x0 + 1)]


def shares_set(mask: Pixels, boxes: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each box, given in pixels along the last axis, the share of it in which `mask` is 1."""
    sums = cv2.integral(mask)
    height, width = mask.shape
    edges = np.rint(boxes).astype(np.int64)
    edges[..., 2:] = np.maximum(edges[..., 2:], edges[..., :2] + 1)
    area = (edges[..., 2] - edges[..., 0]) * (edges[..., 3] - edges[..., 1])
    x0, y0, x1, y1 = np.moveaxis(edges.clip(0, [width, height, width, height]), -1, 0)
    return np.asarray((sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]) / area)
