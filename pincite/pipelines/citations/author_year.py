"""In-text citations by name and year: (Smith et al. 2020), Smith and Li (2019a, b)."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pincite.schemas.records import Reference
from pincite.text.fold import folded_words, squeezed
from pincite.text.names import surname

_YEAR = re.compile(r"(?<![\d./–-])((?:1[6-9]|20)\d\d)((?:[a-h](?:, ?[a-h]\b)*)?)(?![\w–-])")
_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f])*")
_EARLIER_YEARS = re.compile(r"(?:\d{4}[a-h]?(?:, ?[a-h])*(?:[,;]| and)\s?)*$")
_MORE_AUTHORS = (["et", "al"], ["and", "colleagues"], ["and", "others"], ["and", "coworkers"])
_LOOK_BACK = 110  # characters
_WORDS_FOR_A_NAME = 4  # with its particles and the "and" before it


class Citing(NamedTuple):
    ordinal: int
    start: int
    end: int
    entry: int


class _Entry(NamedTuple):
    place: int
    surnames: list[str]
    letter: str
    is_cut_short: bool  # by "et al."


def author_year_markers(
    texts: Sequence[tuple[int, str]], references: Sequence[Reference], raw: Sequence[str]
) -> Iterator[Citing]:
    by_year = defaultdict(list)
    for place, (reference, text) in enumerate(zip(references, raw, strict=True)):
        surnames = list(filter(None, map(surname, reference["authors"] or []))) or folded_words(text)[:1]
        letter = re.search(rf"\b{reference['year']}([a-h])\b", text)
        if surnames:
            by_year[str(reference["year"])].append(
                _Entry(place, surnames, letter[1] if letter else "", "et al" in text)
            )
    for ordinal, text in texts:
        for year in _YEAR.finditer(text):
            if year[1] in by_year:
                yield from _cited_at(ordinal, year, by_year[year[1]])


def _cited_at(ordinal: int, year: re.Match[str], entries: list[_Entry]) -> Iterator[Citing]:
    text, opening = year.string, max(0, year.start() - _LOOK_BACK)
    earlier = _EARLIER_YEARS.search(text, opening, year.start())
    assert earlier, "the pattern matches the empty string"
    opening = max(opening, text.rfind(";", opening, earlier.start()) + 1)
    found = [word for word in _WORD.finditer(text, opening, earlier.start()) if word[0] != "s"]  # as in Smith's
    words = [squeezed(word[0]) for word in found]
    has_more = words[-2:] in _MORE_AUTHORS
    words = words[:-2] if has_more else words
    for letter in re.findall("[a-h]", year[2]) or [""]:
        fits = sorted(
            ((entry.letter == letter, *fit), entry.place)
            for entry in entries
            if (not letter or entry.letter in (letter, "")) and (fit := _fit(entry, words, has_more))
        )
        if fits and (len(fits) == 1 or fits[-1][0] != fits[-2][0]):
            (*_, length), place = fits[-1]
            yield Citing(ordinal, found[len(words) - length].start(), year.end(), place)


def _fit(entry: _Entry, words: list[str], has_more: bool) -> tuple[int, bool, int] | None:
    """If the words end with the entry's authors: how many they name, whether that is usual, and in how many words."""
    names = entry.surnames
    for named in range(min(len(names), 6), 0, -1):
        window = words[-1 - (named - 1) * _WORDS_FOR_A_NAME :]
        if window[-1:] == [names[named - 1]] and all(name in window for name in names[:named]):
            is_usual = (len(names) > 2 or entry.is_cut_short) if has_more else named == len(names)
            # "Li and Smith 2020" does not cite Smith 2020, but it may have been told apart from it.
            return named, is_usual, len(window) - window.index(names[0])
    return None
