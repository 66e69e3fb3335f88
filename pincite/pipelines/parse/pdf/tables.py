"""Finding where tables are, from ruling lines, alignment and captions."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pincite.pipelines.parse.patterns import CAPTION, EQUATION_NUMBER, FIGURE_CAPTION, LIST_MARKER, TABLE_CAPTION
from pincite.pipelines.parse.pdf.geometry import Box, Style, TextLine, rows_of
from pincite.pipelines.parse.pdf.graphics import Graphics

Row = list[TextLine]

_SAME_EDGE = 6  # points
_SHORTEST_RULE = 60
_CAPTION_REACH = 70


def find_tables(lines: Sequence[TextLine], graphics: Graphics, body: Style) -> list[Box]:
    tables: list[Box] = []
    free = list(lines)

    def accept(area: Box) -> None:
        inside = [line for line in free if area.holds_centre_of(line.box)]
        if _is_table(area, inside, lines, graphics):
            tables.append(area)
            free[:] = [line for line in free if not area.holds_centre_of(line.box)]

    for rules in _rule_families(level_rules(graphics)):
        for area in _ruled_areas(rules, free, body):
            accept(area)
    for area in list(_aligned_areas(free, body)):
        accept(area)
    return tables


def level_rules(graphics: Graphics) -> list[Box]:
    """Level rules, with those that are drawn a cell at a time joined up."""
    joined: list[Box] = []
    for rule in sorted((rule for rule in graphics.rules if rule.width > rule.height), key=lambda rule: rule.x0):
        index = next(
            (i for i, other in enumerate(joined) if abs(other.y - rule.y) < 1.5 and rule.x0 - other.x1 < 4), None
        )
        if index is None:
            joined.append(rule)
        else:
            joined[index] = Box.around([joined[index], rule])
    return joined


def has_missed_table(lines: Sequence[TextLine], tables: Sequence[Box], pictures: Sequence[Box]) -> bool:
    """Whether a caption stands with nothing near it, or many rows of cells lie outside every table."""
    found = [*tables, *pictures]
    for line in lines:
        if TABLE_CAPTION.match(line.text):
            is_served = any(
                area.shared_width(line.box) > -20 * line.size and area.shared_height(line.box) > -2 * _CAPTION_REACH
                for area in found
            )
            is_in_prose = any(
                other.box.shared_width(line.box) > 0 and 0 < line.baseline - other.baseline < 1.5 * line.size
                for other in lines
            )
            if not is_served and not is_in_prose:
                return True
    loose = [line for line in lines if not any(area.holds_centre_of(line.box) for area in found)]
    loose = [
        line for line in loose if not LIST_MARKER.fullmatch(f"{line.text} ") and not re.fullmatch(r"\[\d+\]", line.text)
    ]
    rows = [row for row in rows_of(loose) if len(row) >= 4 and len({line.size for line in row}) == 1]
    return len(rows) >= 8 and Counter(round(row[-1].box.x) for row in rows).most_common(1)[0][1] >= 5


def _rule_families(rules: list[Box]) -> list[list[Box]]:
    """Rules with the same two ends, widest first."""
    families: list[list[Box]] = []
    for rule in sorted(rules, key=lambda rule: -rule.width)[:1000]:
        if rule.width >= _SHORTEST_RULE:
            family = next(
                (f for f in families if abs(f[0].x0 - rule.x0) < _SAME_EDGE and abs(f[0].x1 - rule.x1) < _SAME_EDGE),
                None,
            )
            families.append([rule]) if family is None else family.append(rule)
    return [sorted(family, key=lambda rule: rule.y) for family in families]


def _ruled_areas(rules: list[Box], lines: list[TextLine], body: Style) -> list[Box]:
    """Runs of bands between rules that hold cells rather than prose or a caption."""
    extent = Box.around(rules)
    rows = rows_of(line for line in lines if line.box.shared_width(extent) > 0.5 * line.box.width)
    edges = [rule.y for rule in rules]
    bands = [[row for row in rows if top < row[0].box.y < bottom] for top, bottom in pairwise([-1e9, *edges, 1e9])]
    runs: list[list[Row]] = [[]]
    for index, band in enumerate(bands):
        is_open = index in (0, len(bands) - 1)
        if not is_open and not _interrupts(band, extent, body) and (band or edges[index] - edges[index - 1] < 25):
            runs[-1] += band
            continue
        # A table's last rows can lie below its last rule, and its header above the first.
        if index and band:
            runs[-1] += _cell_rows(band, edges[index - 1], extent, body, started=bool(runs[-1]))
        taken = {id(row) for row in runs[-1]}
        rest = [row for row in reversed(band) if id(row) not in taken]
        runs.append(_cell_rows(rest, edges[index], extent, body, started=False)[::-1] if index < len(edges) else [])
    areas = []
    for run in runs:
        while run and _is_note(run[-1], run, edges):
            run = run[:-1]
        if run:
            text = Box.around(line.box for row in run for line in row)
            areas.append(Box(min(extent.x0, text.x0), text.y0, max(extent.x1, text.x1), text.y1))
    return areas


def _is_note(row: Row, run: list[Row], edges: list[float]) -> bool:
    """Whether a run's last row is in a final band of single lines, such as notes or a heading."""
    top = max((edge for edge in edges if edge < row[0].box.y), default=-1e9)
    band = [other for other in run if other[0].box.y > top]
    return (
        all(len(other) == 1 for other in band)
        and (len(band) == len(run) or row[0].box.x0 < min(other[0].box.x0 for other in run) + 10)
        and not _has_narrow_cells(row)
    )


