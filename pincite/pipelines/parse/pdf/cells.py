"""Sorting a table's text into rows and columns."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np

from pincite.pipelines.parse.pdf.geometry import Box, TextLine, rows_of

Cell = list[TextLine]
Row = dict[int, Cell]  # by column
Grid = list[list[Cell]]

_CELL_GAP = 0.5  # ems; a space is narrower, unless the text is justified
_NUMERIC = re.compile(r"[-−–+<>≤≥~$]?\s?\d[\d.,\s%±()*†‡/:^–−-]*[a-z*]{0,3}|[-–—]|N/?[ADS]", re.IGNORECASE)


def table_grid(lines: Sequence[TextLine], area: Box, level: Sequence[Box], upright: Sequence[Box]) -> Grid:
    """`level` and `upright` are the page's rules, or the grid lines that a model saw."""
    upright = [rule for rule in upright if area.x0 + 3 < rule.x < area.x1 - 3 and rule.shared_height(area) > 4]
    level = [rule for rule in level if area.y0 < rule.y < area.y1 and rule.shared_width(area) > 15]
    pieces = [piece for line in lines for piece in _cut_at_rules(line, upright)]
    borders = _column_borders([part for piece in pieces for part in _cut_at_gaps(piece)], area)
    placed = [(_column(part, borders), part) for piece in pieces for part in _cut_at_borders(piece, borders)]

    rows = _rows_as_drawn(placed)
    if not _are_plausible(rows):
        columns = {line: column for column, line in placed}
        rows = [_row((columns[line], line) for line in found) for found in rows_of(columns)]
    rows = [part for row in rows for part in _without_group_label(row, level)]
    if sum(_depth(row) > 1 for row in rows) <= len(rows) / 10:
        rows = _with_wrapped_lines_joined(rows, level, area)
    used = sorted({column for row in rows for column in row})
    return [[[line for found in rows_of(row.get(column, [])) for line in found] for column in used] for row in rows]


def _cut(line: TextLine, places: list[int]) -> list[TextLine]:
    return (
        [line.with_words(line.words[start:end]) for start, end in pairwise([0, *places, len(line.words)])]
        if places
        else [line]
    )


def _cut_at_rules(line: TextLine, upright: Sequence[Box]) -> list[TextLine]:
    crossing = [rule.x for rule in upright if rule.y0 < line.box.y < rule.y1 and line.box.x0 < rule.x < line.box.x1]
    gaps = enumerate(pairwise(line.words), 1)
    return _cut(
        line,
        [
            index
            for index, (before, after) in gaps
            if not after.glued and any(before.x1 - 1 < x < after.x0 + 1 for x in crossing)
        ],
    )


def _cut_at_gaps(line: TextLine) -> list[TextLine]:
    gaps = enumerate(pairwise(line.words), 1)
    return _cut(line, [index for index, (before, after) in gaps if after.x0 - before.x1 > _CELL_GAP * line.size])


def _cut_at_borders(line: TextLine, borders: list[float]) -> list[TextLine]:
    gaps = enumerate(pairwise(line.words), 1)
    return _cut(
        line,
        [
            index
            for index, (before, after) in gaps
            if after.x0 - before.x1 > _CELL_GAP * line.size and bisect(borders, before.x0) != bisect(borders, after.x1)
        ],
    )


def _column_borders(pieces: list[TextLine], area: Box) -> list[float]:
    """The valleys in how much text stands over each point. A few spanning cells do not fill one."""
    cover = np.zeros(int(area.width) + 2)
    rows = rows_of(pieces)
    for piece in (piece for row in rows if len(row) > 1 or row[0].box.width < area.width / 2 for piece in row):
        cover[max(0, int(piece.box.x0 - area.x0)) : max(0, int(piece.box.x1 - area.x0)) + 1] += 1
    levels, x = [], 0
    for height, run in groupby(cover):
        width = len(list(run))
        levels.append((height, x, x + width))
        x += width
    borders, peak, valley = [], 0.0, None
    for level in levels:
        height = level[0]
        if valley and valley[0] <= 0.34 * min(peak, height):
            borders.append(area.x0 + valley[2] - min(1, (valley[2] - valley[1]) / 2))
            peak, valley = height, None
        elif height >= peak:
            peak, valley = height, None
        elif not valley or height <= valley[0]:
            valley = level
    return borders


def _column(line: TextLine, borders: list[float]) -> int:
    """A cell that spans columns belongs to the first of them."""
    return bisect(borders, line.box.x0 + min(line.box.width / 2, 1.5 * line.size))


def _row(placed: Iterator[tuple[int, TextLine]]) -> Row:
    row: Row = {}
    for column, line in placed:
        row.setdefault(column, []).append(line)
    return row


def _box(row: Row) -> Box:
    return Box.around(line.box for cell in row.values() for line in cell)


def _depth(row: Row) -> int:
    return max(len(rows_of(cell)) for cell in row.values())


