"""An anchor names a range of a span's characters in one short string: `span_id:start-end`."""

import re
from typing import NamedTuple

_ANCHOR = re.compile(r"([0-9a-f]{10}\.[0-9a-f]{8}(?:\.\d+)?)(?::(\d{1,9})-(\d{1,9}))?")


class Anchor(NamedTuple):
    span_id: str
    start: int
    end: int | None  # None: to the end of the span

    def __str__(self) -> str:
        return self.span_id if self.end is None else f"{self.span_id}:{self.start}-{self.end}"


def parse_anchor(text: str) -> Anchor | None:
    """The anchor that `text` spells, if it is one. A span id alone names the whole span."""
    match = _ANCHOR.fullmatch(text.strip().lower())
    if not match:
        return None
    span_id, start, end = match.groups()
    return Anchor(span_id, int(start or 0), int(end) if end else None)
