"""In-text citations by number or key: [3], [4-7], superscripts, (3, 5) and [Smi20]."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

_DASH = "[-–—−‐]"
_LIST = rf"\d{{1,4}}(?:\s?(?:[,;]|{_DASH}{{1,2}}|,? and)\s?\d{{1,4}})*"
_BRACKETS = re.compile(
    rf"\[\s?(?:(?:e\.g\.|see|cf\.|[Rr]efs?\.?),? )?(?P<list>{_LIST}(?:\]\s?{_DASH}\s?\[{_LIST})*)"
    r"(?:,\s?[^\W\d][^\[\]]{0,25})?,?\s?\]"
)
_PARENTHESES = re.compile(rf"(?<![\w)])\((?:(?:e\.g\.|see|[Rr]efs?\.?|references?),? )?(?P<list>{_LIST})\)")
_RAISED = re.compile(
    rf"\^(?P<list>\{{[,.(]?\s?{_LIST},?\)?\s?\}}|\d{{1,4}}(?!\w))(?:(?:,|\^\{{?{_DASH}\}}?|{_DASH})\^\d{{1,4}})*"
    rf"|\b[Rr]ef(?:erence)?s?\.? ?(?P<named>{_LIST})"
)
_KEYS = re.compile(r"\[([^\[\]]{2,120})\]")
# What stands before a power, and before the number of something that is not a reference.
_TAKES_A_POWER = re.compile(
    r"(?:(?<![\w.])10|(?<![\w'’-])(?:[nµμcdkm]?m|[^\W\d]|ft|sec|[Cc]hi|sin|cos)|\d[nµμcdkm]?m)$"
)
_NUMBERS_SOMETHING_ELSE = re.compile(r"(?i:\b(?:eqs?|eqn|equations?|formula|model|step|compounds?)\.?\s?|[=∈]\s?)$")
_WIDEST_RANGE = 40


class Marker(NamedTuple):
    ordinal: int
    start: int
    end: int
    labels: list[str]


def numbered_markers(texts: Sequence[tuple[int, str]], labels: Collection[str]) -> list[Marker]:
    """A paper cites in one style, so only the style that reaches most of its references counts."""
    styles = [
        (1.0, _markers(texts, labels, _BRACKETS, _is_plain_citation)),
        (1.0, list(_keyed(texts, labels))),
        (0.8, _markers(texts, labels, _RAISED, _is_raised_citation)),
        (0.6, _markers(texts, labels, _PARENTHESES, _is_plain_citation)),
    ]
    return max(styles, key=lambda style: style[0] * len({label for found in style[1] for label in found.labels}))[1]


def _markers(
    texts: Sequence[tuple[int, str]],
    labels: Collection[str],
    pattern: re.Pattern[str],
    is_citation: Callable[[re.Match[str]], bool],
) -> list[Marker]:
    return [
        Marker(ordinal, *match.span(), known)
        for ordinal, text in texts
        for match in pattern.finditer(text)
        if is_citation(match)
        and (numbers := _numbers(match[0] if pattern is _RAISED else match["list"]))
        # An entry may have been lost from the list, but a number far past its end is no citation.
        and max(numbers) <= len(labels) * 1.2 + 2
        and (known := [label for label in map(str, numbers) if label in labels])
    ]


def _numbers(text: str) -> list[int]:
    numbers: list[int] = []
    for first, last in re.findall(rf"(\d+)(?:[\]^{{\s]*{_DASH}+[\[^}}\s]*(\d+))?", text):
        if first[0] == "0" or not 0 <= int(last or first) - int(first) <= _WIDEST_RANGE:
            return []
        numbers += range(int(first), int(last or first) + 1)
    return numbers


def _is_plain_citation(match: re.Match[str]) -> bool:
    return not _NUMBERS_SOMETHING_ELSE.search(match.string, max(0, match.start() - 12), match.start())


def _is_raised_citation(match: re.Match[str]) -> bool:
    text, (start, end) = match.string, match.span()
    if match["named"]:
        return True
    is_isotope = text[end : end + 1].isalpha() and not text[start - 1 : start].strip(" ([")
    is_small = len(match[0].strip("^{}")) == 1
    return not is_isotope and not (is_small and _TAKES_A_POWER.search(text, max(0, start - 5), start))


def _keyed(texts: Sequence[tuple[int, str]], labels: Collection[str]) -> Iterator[Marker]:
    keys = {_bare(label): label for label in labels if not label.isdigit()}
    for ordinal, text in texts if keys else ():
        for match in _KEYS.finditer(text):
            if known := [keys[key] for key in map(_bare, re.split("[,;]", match[1])) if key in keys]:
                yield Marker(ordinal, *match.span(), known)


def _bare(key: str) -> str:
    return re.sub(r"[\s^{}]", "", key)
