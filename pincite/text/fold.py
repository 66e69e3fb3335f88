"""Folding text for matching. Stored text is never folded."""

import re
import unicodedata

_RAISED = re.compile("[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_ACCENT = re.compile("[\u0300-\u036f\u00ad]")
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "‐": "-", "–": "-", "−": "-"}
)


def fold(text: str) -> str:
    """Drop case, accents and typographic variants. An exponent stays one: `10⁵` becomes `10^5`."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", _RAISED.sub(r"^\g<0>", text))
    return unicodedata.normalize("NFC", _ACCENT.sub("", decomposed)).casefold().translate(_PLAIN)


def folded_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text))


def squeezed(text: str) -> str:
    """Letters and digits alone, folded."""
    return "".join(folded_words(text))
