"""Reading from a page's pixels what its text layer cannot be trusted for."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from pincite.models.ocr import ReadLine, can_read, find_lines, read_line
from pincite.pipelines.parse.options import ReadOptions
from pincite.pipelines.parse.pdf.fonts import UNMAPPED
from pincite.pipelines.parse.pdf.geometry import Box, TextLine, Word
from pincite.pipelines.parse.pdf.lines import build_lines
from pincite.pipelines.parse.pdf.opening import open_document
from pincite.pipelines.parse.pdf.raster import Pixels, crop, render
from pincite.pipelines.parse.pdf.survey import OCR_LAYER
from pincite.pipelines.parse.pdf.visibility import overlapping_pairs
from pincite.pipelines.screen.scorer import UNCERTAIN, instruction_score
from pincite.schemas.records import OcrWord, Recognised
from pincite.text.fold import folded_words, squeezed
from pincite.watchdog import progress_made

_LONG_SIDE = 2200  # pixels: 200 to the inch on a letter page
_MAX_LONG_SIDE = 4400
_SEARCH_SIDE = 1024
_SMALL_PRINT = 11  # pixels high in the search image; lines any lower begin to merge or vanish
_SAMPLED_LINES = 4  # of the long lines, and as many again of those with numbers
_AGREEMENT = 97  # percent of letters
_LEGIBLE = 0.75


def recognise_page(path: Path, file_format: str, number: int, options: ReadOptions) -> Recognised:
    document = open_document(path, file_format, options.passwords)  # bitmap fonts draw only while it is open
    survey = document.survey(number, ocr_figures=options.ocr_figures)
    long_side = max(survey.box.width, survey.box.height)
    zoom = min(max(_LONG_SIDE / long_side, 2.2), _MAX_LONG_SIDE / long_side)
    image = render(survey.drawing, zoom)
    trusted = [name for name, words in survey.doubted.items() if _matches_ink(name, words, image, zoom)]

    # Scraps of sound type, such as raised marks, would only leave holes in a page that is read afresh.
    if sum(len(words) * (1 if name in trusted else -1) for name, words in survey.doubted.items()) < 0:
        trusted = []
    believed = [word for line in survey.lines for word in line.words]
    believed += [word for name in trusted for word in survey.doubted[name]]
    false = [word for name, words in survey.doubted.items() if name not in trusted for word in words]
    regions = survey.regions + [word.box.on_page(word.turn).grown(word.style.size) for word in false]
    if not regions:
        return Recognised(words=[], legible=True, trusted=trusted)
    if len(false) > len(believed) or (OCR_LAYER in survey.doubted and OCR_LAYER not in trusted):
        regions = [survey.box]
    words, legible = _read_image(_masked(image, regions, believed, zoom), zoom)
    # A font that OCR could not read either is not made good by finding nothing.
    return Recognised(
        words=words, legible=legible and bool(words or set(survey.doubted) <= set(trusted)), trusted=trusted
    )


def _matches_ink(name: str, words: list[Word], image: Pixels, zoom: float) -> bool:
    lines = build_lines(words, 0)
    text = " ".join(line.text for line in lines)
    if UNMAPPED.search(text) and (name != OCR_LAYER or len(UNMAPPED.findall(text)) > len(text) / 100):
        return False
    # A sample cannot vouch for a line that gives orders, or for one laid over another.
    if name == OCR_LAYER and (instruction_score(text) >= UNCERTAIN or any(overlapping_pairs(lines))):
        return False
    if not can_read(text):  # OCR would do worse than the layer
        return name == OCR_LAYER or "".join(text.split()).isprintable()
    long = [line for line in lines if len(line.text) >= 20] or lines
    if name != OCR_LAYER:  # a sound font matches word for word
        sample = long[:: max(1, len(long) // _SAMPLED_LINES)]
        return sum(
            folded_words(line.text) == folded_words(_read_box(line, image, zoom)) for line in sample
        ) > 0.7 * len(sample)
    numeric = [line for line in lines if re.search(r"\d", line.text)]
    checked = dict.fromkeys(
        line for found in (long, numeric) for line in found[:: max(1, len(found) // _SAMPLED_LINES)]
    )
    pairs = [(squeezed(line.text), squeezed(_read_box(line, image, zoom))) for line in checked]
    agreement = sum(fuzz.ratio(*pair) * len(pair[0]) for pair in pairs) / max(1, sum(len(said) for said, _ in pairs))
    wrong_numbers = sum(re.sub(r"\D", "", said) != re.sub(r"\D", "", inked) for said, inked in pairs)
    return agreement >= _AGREEMENT and wrong_numbers <= len(pairs) / 8 and _covers_the_print(words, image, zoom)


def _covers_the_print(words: list[Word], image: Pixels, zoom: float) -> bool:
    """A layer can be right as far as it goes but leave out a column, or go on where the page is blank."""
    layer, print_ = np.zeros((2, *image.shape[:2]), np.uint8)
    boxes = [word.box.on_page(word.turn) for word in words]
    for word, box in zip(words, boxes, strict=True):
        crop(layer, box.grown(word.style.size), zoom)[:] = 1
    for corners in find_lines(image, _SEARCH_SIDE / max(image.shape)):
        crop(print_, Box(*corners.min(axis=0), *corners.max(axis=0)), 1)[:] = 1
    on_print = sum(bool(crop(print_, box, zoom).any()) for box in boxes)
    return bool((layer & print_).sum() >= 0.9 * print_.sum()) and on_print >= 0.95 * len(boxes)


def _read_box(line: TextLine, image: Pixels, zoom: float) -> str:
    strip = crop(image, line.box.grown(0.2 * line.size).on_page(line.turn), zoom)
    return read_line(np.ascontiguousarray(np.rot90(strip, -line.turn))).text if strip.size else ""


def _masked(image: Pixels, regions: Sequence[Box], believed: Sequence[Word], zoom: float) -> Pixels:
    """The regions alone, without the words that are known already."""
    masked = np.full_like(image, 255)
    for region in regions:
        crop(masked, region, zoom)[:] = crop(image, region, zoom)
    for word in believed:
        if not word.slanted:
            crop(masked, word.box.on_page(word.turn).grown(0.3), zoom)[:] = 255
    return masked


def _read_image(image: Pixels, zoom: float) -> tuple[list[OcrWord], bool]:
    quads = _find_all_lines(image)
    turn = _direction(image, quads)
    words: list[OcrWord] = []
    read_well = read_badly = 0.0
    for quad in sorted(quads, key=lambda quad: Box(*quad[0], *quad[2]).turned(turn).y):
        progress_made()
        width, height = _sides(quad, turn)
        own_turn = (turn + 1) % 4 if height > 2 * width and height > 80 else turn  # an axis label, or a stamp
        line = read_line(strip := _strip(image, quad, own_turn))
        if line.confidence >= 0.5:
            box = Box(*(quad.min(axis=0) / zoom).tolist(), *(quad.max(axis=0) / zoom).tolist()).turned(own_turn)
            words += _words(line, box, round(_type_size(strip, line.text) / zoom, 1), own_turn)
        if width > 4 * height:
            is_good = line.confidence >= _LEGIBLE and len(line.text) > 0.4 * width / height
            read_well, read_badly = read_well + width * is_good, read_badly + width * (not is_good)
    return words, read_badly <= 0.5 * read_well or read_badly < image.shape[1]


def _find_all_lines(image: Pixels) -> list[NDArray[np.float32]]:
    zoom = min(1, _SEARCH_SIDE / max(image.shape))
    quads = find_lines(image, zoom)
    heights = [min(_sides(quad, 0)) * zoom for quad in quads]
    if max(image.shape) > 1.2 * _LONG_SIDE or (heights and np.median(heights) < _SMALL_PRINT):
        progress_made()
        quads = find_lines(image, min(1, 2 * zoom))
    return [quad for quad in quads if min(_sides(quad, 0)) >= 4]


def _direction(image: Pixels, quads: list[NDArray[np.float32]]) -> int:
    """The shape of the lines gives the axis of writing; which way they read better gives its direction."""
    sides = [_sides(quad, 0) for quad in quads]
    turn = int(
        sum(height for width, height in sides if height > 2 * width)
        > sum(width for width, height in sides if width > 2 * height)
    )
    longest = sorted(quads, key=lambda quad: -_sides(quad, turn)[0])[:3]

    def confidence(turn: int) -> Iterator[float]:
        strips = (_strip(image, quad, turn) for quad in longest)
        return (read_line(strip[:, : 10 * strip.shape[0]], careful=True).confidence for strip in strips)

    if next(confidence(turn), 1) > 0.97:
        return turn
    return turn + 2 if sum(confidence(turn + 2)) > sum(confidence(turn)) + 0.1 else turn


def _sides(quad: NDArray[np.float32], turn: int) -> tuple[float, float]:
    across, down = float(np.linalg.norm(quad[1] - quad[0])), float(np.linalg.norm(quad[3] - quad[0]))
    return (down, across) if turn % 2 else (across, down)


def _strip(image: Pixels, quad: NDArray[np.float32], turn: int) -> Pixels:
    """The line cut out, straightened and turned to read from left to right."""
    width, height = (max(1, round(side)) for side in _sides(quad, turn))
    corners = np.roll(quad, turn, axis=0)[[0, 1, 3]]
    matrix = cv2.getAffineTransform(corners, np.array([[0, 0], [width, 0], [0, height]], np.float32))
    return np.asarray(cv2.warpAffine(image, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE), dtype=np.uint8)


def _type_size(strip: Pixels, text: str) -> float:
    """In pixels, from the height of the ink. The detector's boxes say little about it."""
    _, ink = cv2.threshold(cv2.cvtColor(strip, cv2.COLOR_RGB2GRAY), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    blank = np.flatnonzero(~ink.any(axis=1))
    middle = len(ink) // 2
    height = blank[blank > middle].min(initial=len(ink)) - blank[blank < middle].max(initial=-1) - 1
    has_descenders = re.search(r"[gjpqy()\[\]\u3000-\uffff]", text)
    return float(np.clip(height / (0.92 if has_descenders else 0.72), 0.45 * len(ink), 0.95 * len(ink)))


def _words(line: ReadLine, box: Box, size: float, turn: int) -> Iterator[OcrWord]:
    xs = [box.x0 + position * box.width for position in line.positions]
    for match in re.finditer(r"\S+", line.text):
        half = (0.5 if match[0][-1] > "\u3000" else 0.27) * size
        x0, x1 = xs[match.start()] - half, xs[match.end() - 1] + half
        # The model places a letter only roughly, so the spaces of ordinary text are evened out.
        if match.end() + 1 < len(xs) and (gap := xs[match.end() + 1] - half - x1) < 1.4 * size:
            x1 += gap - 0.25 * size
        yield OcrWord(text=match[0], x0=x0, x1=max(x1, x0 + 0.1), baseline=box.y + 0.3 * size, size=size, turn=turn)