def _rows_as_drawn(placed: list[tuple[int, TextLine]]) -> list[Row]:
    """Typesetters draw a table cell by cell, so a row ends where the drawing goes back to the left."""
    rows: list[Row] = []
    last_column, bottom = 0, 0.0
    for column, line in sorted(placed, key=lambda item: item[1].order):
        is_below = line.box.y0 > bottom - 0.3 * line.size
        is_wrapped = rows and column == last_column and line.baseline - rows[-1][column][-1].baseline < 1.9 * line.size
        if (
            not rows
            or (column < last_column and line.baseline > _box(rows[-1]).y0 + 1.3 * line.size)
            or (is_below and not is_wrapped)
        ):
            rows.append({})
            bottom = line.box.y1
        rows[-1].setdefault(column, []).append(line)
        last_column, bottom = column, max(bottom, line.box.y1)
    return sorted(rows, key=lambda row: max(cell[0].baseline for cell in row.values()))


def _are_plausible(rows: list[Row]) -> bool:
    """Not if the table was drawn column by column, which piles numbers up in one cell."""
    stacked = sum(
        len(cell)
        for row in rows
        for cell in row.values()
        if sum(bool(_NUMERIC.fullmatch(line.text)) for line in cell) > 2 and len(rows_of(cell)) > 2
    )
    return len(rows) > 1 and stacked < 0.3 * sum(len(cell) for row in rows for cell in row.values())


def _without_group_label(row: Row, level: Sequence[Box]) -> Iterator[Row]:
    """A label on a line of its own is drawn just like the first line of the next row's first cell."""
    first = min(row)
    cell = row[first]
    others = [line for column in row if column != first for line in row[column]]
    top = min((line.baseline for line in others), default=1e9)
    for index in range(len(cell) - 1, 0, -1):
        above, line = cell[index - 1], cell[index]
        if line.baseline - above.baseline < 0.5 * line.size or above.baseline > top - 0.7 * line.size:
            continue
        is_ruled = any(above.box.y < rule.y < line.box.y and rule.shared_width(line.box) > 0 for rule in level)
        starts_anew = (
            line.baseline > top - 0.3 * line.size
            and (not line.text[0].islower() or line.box.x0 > above.box.x0 + 3)
            and not line.text.startswith("(")
        )
        # Cells centred on a tall first cell also start lower than it does, but they end higher.
        is_centred = (
            bool(others)
            and cell[-1].baseline > max(other.baseline for other in others) + 0.7 * line.size
            and line.style == above.style
        )
        if is_ruled or (starts_anew and not is_centred):
            yield from _without_group_label({first: cell[:index]}, level)
            yield {**row, first: cell[index:]}
            return
    yield row


def _with_wrapped_lines_joined(rows: list[Row], level: Sequence[Box], area: Box) -> list[Row]:
    """For tables that were drawn, or scanned, a line at a time."""
    ruled = [_is_ruled_off(above, below, level) for above, below in pairwise(rows)]
    has_rule_for_each_row = sum(ruled) >= max(3, len(rows) / 5)
    pitches = sorted(_box(below).y1 - _box(above).y1 for above, below in pairwise(rows))
    joined = rows[:1]
    for above, row, is_ruled in zip(rows, rows[1:], ruled, strict=False):
        is_tight = _box(row).y1 - _box(above).y1 < 0.85 * pitches[-1 - len(pitches) // 6]
        if not is_ruled and _wraps(joined[-1], row, likely=has_rule_for_each_row or is_tight):
            for column, cell in row.items():
                joined[-1].setdefault(column, []).extend(cell)
        else:
            joined.append(row)
    return joined


def _is_ruled_off(above: Row, below: Row, level: Sequence[Box]) -> bool:
    top, box = max(cell[0].box.y for cell in above.values()), _box(below)
    return any(top < rule.y < box.y and rule.shared_width(box) > 0.3 * box.width for rule in level)


def _wraps(above: Row, row: Row, *, likely: bool) -> bool:
    size = next(iter(row.values()))[0].size
    if _box(row).y0 - _box(above).y1 > 0.9 * size:
        return False
    pairs = [(above[column][-1].text if column in above else "", cell[0].text) for column, cell in row.items()]
    if any(
        _NUMERIC.fullmatch(before) and _NUMERIC.fullmatch(after) and before[-1] not in ",-–±" for before, after in pairs
    ):
        return False
    runs_on = [
        bool(before) and (after[0].islower() or after[0] in "([" or before[-1] in ",-–/&±(") for before, after in pairs
    ]
    if len(above) == 1 and len(row) > 1:  # a label above its rows, or a first cell that wraps before them
        return runs_on[0] and min(row) in above and row[min(row)][0].box.x0 < above[min(row)][0].box.x0 + 2
    has_new_number = any(_NUMERIC.fullmatch(after) and not on for (_, after), on in zip(pairs, runs_on, strict=True))
    is_sparse = len(row) < len(above) and min(row) > min(above)
    return all(runs_on) or (
        not has_new_number and ((likely and (any(runs_on) or is_sparse)) or (is_sparse and any(runs_on)))
    )