def _has_narrow_cells(row: Row) -> bool:
    return sum(word.text[-1].isdigit() for word in row[0].words) > max(1, len(row[0].words) / 2)


def _is_prose(line: TextLine, width: float, body: Style) -> bool:
    wordy = sum(word.text[0].isalpha() and len(word.text) > 1 for word in line.words) >= 5 or (
        len(line.text) > 15 and line.text[3] > "\u3000"
    )
    is_body = abs(line.size - body.size) < 0.3
    return wordy and line.box.width > (0.42 if is_body else 0.8) * width


def _interrupts(band: list[Row], extent: Box, body: Style) -> bool:
    lines = [line for row in band for line in row]
    if any(
        CAPTION.match(line.text) for row in band for line in row[:1] + [cell for cell in row if len(cell.words) > 4]
    ):
        return True
    if any(line.box.width - line.box.shared_width(extent) > 25 for line in lines):
        return True
    # Two columns of text between the rule under the running head and the rule over the foot.
    halves = [line for line in lines if 0.38 * extent.width < line.box.width < 0.52 * extent.width]
    left = sum(line.box.x < extent.x for line in halves)
    if min(left, len(halves) - left) >= 8 and _share_of_text(halves, lines) > 0.6:
        return True
    prose = [
        line
        for row in band
        for line in row
        if _is_prose(line, extent.width, body)
        and (len(row) == 1 or all(other.box.width > 0.3 * extent.width for other in row))
    ]
    return len(prose) >= 3 and _share_of_text(prose, lines) > 0.3


def _share_of_text(some: list[TextLine], lines: list[TextLine]) -> float:
    return sum(len(line.text) for line in some) / sum(len(line.text) for line in lines)


def _cell_rows(rows: list[Row], edge: float, extent: Box, body: Style, *, started: bool) -> list[Row]:
    """The rows, going away from a rule, for as long as they look like a table's."""
    taken: list[Row] = []
    kept = 0
    for row in rows:
        line = row[0]
        if (
            abs(line.box.y - edge) > (3.2 if taken or started else 2.2) * line.size
            or CAPTION.match(line.text)
            or any(other.box.width - other.box.shared_width(extent) > 10 for other in row)
        ):
            break
        long = [other for other in row if _is_prose(other, extent.width, body)]
        if (
            len(long) == len(row)
            or any(other.style == body for other in long)
            or (long and len(row) == 2 and min(other.box.width for other in row) > 0.3 * extent.width)
            or line.words[0].script
        ):
            break
        taken.append(row)
        edge = line.box.y
        # The last lines of a wrapped cell stand alone, but not at the table's left edge.
        if (len(row) > 1 and not LIST_MARKER.fullmatch(f"{line.text} ")) or (
            kept == len(taken) - 1
            and kept
            and (line.box.x0 > extent.x0 + 0.15 * extent.width or line.text[0].islower())
            and line.size == taken[0][0].size
        ):
            kept = len(taken)
        elif len(taken) - kept > 3:
            break
    return taken[:kept]


