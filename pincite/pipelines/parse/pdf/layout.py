"""One page's lines as blocks in reading order: tables, figures, and paragraphs with their kinds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from pincite.pipelines.parse.patterns import CAPTION, MAIN_HEADING, YEAR
from pincite.pipelines.parse.pdf.blocks import Block, reading_order, stack_lines, whole_lines
from pincite.pipelines.parse.pdf.cells import table_grid
from pincite.pipelines.parse.pdf.content import OCR_FONT, PageContent
from pincite.pipelines.parse.pdf.geometry import Box, Style, TextLine, commonest_style
from pincite.pipelines.parse.pdf.graphics import Graphics
from pincite.pipelines.parse.pdf.kinds import label_page, with_scraps_gathered
from pincite.pipelines.parse.pdf.paragraphs import split_paragraphs
from pincite.pipelines.parse.pdf.tables import find_tables, has_missed_table, level_rules

# Given a page number and a direction of writing, each table's area and grid lines.
TableModel = Callable[[int, int], list[tuple[Box, Graphics]]]

_LABEL_REACH = 14  # points beyond a picture's edge


@dataclass(frozen=True)
class Typography:
    body: Style
    leading: dict[float, float]  # by size of type

    @classmethod
    def of(cls, pages: Sequence[PageContent]) -> Self:
        lines = [line for page in pages for line in page.lines]
        # Long tables and reference lists can outweigh the body, but their lines are short or hold years.
        prose = [
            line for line in lines if len(line.text) > 40 and not YEAR.search(line.text) and line.text.count(".") < 3
        ] or lines
        steps: dict[float, Counter[float]] = defaultdict(Counter)
        for upper, lower in pairwise(prose):
            if upper.size == lower.size and 0.9 < (lower.baseline - upper.baseline) / upper.size < 2.9:
                steps[upper.size][round(lower.baseline - upper.baseline)] += 1
        leading = {size: found.most_common(1)[0][0] for size, found in steps.items() if found.total() >= 5}
        return cls(commonest_style(word for line in prose for word in line.words) if lines else Style(10), leading)


def page_blocks(page: PageContent, typography: Typography, table_model: TableModel) -> list[Block]:
    weights: Counter[int] = Counter()
    for line in page.lines:
        weights[line.turn] += len(line.text)
    blocks = []
    for rank, (turn, weight) in enumerate(weights.most_common()):
        lines = [line for line in page.lines if line.turn == turn]
        if rank and weight < 400 and not any(CAPTION.match(line.text) for line in lines):
            blocks.append(Block(lines, "figure"))  # the labels of upright axes
        else:
            blocks += _blocks(page, lines, typography, table_model)
    return blocks


def _blocks(page: PageContent, lines: list[TextLine], typography: Typography, table_model: TableModel) -> list[Block]:
    turn, body = lines[0].turn, typography.body
    graphics = page.graphics.turned(turn)
    found = [(area, graphics) for area in find_tables(lines, graphics, body)]
    if has_missed_table(lines, [area for area, _ in found], graphics.pictures):
        modelled = [
            (area, grid)
            for area, grid in table_model(page.number, turn)
            if not any(area.holds_centre_of(other) for other, _ in found)
        ]
        page.method = "layout" if modelled and page.method == "text" else page.method
        found += modelled

    floats = []
    for area, grid in found:
        # Only lines move, from the page into the table, so no path can drop one.
        cells = [
            line
            for line in lines
            if area.holds_centre_of(line.box) and not (grid is not graphics and CAPTION.match(line.text))
        ]
        upright = [rule for rule in grid.rules if rule.height > rule.width]
        rows = table_grid(cells, area, level_rules(grid), upright) if cells else []
        if len(rows) > 1 and len(rows[0]) > 1:
            lines = _without(lines, cells)
            floats.append(Block(cells, "table", grid=rows, area=area))

    stacks = stack_lines(whole_lines(lines), typography.leading, level_rules(graphics))
    for picture in graphics.pictures:
        if labels := _labels_of(picture, stacks, body):
            stacks = [stack for stack in stacks if stack not in labels]
            is_alone = not any(picture.grown(_LABEL_REACH).holds_centre_of(stack.box) for stack in stacks)
            text = [line for stack in reading_order(labels) for line in stack.lines]
            floats.append(Block(text, "figure", area=picture if is_alone else None))
        if not any(picture.holds_centre_of(block.box) for block in (*stacks, *floats)):
            floats.append(Block([], "figure", area=picture))  # it has no text, but it takes up its column

    blocks = [
        part
        for block in reading_order([*stacks, *floats])
        if block.lines
        for part in (split_paragraphs(block, body) if block.kind == "paragraph" else [block])
    ]
    label_page(blocks, body)
    return with_scraps_gathered(blocks, body)


def _without(lines: list[TextLine], taken: list[TextLine]) -> list[TextLine]:
    gone = set(taken)
    return [line for line in lines if line not in gone]


def _labels_of(picture: Box, stacks: list[Block], body: Style) -> list[Block]:
    inside = [stack for stack in stacks if picture.grown(_LABEL_REACH).holds_centre_of(stack.box)]
    labels = [stack for stack in inside if _is_label(stack, picture, body)]
    prose = [stack.text for stack in inside if stack not in labels and stack.style.size >= body.size - 1]
    # A frame or a shaded panel around running text is not a figure.
    return labels if sum(len(text) for text in prose if not CAPTION.match(text)) < 200 else []


def _is_label(stack: Block, picture: Box, body: Style) -> bool:
    text = stack.text
    if (
        any(CAPTION.match(line.text) for line in stack.lines)
        or MAIN_HEADING.fullmatch(text)
        or (stack.style.size > 1.4 * body.size and len(text) > 15)
    ):
        return False
    is_prose = max(len(line.text) for line in stack.lines) > 45
    is_within = picture.holds_centre_of(stack.box)
    if stack.style == body:
        return is_within and not is_prose and (body.font != OCR_FONT or len(text) < 20)
    return not is_prose if is_within else len(text) < 30 and stack.style.size < body.size
