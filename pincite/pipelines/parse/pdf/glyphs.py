"""A page's text layer as words, each with what the file says about how it is painted."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import pymupdf
from pymupdf import mupdf

from pincite.pipelines.parse.pdf.actual_text import unfaithful_replacements
from pincite.pipelines.parse.pdf.geometry import Box, Style, Word
from pincite.pipelines.parse.pdf.respelling import respelt

# Short enough that what covers half a line of Chinese, which has no spaces, is still noticed.
# InDesign writes its tabs as \x07 and \x08.
_WORD = re.compile(r"[^\s\x07\x08]{1,24}")
_BOLD = re.compile(r"bold|black|heavy|demi|medi(?!um)|CMBX|CMB10|SFBX|[-.,]BI?(\+|$)|-Bd|Sb$|TB$", re.IGNORECASE)
_ITALIC = re.compile(r"ital|obli|[-.,]B?I(t|\+|$)|CMTI", re.IGNORECASE)
_TIGHT_SPACE = 0.09  # ems
_UPRIGHT = math.cos(math.radians(10))


@dataclass(slots=True, eq=False)
class Painted:
    word: Word
    colour: int
    alpha: int
    paint: int  # MuPDF's flags: filled, stroked or used as a clip
    origin: tuple[float, float]  # of its middle glyph
    clipped: bool = False


@dataclass
class TextLayer:
    words: list[Painted]
    images: list[Box]
    replacements: list[str]  # what ActualText would put in place of the glyphs


def read_text_layer(page: pymupdf.Page, drawing: pymupdf.DisplayList) -> TextLayer:
    """Everything that the page draws, seen or not: off the page and clipped text too."""
    # Replaying the drawing is quick, but leaves out what is clipped away.
    drawn = pymupdf.TextPage(drawing.get_textpage(pymupdf.TEXT_IGNORE_ACTUALTEXT | pymupdf.TEXT_CLIP))
    claimed = pymupdf.TextPage(drawing.get_textpage(pymupdf.TEXT_PRESERVE_IMAGES | pymupdf.TEXT_CLIP))
    drawn_words, claimed_words = drawn.extractText().split(), claimed.extractText().split()
    replacements = unfaithful_replacements(drawn_words, claimed_words) if drawn_words != claimed_words else []
    is_spelt_out = drawn_words != claimed_words and not replacements
    text = _text_page(page, 0 if is_spelt_out else pymupdf.TEXT_IGNORE_ACTUALTEXT)
    lines = _lines(text)
    type3_sizes = _type3_sizes(lines)
    words = [word for line in lines for word in _words(line, type3_sizes)]
    unclipped = claimed if is_spelt_out else drawn
    if len("".join(text.extractText().split())) > sum(map(len, claimed_words if is_spelt_out else drawn_words)):
        origins = {
            _rounded(char["origin"]) for line in _lines(unclipped) for span in line["spans"] for char in span["chars"]
        }
        for painted in words:
            painted.clipped = _rounded(painted.origin) not in origins
    return TextLayer(words, [Box(*image["bbox"]) for image in claimed.extractIMGINFO()], replacements)


def mark_outlines(words: list[Painted], drawing: pymupdf.DisplayList) -> None:
    """Notes which filled words are outlined too. MuPDF takes ten times as long when it looks for that."""
    text = pymupdf.TextPage(drawing.get_textpage(pymupdf.TEXT_IGNORE_ACTUALTEXT | pymupdf.TEXT_COLLECT_STYLES))
    spans = (span for line in _lines(text) for span in line["spans"] if span["char_flags"] & mupdf.FZ_STEXT_STROKED)
    outlined = {(_rounded(char["origin"]), span["color"]) for span in spans for char in span["chars"]}
    for painted in words:
        if (_rounded(painted.origin), painted.colour) in outlined:
            painted.paint |= mupdf.FZ_STEXT_STROKED


def _lines(text: pymupdf.TextPage) -> list[Any]:
    return [line for block in text.extractRAWDICT()["blocks"] for line in block.get("lines", ())]


def _rounded(point: tuple[float, float]) -> tuple[float, float]:
    return round(point[0], 1), round(point[1], 1)


def _text_page(page: pymupdf.Page, flags: int) -> pymupdf.TextPage:
    """Of the page's own contents as displayed: a reader's annotations are not the paper's text."""
    text = mupdf.FzStextPage(mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE))
    device = mupdf.fz_new_stext_device(text, mupdf.FzStextOptions(flags | pymupdf.TEXT_PRESERVE_LIGATURES))
    mupdf.fz_run_page_contents(
        page.this.super() if isinstance(page.this, mupdf.PdfPage) else page.this,
        device,
        mupdf.FzMatrix(),
        mupdf.FzCookie(),
    )
    mupdf.fz_close_device(device)
    text.m_internal.mediabox = mupdf.fz_infinite_rect  # or PyMuPDF would drop what lies off the page
    return pymupdf.TextPage(text)