def _aligned_areas(lines: list[TextLine], body: Style) -> Iterator[Box]:
    """Tables without rules: several rows of short cells, one under another."""
    short = [line for line in lines if len(line.words) < 7 or line.box.width < 14 * line.size]
    prose = [line for line in lines if line not in set(short)] if len(lines) < 400 else []
    run: list[Row] = []
    for row in [*rows_of(short), []]:
        is_cells = len(row) >= 2 and not EQUATION_NUMBER.match(row[-1].text)
        if run and (not row or row[0].baseline - run[-1][0].baseline > 2.8 * row[0].size or CAPTION.match(row[0].text)):
            area = Box.around(line.box for member in run for line in member)
            captioned = any(
                TABLE_CAPTION.match(line.text)
                and line.box.shared_width(area) > 0
                and line.box.shared_height(area) > -40
                for line in lines
            )
            full = [member for member in run if len(member) >= (2 if captioned else 3)]
            if len(full) >= 3 and _line_up(full) and not any(area.holds_centre_of(line.box) for line in prose):
                yield area
            run = []
        if is_cells and not CAPTION.match(row[0].text):
            run.append(row)


def _line_up(rows: list[Row]) -> bool:
    model = max(rows, key=len)
    fits = [
        sum(sum(cell.box.shared_width(other.box) > 0 for other in model) == 1 for cell in row) / len(row)
        for row in rows
    ]
    cells = [cell for row in rows for cell in row]
    # The parts of a displayed formula differ in size and are seldom words or numbers.
    plain = sum(
        bool(re.search(r"[^\W\d_]{3}|^[-−+<(]?\d[\d.,]*", cell.text)) and cell.size == model[0].size for cell in cells
    )
    return sum(fits) > 0.85 * len(rows) and len(cells) > 0.6 * len(model) * len(rows) and plain > 0.7 * len(cells)


def _is_table(area: Box, inside: list[TextLine], lines: Sequence[TextLine], graphics: Graphics) -> bool:
    rows = rows_of(inside)
    uprights = [rule for rule in graphics.rules if rule.height > rule.width and area.grown(-8).holds_centre_of(rule)]
    split = sum(
        len(row) > 1
        or any(row[0].box.holds_centre_of(rule._replace(y0=row[0].box.y, y1=row[0].box.y)) for rule in uprights)
        for row in rows
    )
    if len(rows) < 2 or not split:
        return False

    def nearest(caption: re.Pattern[str]) -> float:
        found = [line.box for line in lines if caption.match(line.text) and line.box.shared_width(area) > -5]
        return min((max(0, -box.shared_height(area)) for box in found), default=1e9)

    pictured = sum(
        max(0, picture.shared_width(area)) * max(0, picture.shared_height(area)) for picture in graphics.pictures
    )
    if nearest(TABLE_CAPTION) < min(_CAPTION_REACH, nearest(FIGURE_CAPTION)):
        return True
    if pictured > 0.3 * area.area and sum(line.box.area for line in inside) < 0.15 * area.area:
        return False
    # An abstract beside its keywords, a panel of prose, or two columns of references.
    if (
        _share_of_text([line for line in inside if line.box.width > 0.33 * area.width and len(line.words) > 4], inside)
        > 0.6
    ):
        return False
    if nearest(FIGURE_CAPTION) < 30 and pictured:
        return False
    return split >= max(2, 0.25 * len(rows)) and _has_columns(rows)


def _has_columns(rows: list[Row]) -> bool:
    """Unlike authors' names or a numbered list between two rules."""
    split = [row for row in rows if len(row) > 1]
    lists = sum(
        len(row) == 2 and bool(LIST_MARKER.fullmatch(f"{row[0].text} ") or EQUATION_NUMBER.match(row[1].text))
        for row in split
    )
    wide = sum(len(row) > 2 for row in split)
    return lists <= len(split) / 2 and (
        wide >= 2
        or (len(split) >= 0.6 * len(rows) and sum(len(line.words) for row in split for line in row) < 12 * len(split))
        or not split
    )
