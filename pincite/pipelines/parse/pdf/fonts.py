"""Spotting text whose font maps its glyphs to the wrong characters."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from pincite.pipelines.parse.pdf.geometry import Word

UNMAPPED = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\ud800-\udfff]")

# Symbol fonts without a character map come out as whatever Latin-1 has at the same codes: = as 5 or ¼.
_SYMBOL_FONT = re.compile(
    r"Symbol|Math.*Pi|MathPack|Greek|^Adv(P[0-9A-F]{5,}|PS[A-Z]?MP|PSSym|Mac|BM|Pi|Mth)|MT(SY|EX)", re.IGNORECASE
)
_MISTAKEN = re.compile("[0-9A-Za-z¼½þðÞ]")
_BIG_OPERATORS = re.compile("CMEX|EX[0-9]|Extension|Wingdings|Dingbats|Awesome", re.IGNORECASE)
_MIN_LETTERS = 40
_MIN_VOWELS = 0.24  # European languages have 0.33 to 0.5; English shifted by one letter has about 0.1


def garbled_fonts(words: Iterable[Word]) -> dict[str, list[Word]]:
    """The fonts whose running text is in doubt, each with its words."""
    by_font = defaultdict(list)
    for word in words:
        by_font[word.style.font].append(word)
    garbled = {font for font, found in by_font.items() if _looks_garbled(font, [word.text for word in found])}
    # The headings of a garbled page are too short to show it, but came from the same program.
    is_widespread = sum(len(by_font[font]) for font in garbled) > sum(map(len, by_font.values())) / 2
    return {font: found for font, found in by_font.items() if font in garbled or is_widespread}


def _looks_garbled(font: str, texts: list[str]) -> bool:
    text = " ".join(text for text in texts if len(text) > 2)
    unmapped = len(UNMAPPED.findall(text))
    # A bitmap font that has lost some characters has usually lost others without a trace.
    if unmapped and (font.startswith("Type3") or (unmapped > 0.1 * len(text) and len(text) > _MIN_LETTERS)):
        return True
    letters = "".join(re.findall(r"[a-z]{2,}", text))
    if len(letters) >= _MIN_LETTERS and len(re.findall("[aeiouy]", letters)) < _MIN_VOWELS * len(letters):
        return True
    odd = re.findall(r"[¡-ÿ]{3}|[A-Z][\[-`$%&*#@][A-Z]|\b[A-Z]*[QXZ][A-Z]*[QXZWK][A-Z]*\b", text)
    return len(text) >= _MIN_LETTERS and len(odd) > 0.15 * len(texts)


def doubted_symbols(words: Sequence[Word]) -> list[Word]:
    """Words with a character that is missing, or that a symbol font has probably mislabelled."""
    lengths = defaultdict(list)
    for word in words:
        lengths[word.style.font].append(len(word.text))
    symbol_fonts = {font for font, found in lengths.items() if max(found) <= 3 and _SYMBOL_FONT.search(font)}
    return [
        word
        for word in words
        if (UNMAPPED.search(word.text) or (word.style.font in symbol_fonts and _MISTAKEN.search(word.text)))
        and not _BIG_OPERATORS.search(word.style.font)
        and not word.slanted
    ]
