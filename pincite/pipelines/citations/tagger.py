"""Labelling the words of a reference as author, title, date and so on, with a conditional random field."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

MODEL = Path(__file__).with_name("tagger.crfsuite")

# Words end at spaces, and at a stop or colon that the next field has been glued to.
WORD = re.compile(r"\S+?(?:(?<=[a-z)]{2}[.?])(?=[A-Z][a-z])|(?<=\d{4}\))(?=[A-Z][a-z])|(?=\s|$))")

_SHAPES = [(re.compile(r"[^\W\d_A-Z]+"), "a"), (re.compile(r"[A-Z]{3,}"), "AAA"), (re.compile(r"\d+"), "0")]
_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)")


def label_words(words: list[str]) -> list[str]:
    labels: list[str] = _tagger().tag(word_features(words))
    return labels


def word_features(words: list[str]) -> list[list[str]]:
    """training/train_references.py learns from this very function."""
    described = [_EDGE, _EDGE, *map(_describe, words), _EDGE, _EDGE]
    rows = []
    stops, has_year, is_quoted = 0, False, False
    for index, word in enumerate(words):
        is_quoted = is_quoted or word[0] in '“‘"«„'
        row = [
            *described[index + 2][0],
            *described[index + 1][1],
            *described[index + 3][2],
            described[index][3],
            described[index + 4][4],
            f"at{8 * index // len(words)}",
            f"stops{min(stops, 4)}{has_year}",
        ]
        rows.append([*row, "quoted"] if is_quoted else row)
        is_quoted = is_quoted and word.rstrip(".,;")[-1:] not in '”’"»“'
        stops += word[-1] in ".?" and len(word) > 3 and not word[-2].isupper()
        has_year = has_year or "year" in row
    return rows


@lru_cache(maxsize=50_000)
def _describe(word: str) -> tuple[list[str], list[str], list[str], str, str]:
    """A word's features as seen from itself, the next word, the one before, and two on and two before."""
    shape = "".join("A" if letter.isupper() else letter for letter in word)
    for pattern, symbol in _SHAPES:
        shape = pattern.sub(symbol, shape)
    shape = re.sub("[“”‘’«»„]", '"', shape).replace("–", "-")[:10]
    bare = re.sub(r"\d", "0", word.strip('.,;:()[]“”‘’"').lower())[:14]
    year = ["year"] if _YEAR.search(word) else []
    near = [f"w={bare}", f"s={shape}", f"e={shape[-1]}", *year]
    own = [*near, f"b={shape[:2]}", f"p={bare[:4]}", f"x={bare[-3:]}", f"n={min(len(bare), 6)}{shape[-1]}"]
    return own, [f"-{name}" for name in near], [f"+{name}" for name in near], f"--{shape}", f"++{shape}"


_EDGE: tuple[list[str], list[str], list[str], str, str] = ([], ["-edge"], ["+edge"], "--edge", "++edge")


@cache
def _tagger() -> Any:
    import pycrfsuite

    tagger = pycrfsuite.Tagger()
    tagger.open(str(MODEL))
    return tagger
