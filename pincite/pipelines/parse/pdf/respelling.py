"""Mending accents and ligatures within one word, from where its glyphs stand and how wide they are."""

import re
import unicodedata
from typing import Any

from pincite.text.spelling import is_english

_LIGATURE_LETTERS = ("fi", "ff", "fl", "ffi", "ffl")
_SIGN_IN_A_WORD = re.compile(r'((?:.*-)?)([A-Za-z]*)[!"#$%\ufffd]([a-z]{2,})(\W*)')
_LOOSE_ACCENT = re.compile("(?<=[A-Za-zı])[´`¨ˆ˜ˇ˘˙˚˝¯]")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


def respelt(text: str, chars: list[Any], size: float, *, is_level: bool) -> str:
    """`chars` are PyMuPDF's records of the word's glyphs."""
    if not text.isalpha() or not text.isascii():
        text = _with_signs_mended(text, chars)
    if is_level and (text[0] == "T" or "f" in text) and len(text) == len(chars) > 1:
        text = _with_ligatures_restored(text, chars, size)
    return text if text.isascii() else text.translate(_LIGATURES)


def _with_signs_mended(text: str, chars: list[Any]) -> str:
    """Puts a loose accent before the letter that it stands on, and a ligature back where a sign took its place."""
    for accent in _LOOSE_ACCENT.finditer(text):
        index = accent.start()
        if chars[index]["bbox"][0] + 0.5 < chars[index - 1]["bbox"][2] - 0.5 > chars[index - 1]["bbox"][0]:
            text = text[: index - 1] + text[index] + text[index - 1] + text[index + 1 :]
    if (match := _SIGN_IN_A_WORD.fullmatch(text)) and (match[2] or not is_english(match[3])):
        spellings = (match[2] + ligature + match[3] for ligature in _LIGATURE_LETTERS)
        return next((match[1] + word + match[4] for word in spellings if is_english(word)), text)
    return text


def _with_ligatures_restored(text: str, chars: list[Any], size: float) -> str:
    """Some fonts name a ligature by its first letter alone: "Te efect". The glyph's width gives it away."""

    def width(index: int) -> float:
        return float(chars[index]["bbox"][2] - chars[index]["bbox"][0]) / size

    if text[0] == "T" and text[1].islower() and text[1] != "h" and width(0) > 0.92 and 0.1 < width(1) < 0.7:
        return "Th" + text[1:]
    index = text.find("f")
    if (
        index < 0
        or width(index) < 0.48
        or min(map(width, range(len(text)))) < 0.1
        or abs(width(index) - width(index - 1)) < 0.01
    ):
        return text
    spellings = [text[:index] + ligature + text[index + 1 :] for ligature in ("f", *_LIGATURE_LETTERS)]
    return next((spelling for spelling in spellings if is_english(spelling.strip(".,;:()"))), text)
