"""The boxes round exactly the characters of a range."""

from collections.abc import Iterator, Sequence

import numpy as np

from pincite.schemas.records import Line, StoredLine


def boxes_of(lines: Sequence[StoredLine], start: int, end: int) -> Iterator[Line]:
    for line in lines:
        first, last = max(start, line["char_start"]), min(end, line["char_end"])
        if first >= last:
            continue
        box = Line(
            char_start=first,
            char_end=last,
            page=line["page"],
            x0=line["x0"],
            y0=line["y0"],
            x1=line["x1"],
            y1=line["y1"],
        )
        if last - first < line["char_end"] - line["char_start"]:
            _narrow(box, line)
        yield box


def _narrow(box: Line, line: StoredLine) -> None:
    """Where each word starts is known. Within a word, characters are taken to be of one width."""
    offsets = np.array([0, *line["stops"][::2], line["char_end"] - line["char_start"]]) + line["char_start"]
    shares = np.interp([box["char_start"], box["char_end"]], offsets, [0, *line["stops"][1::2], 1000]) / 1000
    low, high = (line["y0"], line["y1"]) if line["turn"] % 2 else (line["x0"], line["x1"])
    runs_backwards = line["turn"] % 4 in (1, 2)
    edges = sorted(round(float(low + (1 - share if runs_backwards else share) * (high - low)), 1) for share in shares)
    if line["turn"] % 2:
        box["y0"], box["y1"] = edges
    else:
        box["x0"], box["x1"] = edges
