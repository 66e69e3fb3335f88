"""Sentence boundaries in scientific prose."""

import re

# A stop, any closing marks and raised citation numbers, then space; Chinese stops need no space.
_BOUNDARY = re.compile(r"""[.?!]["'”’)\]]*(?:\^\{?[\d,–-]+\}?)?\s+(?=[^\sa-z])|[。？！]["”’）]*\s*""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:al|approx|ca|cf|dr|e\.g|eqs?|figs?|i\.e|no|pp?|prof|refs?|sec|spp?|st|tab|viz|vol|vs)|\b(?-i:[A-Z]))$",
    re.IGNORECASE,
)


def sentence_ranges(text: str) -> list[tuple[int, int]]:
    """Half-open ranges that hold every character of `text` but the space between sentences."""
    ranges = []
    start = len(text) - len(text.lstrip())
    for boundary in _BOUNDARY.finditer(text):
        stop = boundary.start()
        if text[stop] == "." and _ABBREVIATION.search(text, max(0, stop - 8), stop):
            continue
        ranges.append((start, stop + len(boundary.group().rstrip())))
        start = boundary.end()
    if (end := len(text.rstrip())) > start:
        ranges.append((start, end))
    return ranges
