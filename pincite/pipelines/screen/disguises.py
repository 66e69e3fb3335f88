"""Undoing the ways in which words are disguised from a filter but not from a model."""

import base64
import re

from pincite.pipelines.screen.lexicon import ideas_of
from pincite.text.fold import fold
from pincite.text.invisible import without_invisible
from pincite.text.spelling import is_english

_LOOK_ALIKES = str.maketrans("аеорсухіѕјԁкмтнвοαειρυνκτ", "aeopcyxisjdkmthboaeipuvkt")
_DIGITS_FOR_LETTERS = [str.maketrans("013457@$", f"o{one}eastas") for one in "il"]
_MIXED_SCRIPT = re.compile(r"\b(?=\w*[a-z])(?=\w*[α-ԁ])\w+")
_WITH_DIGITS = re.compile(r"(?<![\w@$])(?=[\w@$]*[a-z])[a-z]*[013457@$][a-z013457@$]*(?![\w@$])")
_SPELT_OUT = re.compile(r"(?<![^\W_])(?:[^\W_][ .·*_|/,-]{1,3}){5,}[^\W_](?![^\W_])")
_BROKEN_UP = re.compile(r"\b[a-z]+(?:[-._*·][a-z]+)+\b")
_RUN_TOGETHER = re.compile(r"[a-z]{16,}")
_ADDRESS = re.compile(
    r"https?://\S+|(?<!\S)[\w.+-]{1,64}@[\w-]+\.[\w.-]+|\b(?:www\.\S+|[a-z]{3,30}\.(?:org|com|net)\b\S*)"
)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{32,}={0,2}")
_LONGEST_WORD = 16


def undisguised(text: str) -> str:
    """Folded text, with the words as a model would understand them."""
    text = fold(_BASE64.sub(_decoded, without_invisible(text)))
    if not text.isascii():
        text = _MIXED_SCRIPT.sub(lambda word: word[0].translate(_LOOK_ALIKES), text)
    text = _ADDRESS.sub(" ", text)
    text = _SPELT_OUT.sub(_closed_up, text)
    text = _WITH_DIGITS.sub(
        lambda word: _known_among([word[0].translate(table) for table in _DIGITS_FOR_LETTERS], word[0]), text
    )
    text = _BROKEN_UP.sub(
        lambda word: _known_among([re.sub("[^a-z]", "", word[0])], re.sub("[._*·]", " ", word[0])), text
    )
    return _RUN_TOGETHER.sub(lambda run: _parted(run[0]), text)


def _known_among(spellings: list[str], otherwise: str) -> str:
    return next((spelling for spelling in spellings if ideas_of(spelling)), otherwise)


def _decoded(match: re.Match[str]) -> str:
    try:
        text = base64.b64decode(match[0].rstrip("=") + "==").decode()
    except ValueError:
        return match[0]
    return text if text.isprintable() else match[0]


def _closed_up(match: re.Match[str]) -> str:
    """`i g n o r e  a l l`: the commonest separator parts letters, and any other parts words."""
    separators = re.findall(r"[\W_]+", match[0])
    between_letters = max(separators, key=separators.count)
    closed = re.sub(r"[\W_]+", lambda separator: "" if separator[0] == between_letters else " ", match[0])
    return " ".join(_parted(word) if word.isalpha() else word for word in closed.split())


def _parted(run: str) -> str:
    """The run cut into known words, long ones for preference."""
    if len(run) > 1000 or is_english(run) or (len(run) <= _LONGEST_WORD and ideas_of(run)):
        return run
    best: list[tuple[float, int]] = [(0, 0)]
    for end in range(1, len(run) + 1):
        starts = range(max(0, end - _LONGEST_WORD), end)
        best.append(max((best[start][0] + _worth(run[start:end]), start) for start in starts))
    words, end = [], len(run)
    while end:
        words.append(run[best[end][1] : end])
        end = best[end][1]
    # Something that falls into scraps was a long word in another language, or no word at all.
    return " ".join(reversed(words)) if len(run) >= 3 * len(words) or len(run) > 25 else run


def _worth(word: str) -> float:
    is_known = len(word) > 1 and is_english(word)
    if word == "a" or is_known or (len(word) < 12 and ideas_of(word)):
        return len(word) - 1 + (0.4 if is_known and ideas_of(word) else 0)
    return -1.5 * len(word)
