"""Taking running heads, page numbers, line numbers and watermarks out of the text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pincite.pipelines.parse.patterns import CAPTION, MAIN_HEADING, SENTENCE_END
from pincite.pipelines.parse.pdf.content import PageContent
from pincite.pipelines.parse.pdf.geometry import Box, TextLine, Word, commonest_style, rows_of
from pincite.text.fold import fold

Row = list[TextLine]

_MARGIN = 0.2  # of the page: no running head stands further in
_OUTER_MARGIN = 0.1
_MAX_ROWS = 6
_LARGE = 1.25  # times the body's size
_PAGE_NUMBER = re.compile(
    r"(?:page|p\.|seite)?[\s|–—-]*(\d{1,5}|[ivx]{1,6})(?:\s*(?:of|/)\s*\d+)?[\s|–—-]*", re.IGNORECASE
)
_IMPRINT = re.compile(
    r"\bdoi\b|©|copyright|https?:|www\.|\bvol(?:ume)?\b|\bissn\b|downloaded|journal|proceedings|preprint"
    r"|\bpage \d|\bpp\.|et al"
    r"|licen[cs]e|rights reserved|\(\d{4}\),? \d|\d{4}[;,] ?\d",
    re.IGNORECASE,
)
_STAMP = re.compile(
    r"draft|(?:uncorrected )?proof|preprint|confidential|for peer review.*|accepted manuscript|retracted.*",
    re.IGNORECASE,
)


def remove_furniture(pages: Sequence[PageContent], body_size: float) -> dict[int, list[TextLine]]:
    """Removes it from the pages, and returns what stood in each page's margins."""
    _remove_watermarks(pages, body_size)
    for page in pages:
        _remove_line_numbers(page)
    edges = {page.number: list(_edges(page)) for page in pages}
    repeated = _repeated_places(edges, body_size)

    margins = {
        page.number: [
            line for rows in edges[page.number] for line in _peel(rows, page, repeated, body_size, len(pages))
        ]
        + _side_stamps(page)
        for page in pages
    }
    # When nearly all the text repeats, as in a form, it is the content.
    if sum(len(line.text) for found in margins.values() for line in found) > 0.5 * sum(
        len(line.text) for page in pages for line in page.lines
    ):
        margins = {
            number: [line for line in found if _PAGE_NUMBER.fullmatch(line.text)] for number, found in margins.items()
        }
    for page in pages:
        gone = set(margins[page.number])
        page.lines = [line for line in page.lines if line not in gone]
    return margins


def printed_labels(margins: dict[int, list[TextLine]]) -> dict[int, str]:
    """A number in the margin is the page's own if it counts up with the pages."""
    numbers = {
        page: {
            int(number)
            for line in lines
            for number in re.findall(r"(?<![\w.,:/-])\d{1,5}(?![\w.,:/]|-\d)", fold(line.text))
        }
        for page, lines in margins.items()
    }
    votes = Counter(number - page for page, found in numbers.items() for number in found)
    labels = {}
    for page, lines in margins.items():
        counting = [
            number
            for number in sorted(numbers[page])
            if any(number + step in numbers.get(page + step, ()) for step in (-2, -1, 1, 2))
        ]
        alone = [match[1] for line in lines if (match := _PAGE_NUMBER.fullmatch(line.text))]
        if counting:
            labels[page] = str(max(counting, key=lambda number: votes[number - page]))
        elif len(alone) == 1 and (len(margins) == 1 or not alone[0].isdigit()):
            labels[page] = alone[0]
    # An opening page often shows no number, but is cited by the one that it would have.
    for page in set(margins) - set(labels):
        if (following := labels.get(page + 1, "")).isdigit() and int(following) > 1 and margins[page + 1] and page == 1:
            labels[page] = str(int(following) - 1)
    return labels


def _repeated_places(edges: dict[int, list[list[tuple[Row, float]]]], body_size: float) -> set[tuple[str, int]]:
    """The wordings, digits aside, that stand at the same distance from the edge on several pages."""
    pages: dict[tuple[str, int], set[int]] = defaultdict(set)
    large = set()
    for number, found in edges.items():
        for line, depth in ((line, depth) for rows in found for row, depth in rows[:_MAX_ROWS] for line in row):
            for place in ((_wording(line), round(depth / 4) + near) for near in (-1, 0, 1)):
                pages[place].add(number)
                if line.size > _LARGE * body_size:
                    large.add(place)
    # Chapter headings, and a title that is on the cover too, repeat on only a few.
    return {place for place, found in pages.items() if len(found) > (max(2, len(edges) / 2) if place in large else 1)}


def _wording(line: TextLine) -> str:
    return re.sub(r"[\W\d_]+", "", fold(line.text)) or ("#" if _PAGE_NUMBER.fullmatch(line.text) else line.text)


def _edges(page: PageContent) -> Iterator[list[tuple[Row, float]]]:
    """For the top and the bottom, in each direction of writing: the rows inwards, with their distances."""
    for turn in {line.turn for line in page.lines}:
        frame = page.box.turned(turn)
        rows = rows_of(line for line in page.lines if line.turn == turn)
        yield [(row, row[0].baseline - frame.y0) for row in rows[: _MAX_ROWS + 1]]
        yield [(row, frame.y1 - row[0].baseline) for row in rows[: -_MAX_ROWS - 2 : -1]]


