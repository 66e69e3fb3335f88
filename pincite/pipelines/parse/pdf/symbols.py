"""Putting right single characters that a font has lost or mislabelled, by reading their ink."""

import numpy as np
from rapidfuzz.distance import Levenshtein

from pincite.models.ocr import read_line
from pincite.pipelines.parse.pdf.fonts import UNMAPPED, doubted_symbols
from pincite.pipelines.parse.pdf.geometry import Box, TextLine, Word
from pincite.pipelines.parse.pdf.raster import Pixels, crop, render
from pincite.pipelines.parse.pdf.survey import Survey

# What the ink said each time that a glyph was looked at, by its font, supposed text and width.
Sightings = dict[tuple[str, str, float], list[str]]

_ZOOM = 3
_LOOKS_PER_GLYPH = 3
_LOOKS_PER_PAGE = 40
_CONTEXT = 3  # characters either side, which tell the model what kind of thing it is reading


def mend_symbols(survey: Survey, sightings: Sightings) -> bool:
    """Changes the survey's words in place. True if any changed. What stays unknown stays U+FFFD."""
    doubted = set(doubted_symbols([word for line in survey.lines for word in line.words]))
    image: Pixels | None = None
    looks = 0
    found = [(word, line) for line in survey.lines for word in line.words if word in doubted]
    for word, line in found:
        seen = sightings.setdefault(_glyph(word), [])
        if len(seen) < _LOOKS_PER_GLYPH and looks < _LOOKS_PER_PAGE and len(line.words) + len(word.text) > 2:
            if image is None:
                image = render(survey.drawing, _ZOOM * min(1, survey.raster.zoom / 1.4))
            seen.append(_as_inked(word, line, image, image.shape[1] / survey.box.width))
            looks += 1
    changed = False
    for word, _ in found:
        if readings := [reading for reading in sightings[_glyph(word)] if reading]:
            reading = max(readings, key=readings.count)
            changed, word.text = changed or reading != word.text, reading
    if changed:
        survey.lines = [line.with_words(line.words) for line in survey.lines]
    return changed


def _glyph(word: Word) -> tuple[str, str, float]:
    return word.style.font, word.text, round((word.x1 - word.x0) / word.style.size, 2)


def _as_inked(word: Word, line: TextLine, image: Pixels, zoom: float) -> str:
    """The word as OCR reads it, if OCR reads the known characters around the doubtful ones correctly."""
    place = line.words.index(word)
    start, end = place, place + 1
    while start and sum(len(other.text) for other in line.words[start:place]) < _CONTEXT:
        start -= 1
    while end < len(line.words) and sum(len(other.text) for other in line.words[place + 1 : end]) < _CONTEXT:
        end += 1
    box = Box(line.words[start].x0, line.box.y0, line.words[end - 1].x1, line.box.y1).grown(0.15 * line.size)
    strip = crop(image, box.on_page(line.turn), zoom)
    if not strip.size:
        return ""
    inked = "".join(read_line(np.ascontiguousarray(np.rot90(strip, -line.turn)), careful=True).text.split())
    before, after = (
        "".join(other.text for other in words) for words in (line.words[start:place], line.words[place + 1 : end])
    )
    is_lost = bool(UNMAPPED.search(word.text))
    known = UNMAPPED.sub("\0", word.text) if is_lost else "\0"

    # Whatever lies between the last character recognised before the word and the first after it.
    pattern = before + known + after
    matched = {
        block.a + offset: block.b + offset
        for block in Levenshtein.opcodes(pattern, inked).as_matching_blocks()
        for offset in range(block.size)
    }
    left, right = len(before) - 1, len(before) + len(known)
    if (before and left not in matched) or (after and right not in matched):
        return ""
    reading = inked[matched.get(left, -1) + 1 : matched.get(right, len(inked))]
    if is_lost:
        keeps_the_rest = Levenshtein.distance(known.replace("\0", ""), reading, weights=(0, 1, 1)) == 0
        return (
            reading
            if keeps_the_rest
            and known.count("\0") <= len(reading) - len(known.replace("\0", "")) <= 3 * known.count("\0")
            else ""
        )
    # OCR is believed over a symbol font only when it sees a symbol.
    return (
        reading
        if len(reading) == len(word.text) and not any(char.isascii() and char.isalnum() for char in reading)
        else ""
    )