def _type3_sizes(lines: list[Any]) -> dict[tuple[str, float], float]:
    """A Type 3 font's stated size can be anything. Then twice its mean glyph width stands in for it."""
    widths: dict[tuple[str, float], list[float]] = {}
    for line in lines:
        for span in line["spans"]:
            if span["size"] < 3 or span["font"].startswith("Type3"):
                axis = 0 if abs(line["dir"][0]) > 0.5 else 1
                found = widths.setdefault((span["font"], span["size"]), [])
                found += (
                    char["bbox"][axis + 2] - char["bbox"][axis]
                    for char in span["chars"]
                    if char["c"] != " " and char["bbox"][axis + 2] > char["bbox"][axis]
                )
    guesses = {key: 2 * sum(found) / len(found) for key, found in widths.items() if found}
    return {key: round(guess, 1) for key, guess in guesses.items() if not 0.4 < key[1] / max(guess, 0.01) < 2.5}


def _words(line: Any, type3_sizes: dict[tuple[str, float], float]) -> Iterator[Painted]:
    dx, dy = line["dir"]
    turn = (0 if dx > 0 else 2) if abs(dx) >= abs(dy) else (1 if dy < 0 else 3)
    slanted = max(abs(dx), abs(dy)) < _UPRIGHT
    previous: Word | None = None
    spaced = True
    for span in line["spans"]:
        chars = span["chars"]
        text = "".join([char["c"] for char in chars])
        style = _style(
            span["font"],
            type3_sizes.get((span["font"], span["size"]), span["size"]),
            span["flags"],
            span["char_flags"] & mupdf.FZ_STEXT_BOLD,
        )
        end = 0
        for start, stop in _word_ranges(text, chars, style.size, is_level=not turn):
            first, last = chars[start], chars[stop - 1]
            if turn:
                ends = Box(*first["bbox"]).turned(turn), Box(*last["bbox"]).turned(turn)
                x0, x1, baseline = ends[0].x0, ends[1].x1, Box(*first["origin"] * 2).turned(turn).y0
            else:
                x0, x1, baseline = first["bbox"][0], last["bbox"][2], first["origin"][1]
            if x1 < x0:  # right-to-left script
                x0, x1 = min(x0, x1) - style.size / 2, max(x0, x1) + style.size / 2
            spaced = (
                spaced
                or start > end
                or (end > 0 and previous is not None and x0 - previous.x1 > _TIGHT_SPACE * style.size)
            )
            # Some typesetters draw a space that takes no room, after a ligature for one.
            glued = previous is not None and (
                not spaced
                or (
                    span["alpha"] > 0
                    and abs(x0 - previous.x1) < 0.04 * style.size
                    and span["char_flags"] & mupdf.FZ_STEXT_FILLED > 0
                )
            )
            spelt = respelt(text[start:stop], chars[start:stop], style.size, is_level=not turn)
            previous = Word(spelt, x0, x1, baseline, style, turn, glued, slanted=slanted)
            yield Painted(
                previous, span["color"], span["alpha"], span["char_flags"], chars[(start + stop) // 2]["origin"]
            )
            spaced, end = False, stop
        spaced = spaced or end < len(text)


def _word_ranges(text: str, chars: list[Any], size: float, *, is_level: bool) -> list[tuple[int, int]]:
    ranges = [match.span() for match in _WORD.finditer(text)]
    # MuPDF misses the narrowest spaces of a tightly justified line. Such a line has other narrow ones, or none.
    if (
        not is_level
        or len(text) < 8
        or (not text.isascii() and len(ranges) * 12 < len(text) and not text[-2].isascii())
    ):
        return ranges
    space = chars[text.find(" ", 1)]
    if " " in text[1:] and not (space["synthetic"] and space["bbox"][2] - space["bbox"][0] < 0.2 * size):
        return ranges
    gaps = [after["bbox"][0] - before["bbox"][2] for before, after in pairwise(chars)]
    if sorted(gaps)[len(gaps) // 2] > 0.03 * size:  # letter-spaced
        return ranges
    cuts = (
        [start, *(index + 1 for index in range(start, stop - 1) if gaps[index] > _TIGHT_SPACE * size), stop]
        for start, stop in ranges
    )
    return [piece for places in cuts for piece in pairwise(places)]


@lru_cache(maxsize=4096)
def _style(font: str, size: float, flags: int, fake_bold: int) -> Style:
    bold = bool(flags & pymupdf.TEXT_FONT_BOLD or fake_bold or _BOLD.search(font))
    italic = bool(flags & pymupdf.TEXT_FONT_ITALIC or _ITALIC.search(font))
    # One face is often embedded in several subsets, such as ABCDEF+Times and Times+20.
    return Style(max(round(size, 1), 0.1), re.sub(r"^[A-Z]{6}\+|^[A-Z][a-z]{5}(?=Adv)|\+\w\w$", "", font), bold, italic)
