"""Stacking lines into blocks, and putting blocks in reading order."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from pincite.pipelines.parse.patterns import CAPTION, EQUATION_NUMBER, LIST_MARKER, SECTION_NUMBER
from pincite.pipelines.parse.pdf.cells import Grid
from pincite.pipelines.parse.pdf.geometry import Box, Style, TextLine, commonest_style, rows_of
from pincite.schemas.records import SpanKind

_WIDE_GAP = 27  # points


@dataclass(eq=False)
class Block:
    """Lines that are read one after another. It starts as a stack on one page and ends as a span."""

    lines: list[TextLine]
    kind: SpanKind = "paragraph"
    column: Box | None = None  # the stack that its last line came from
    grid: Grid = field(default_factory=list)
    area: Box | None = None  # for a figure or table
    level: int = 0  # for a heading

    @property
    def box(self) -> Box:
        return self.area or Box.around(line.box for line in self.lines)

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @cached_property
    def style(self) -> Style:
        return commonest_style(word for line in self.lines for word in line.words)


def whole_lines(lines: Sequence[TextLine]) -> list[TextLine]:
    """Joins the pieces of loosely spaced lines, but nothing across the gutter between columns."""
    rows = rows_of(lines)
    joined = []
    for index, row in enumerate(rows):
        joined.append(row[0])
        for before, line in pairwise(row):
            if _same_line(
                before,
                line,
                [near for near in rows[max(0, index - 8) : index + 9] if near is not row],
                len(joined[-1].words),
            ):
                line.words[0].glued = line.box.x0 - before.box.x1 < 0.1 * line.size
                joined[-1] = joined[-1].with_words(joined[-1].words + line.words)
            else:
                joined.append(line)
    return joined


def _same_line(before: TextLine, line: TextLine, neighbours: list[list[TextLine]], words_so_far: int) -> bool:
    gap = (line.box.x0 - before.box.x1) / line.size
    is_next = abs(line.order - before.order) == 1
    if gap < 0.5 or (is_next and EQUATION_NUMBER.match(line.text)):
        return gap > -2
    label = f"{before.text} X"
    if (
        words_so_far <= 2
        and gap < 4
        and any(
            (match := pattern.match(label)) and match.end() >= len(before.text)
            for pattern in (LIST_MARKER, SECTION_NUMBER, CAPTION)
        )
    ):
        return True
    if gap > (8 if is_next else 2.5) or abs(line.size - before.size) > 1.5:
        return False
    near = [other for row in neighbours for other in row if abs(other.baseline - line.baseline) < 5.5 * line.size]
    beside = sum(other.box.x0 > before.box.x1 and other.box.shared_width(line.box) > 0 for other in near)
    crossing = sum(other.box.x0 < before.box.x1 and other.box.x1 > line.box.x0 for other in near)
    return crossing > (beside if is_next else 2 * beside) or (is_next and not beside)


def stack_lines(lines: Sequence[TextLine], leading: Mapping[float, float], rules: Sequence[Box]) -> list[Block]:
    """`leading` is the document's usual distance between baselines for each size of type."""
    ordered = sorted(lines, key=lambda line: line.baseline)
    below: dict[TextLine, list[TextLine]] = {line: [] for line in ordered}
    above: dict[TextLine, list[TextLine]] = {line: [] for line in ordered}
    for index, line in enumerate(ordered):
        reach = max(1.8 * line.size, 1.2 * leading.get(line.size, 0))
        for other in ordered[index + 1 : index + 200]:
            step = other.baseline - line.baseline
            if step > reach or (below[line] and other.baseline - below[line][0].baseline > 0.5 * line.size):
                break
            if step > 0.5 * line.size and line.box.shared_width(other.box) > 0:
                below[line].append(other)
                above[other].append(line)
    blocks: dict[TextLine, Block] = {}
    for line in ordered:
        parents = [parent for parent in above[line] if above[line][-1].baseline - parent.baseline < 0.5 * line.size]
        if len(parents) == 1 and below[parents[0]] == [line] and _stack_up(parents[0], line, rules):
            blocks[line] = blocks[parents[0]]
            blocks[line].lines.append(line)
        else:
            blocks[line] = Block([line])
    return list(dict.fromkeys(blocks.values()))


def _stack_up(upper: TextLine, lower: TextLine, rules: Sequence[Box]) -> bool:
    longer = max(upper.box.width, lower.box.width)
    is_ruled_off = any(
        upper.baseline + 0.3 * upper.size < rule.y < lower.box.y
        and rule.shared_width(lower.box) > 0.9 * lower.box.width
        and rule.width > longer - 5
        for rule in rules
    )
    return abs(upper.size - lower.size) <= 0.08 * upper.size and not is_ruled_off


def reading_order(blocks: Sequence[Block]) -> list[Block]:
    """Cuts the page at its gutters and its level gaps, again and again, taking columns before bands."""
    boxes = {block: block.box for block in blocks}

    def split(group: Sequence[Block], extent: Callable[[Box], tuple[float, float]]) -> list[list[Block]]:
        parts: list[list[Block]] = []
        reached = -1e9
        for block in sorted(group, key=lambda block: extent(boxes[block])):
            start, end = extent(boxes[block])
            if start > reached - 2:
                parts.append([])
            parts[-1].append(block)
            reached = max(reached, end)
        return parts

    def columns(group: Sequence[Block]) -> list[list[Block]]:
        return split(group, lambda box: (box.x0, box.x1))

    def order(group: Sequence[Block]) -> list[Block]:
        if len(group) < 2:
            return list(group)
        # Columns start afresh below a wide gap, as they do where a reference list begins.
        parts = split(group, lambda box: (box.y0, box.y1 + _WIDE_GAP))
        if len(parts) == 1 and len(parts := columns(group)) == 1:
            bands = split(group, lambda box: (box.y0, box.y1))
            parts = bands[:1]
            # Gaps that happen to line up across columns do not end the columns.
            for band in bands[1:]:
                if len(columns(parts[-1] + band)) > 1 and (
                    len(columns(parts[-1])) > 1 or _heads_a_column(parts[-1], band, boxes)
                ):
                    parts[-1] = parts[-1] + band
                else:
                    parts.append(band)
        if len(parts) == 1:  # overlapping boxes: the order of drawing is the best guess
            return sorted(group, key=lambda block: min((line.order for line in block.lines), default=0))
        return [block for part in parts for block in order(part)]

    return order(blocks)


def _heads_a_column(upper: list[Block], band: list[Block], boxes: Mapping[Block, Box]) -> bool:
    """Whether text that has nothing beside it is the top of one of the columns below."""
    top = Box.around(boxes[block] for block in upper)
    return any(boxes[block].shared_width(top) > 0.5 * top.width for block in band) or len(upper[-1].lines) > 2
