"""Making text safe to store and to print."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def storable(text: str) -> str:
    """Replace lone surrogates, which maths fonts and undecodable file names yield and UTF-8 cannot hold."""
    return _SURROGATE.sub("\ufffd", text)


def printable(text: str) -> str:
    """Replace what a terminal would obey rather than show."""
    return _CONTROL.sub("\ufffd", text)


def page_ranges(pages: list[int]) -> str:
    """`[1, 2, 3, 7]` as `pages 1-3, 7`."""
    present = set(pages)
    starts = sorted(page for page in present if page - 1 not in present)
    ends = sorted(page for page in present if page + 1 not in present)
    ranges = [str(start) if start == end else f"{start}-{end}" for start, end in zip(starts, ends, strict=True)]
    return f"{'page' if len(present) == 1 else 'pages'} {', '.join(ranges)}"