def _peel(
    rows: list[tuple[Row, float]], page: PageContent, repeated: set[tuple[str, int]], body_size: float, page_count: int
) -> list[TextLine]:
    """Groups of rows come off the edge, each parted from the next by a gap, until one is not furniture."""
    height = page.box.turned(rows[0][0][0].turn).height
    peeled: list[TextLine] = []
    group: list[tuple[Row, float]] = []
    for index, (row, depth) in enumerate(rows[:_MAX_ROWS]):
        if depth > _MARGIN * height or len(row) > 5 or any(CAPTION.match(line.text) for line in row):
            break
        group.append((row, depth))
        size = min(line.size for line in row)
        gap = (rows[index + 1][1] - depth) / size if index + 1 < len(rows) else 9
        lines = [line for member, _ in group for line in member]
        repeats = [any((_wording(line), round(at / 4)) in repeated for line in member) for member, at in group]
        wholly = all((_wording(line), round(at / 4)) in repeated for member, at in group for line in member)
        # One cell that recurs must not take a whole row of a long table with it.
        partly = all(repeats) and (len(lines) <= 2 or bool(_IMPRINT.search(" ".join(line.text for line in lines))))
        is_lone = len(page.lines) > len(lines) + 6 and _is_lone_furniture(
            lines, depth / height, gap, body_size, page_count
        )
        if (wholly and (gap > 1.5 or depth < _OUTER_MARGIN * height)) or (partly and gap > 1.7) or is_lone:
            # A title can stand level with a masthead that repeats.
            peeled += [line for line in lines if wholly or line.size <= _LARGE * body_size]
            group = []
        elif gap > 1.7:
            break
    return peeled


def _is_lone_furniture(lines: list[TextLine], depth: float, gap: float, body_size: float, page_count: int) -> bool:
    """A first page's imprint, or the head of a page that has no fellows to compare with."""
    if (
        gap < 1.7
        or lines[0].words[0].script
        or any(line.size > _LARGE * body_size or MAIN_HEADING.fullmatch(line.text) for line in lines)
    ):
        return False
    if all(_PAGE_NUMBER.fullmatch(line.text) for line in lines) and len(lines) == 1:
        return True
    text = " ".join(line.text for line in lines)
    if depth > _OUTER_MARGIN * (1.3 if page_count <= 2 else 1) or len(text) > 400:
        return False
    has_number = any(_PAGE_NUMBER.fullmatch(line.text) for line in (lines[0], lines[-1]))
    is_label = (
        page_count <= 2
        and depth < 0.075
        and len(text) < 120
        and not SENTENCE_END.search(text)
        and lines[0].size <= body_size
    )
    return bool(has_number or is_label or _IMPRINT.search(text))


def _side_stamps(page: PageContent) -> list[TextLine]:
    """Archives and libraries stamp their notices sideways in the margin."""
    turns = Counter(line.turn for line in page.lines)
    inner = page.box.grown(-0.075 * min(page.box.width, page.box.height))
    return [
        line
        for line in page.lines
        if turns[line.turn] < 0.25 * len(page.lines) and not inner.holds_centre_of(line.box.on_page(line.turn))
    ]


def _remove_watermarks(pages: Sequence[PageContent], body_size: float) -> None:
    large = [line for page in pages for line in page.lines if line.size > 1.8 * body_size]
    counts = Counter((line.text, round(line.baseline / 10)) for line in large)
    marks = {
        line
        for line in large
        if line.words[0].slanted
        or counts[line.text, round(line.baseline / 10)] > max(1, len(pages) / 2)
        or (line.size > 3 * body_size and _STAMP.fullmatch(line.text))
    }
    for page in pages:
        page.lines = [line for line in page.lines if line not in marks]


def _remove_line_numbers(page: PageContent) -> None:
    """A column of integers that counts the lines, outside all the other text."""
    for end in (0, -1):
        columns: dict[int, list[tuple[Word, TextLine]]] = defaultdict(list)
        for line in page.lines:
            if (word := line.words[end]).text.isdecimal() and len(word.text) < 6:
                columns[round((word.x0 + word.x1) / 40)].append((word, line))
        for place in list(columns):
            column = sorted(columns[place] + columns.get(place + 1, []), key=lambda item: item[0].baseline)
            if _counts_lines(column, page):
                numbers = {word for word, _ in column}
                kept = (line.with_words([word for word in line.words if word not in numbers]) for line in page.lines)
                page.lines = [line for line in kept if line.words]


def _counts_lines(column: list[tuple[Word, TextLine]], page: PageContent) -> bool:
    if len(column) < 5:
        return False
    steps = Counter(int(after.text) - int(before.text) for (before, _), (after, _) in pairwise(column))
    step, count = steps.most_common(1)[0]
    if step not in (1, 5) or count < 0.8 * (len(column) - 1):
        return False
    strip, numbers = Box.around(word.box for word, _ in column), {word for word, _ in column}
    rows = rows_of(line for line in page.lines if line.box.shared_height(strip) > 0 and line.turn == column[0][1].turn)
    others = [word for row in rows for line in row for word in line.words if word not in numbers]
    is_outside = sum(word.x0 < strip.x1 for word in others) < 3 or sum(word.x1 > strip.x0 for word in others) < 3
    # The rows of a numbered table have many cells, and a numbered list takes up only part of a page.
    is_prose = sum(len(row) > 3 for row in rows) < len(rows) / 2
    spans_the_text = len(rows) >= 0.7 * len(rows_of(page.lines)) and len(column) * step >= 0.45 * len(rows)
    is_ruled_in = sum(rule.width > 100 and rule.x0 < strip.x < rule.x1 for rule in page.graphics.rules) > 2
    is_small_print = len(column) >= 10 and bool(others) and column[0][0].style.size < 0.7 * commonest_style(others).size
    is_dense = len(column) * step >= 0.6 * len(rows)  # unlike the marks of footnotes or affiliations
    return is_prose and ((is_small_print and is_dense) or (is_outside and spans_the_text and not is_ruled_in))
