"""Which words a reader can see, judged from the rendered page.

A word is seen if it is large enough to read, changes the pixels where it stands, and those changes
are its own rather than another text's. How it was hidden matters only for naming the finding.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from pymupdf import mupdf

from pincite.pipelines.parse.pdf.geometry import Box, TextLine, Word
from pincite.pipelines.parse.pdf.glyphs import Painted
from pincite.pipelines.parse.pdf.raster import Raster, crop, shares_set
from pincite.pipelines.parse.sight import MIN_CONTRAST, MIN_POINTS
from pincite.schemas.records import Technique

_MIN_INK = 18  # of 255: a thin stroke covers only part of each pixel
_ORDINARY_PAGE = 792  # points; a smaller page is read enlarged
_INKED_GAPS = 0.3
_MAX_LINES_COMPARED = 3000
_ANY_PAINT = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED | mupdf.FZ_STEXT_CLIPPED


def unseen_words(painted: Sequence[Painted], raster: Raster, page: Box) -> dict[Word, Technique]:
    if not painted:
        return {}
    thirds = np.array([_where_ink_must_be(item.word) for item in painted])
    thirds = _in_thirds(thirds, np.array([item.word.turn % 2 for item in painted])) * raster.zoom
    inked = (shares_set((raster.text_ink >= _MIN_INK).view(np.uint8), thirds) > 0.02).sum(axis=1)
    stands_out = (_contrast(painted, thirds, raster) >= MIN_CONTRAST).sum(axis=1) >= 2
    smallest = MIN_POINTS * min(1, max(page.width, page.height) / _ORDINARY_PAGE)

    unseen: dict[Word, Technique] = {}
    for item, inked_thirds, has_contrast in zip(painted, inked.tolist(), stands_out.tolist(), strict=True):
        word = item.word
        is_short = len(word.text) < 3 or word.slanted
        # Outlined and patterned text has colours other than the one that is reported.
        is_plain = item.paint & _ANY_PAINT == mupdf.FZ_STEXT_FILLED
        if not item.paint & _ANY_PAINT:
            unseen[word] = "invisible-mode"
        elif word.style.size < smallest or (
            not is_short and not word.slanted and word.x1 - word.x0 < 0.2 * smallest * sum(map(str.isalnum, word.text))
        ):
            unseen[word] = "too-small"
        elif inked_thirds >= (1 if is_short else 2) and not item.clipped and (has_contrast or not is_plain):
            continue
        elif not page.holds_centre_of(word.box.on_page(word.turn)):
            unseen[word] = "off-page"
        elif not has_contrast:
            unseen[word] = "transparent" if item.alpha < 128 else "background-colour"
        else:
            unseen[word] = "covered-or-clipped"
    return unseen


def _where_ink_must_be(word: Word) -> Box:
    size = word.style.size
    if word.slanted:
        box = word.box.grown(word.x1 - word.x0)
    elif len(word.text) > 2 and word.text.isascii() and word.text[1].isalnum():
        # The body of the letters, clear of the lines above and below.
        box = Box(word.x0, word.baseline - 0.5 * size, word.x1, word.baseline)
    else:  # a comma, a quotation mark or a sum sign can be anywhere about the baseline
        box = Box(word.x0 - 0.1 * size, word.baseline - 0.8 * size, word.x1 + 0.1 * size, word.baseline + 0.3 * size)
    return box.on_page(word.turn)


def _in_thirds(boxes: NDArray[np.float64], axes: NDArray[np.int64]) -> NDArray[np.float64]:
    """Each box cut in three along its own axis."""
    thirds = np.repeat(boxes[:, None, :], 3, axis=1)
    rows = np.arange(len(boxes))
    start, step = boxes[rows, axes], (boxes[rows, axes + 2] - boxes[rows, axes]) / 3
    for third in range(3):
        thirds[rows, third, axes], thirds[rows, third, axes + 2] = (start + third * step, start + (third + 1) * step)
    return thirds


def _contrast(painted: Sequence[Painted], thirds: NDArray[np.float64], raster: Raster) -> NDArray[np.float64]:
    height, width, _ = raster.textless.shape
    x = ((thirds[..., 0] + thirds[..., 2]) / 2).clip(0, width - 1).astype(int)
    colours = np.array([item.colour for item in painted])[:, None, None] >> np.array([16, 8, 0]) & 255
    # Near the top and near the bottom, so that a rule through the word is not taken for its background.
    levels = [
        (thirds[..., 1] * share + thirds[..., 3] * (1 - share)).clip(0, height - 1).astype(int)
        for share in (0.25, 0.75)
    ]
    difference = np.max([np.abs(raster.textless[y, x] - colours).max(axis=2) for y in levels], axis=0)
    return np.asarray(difference * np.array([item.alpha for item in painted])[:, None] / 255)


def overprinted_words(lines: Sequence[TextLine], raster: Raster) -> Iterator[tuple[Word, bool]]:
    """Where two lines share a place, the ink belongs to the one whose spaces are blank.

    Each word of the other comes with whether it only repeats the first, as a shadow or faked bold does.
    """
    for earlier, later in overlapping_pairs(lines):
        shared = Box(max(earlier.box.x0, later.box.x0), 0, min(earlier.box.x1, later.box.x1), 0)
        smudges = {line: _ink_in_spaces(line, shared, raster) for line in (earlier, later)}
        small, large = sorted(smudges, key=lambda line: line.size)
        if large.size > 2 * small.size:  # a pale watermark leaves the text legible; a black headline does not
            loser = small if smudges[small] > _INKED_GAPS else None
        else:
            loser = later if smudges[later] > smudges[earlier] + _INKED_GAPS / 2 else earlier
        if loser:
            winner = later if loser is earlier else earlier
            yield from ((word, word.text in winner.text) for word in loser.words if word.box.shared_width(shared) > 0)


def overlapping_pairs(lines: Sequence[TextLine]) -> Iterator[tuple[TextLine, TextLine]]:
    # Accents, limits and stacked scripts overlap by design, but never for several letters.
    long = [line for line in lines if len(line.text) >= 6 and not line.words[0].slanted]
    long = sorted(sorted(long, key=lambda line: -len(line.text))[:_MAX_LINES_COMPARED], key=lambda line: line.order)
    if len(long) < 2:
        return
    x0, x1, base, size, turn = np.array(
        [(line.box.x0, line.box.x1, line.baseline, line.size, line.turn) for line in long]
    ).T
    top, smaller = base - 0.6 * size, np.minimum.outer(size, size)
    across = np.minimum.outer(x1, x1) - np.maximum.outer(x0, x0) > 3 * smaller
    down = np.minimum.outer(base, base) - np.maximum.outer(top, top) > 0.25 * smaller
    for first, second in np.argwhere(np.triu(across & down & np.equal.outer(turn, turn), 1)):
        yield long[first], long[second]


def _ink_in_spaces(line: TextLine, within: Box, raster: Raster) -> float:
    """The ink between the line's words, as a share of the darkest ink on it."""

    def ink(x0: float, x1: float) -> float:
        box = Box(x0, line.baseline - 0.45 * line.size, x1, line.baseline - 0.05 * line.size)
        return float(crop(raster.text_ink, box.on_page(line.turn), raster.zoom).max(initial=0))

    spaces = [
        (before.x1 + after.x0) / 2
        for before, after in pairwise(line.words)
        if not after.glued and within.x0 <= after.x0 <= within.x1
    ]
    darkest = ink(line.box.x0, line.box.x1)
    return sum(ink(x - 0.3, x + 0.3) for x in spaces) / len(spaces) / darkest if spaces and darkest else 0
