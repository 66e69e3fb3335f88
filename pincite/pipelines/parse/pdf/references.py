"""Finding the reference list and cutting it into entries."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from pincite.pipelines.parse.patterns import REFERENCES_HEADING, YEAR
from pincite.pipelines.parse.pdf.blocks import Block
from pincite.pipelines.parse.pdf.geometry import TextLine, commonest_style
from pincite.text.fold import fold

_MARKER = re.compile(r"^[\[(^]?\{?(\d{1,4})(?:[\]).}]|\s(?=[^\W\d_]))")
_FIRST_ENTRY = re.compile(r"(?:\[1\]|1\.|\^1)\s?(?:[A-Z]\. ?|[A-Z][\w-]+,? [A-Z]{1,3}[.,])")
_AUTHOR = re.compile(r"[^\W\d_][\w'’-]{1,30}(?: [\w'’-]+)?,? (?:[A-Z]\.|[A-Z]{1,3}[,.])")
_SIGN_OF_A_SOURCE = re.compile(rf"{YEAR.pattern}|doi|https?:|www\.|in press|arxiv|n\.d\.|et al")
_FLOATS = ("table", "figure", "caption")
_LONGEST_ENTRY = 2500


def with_reference_entries(blocks: Sequence[Block]) -> list[Block]:
    """Takes blocks that have not been joined into paragraphs yet."""
    result: list[Block] = []
    index = 0
    while index < len(blocks):
        block = blocks[index]
        is_headed = block.kind == "heading" and REFERENCES_HEADING.fullmatch(block.text)
        is_bare = (
            block.kind in ("paragraph", "footnote")
            and index > len(blocks) / 2
            and _FIRST_ENTRY.match(block.text)
            and YEAR.search(block.text)
        )
        if not (is_headed or is_bare):
            result.append(block)
            index += 1
            continue
        start = index + bool(is_headed)
        members, others = _list_from(blocks[start:])
        result += [*blocks[index:start], *_entries([line for member in members for line in member.lines]), *others]
        index = max(index + 1, start + len(members) + len(others))
    return result


def _list_from(blocks: Sequence[Block]) -> tuple[list[Block], list[Block]]:
    """The blocks of the list, and whatever stands among them, up to its last entry."""
    textual = [block for block in blocks if block.kind not in _FLOATS]
    if not textual:
        return [], []
    size = commonest_style(word for block in textual[:3] for line in block.lines for word in line.words).size
    members: list[Block] = []
    is_interrupted = False
    # A stack of lines is judged whole, since part of an entry can look like anything.
    for _, group in groupby(textual, lambda block: id(block.column)):
        stack = list(group)
        is_listing = _reads_as_entries([line for block in stack for line in block.lines])
        for block in stack:
            is_alike = abs(block.style.size - size) < 0.6
            if REFERENCES_HEADING.fullmatch(block.text) or (
                members and block.lines[0].page > members[-1].lines[-1].page + 1 and is_interrupted
            ):
                return members, _among(blocks, members)
            if block.kind == "heading" and not (
                is_alike
                and (_AUTHOR.match(block.text) or (block is not stack[0] and (is_listing or not block.style.bold)))
            ):
                is_interrupted = True
            elif is_alike and (is_listing or not is_interrupted):
                members.append(block)
                is_interrupted = False
    return members, _among(blocks, members)


def _among(blocks: Sequence[Block], members: list[Block]) -> list[Block]:
    listed = set(members)
    return [block for block in blocks[: blocks.index(members[-1])] if block not in listed] if members else []


def _reads_as_entries(lines: list[TextLine]) -> bool:
    openings = sum(
        bool(_AUTHOR.match(_MARKER.sub("", line.text).strip()) or re.match(r"\[\d+\] ?[A-Z]", line.text))
        for line in lines
    )
    return min(openings, sum(bool(YEAR.search(line.text)) for line in lines)) >= max(1, len(lines) / 7)


def _entries(lines: list[TextLine]) -> Iterator[Block]:
    starts = _numbered_starts(lines) or _outdented_starts(lines) or _spaced_starts(lines)
    for start, end in pairwise(sorted({0, *starts, len(lines)})):
        entry = Block(lines[start:end], "reference")
        text = fold(entry.text)
        # References are not indexed, so whatever may be something else stays a paragraph.
        if len(text) > _LONGEST_ENTRY or not (
            _SIGN_OF_A_SOURCE.search(text) or (_MARKER.match(text) and len(text) < 400)
        ):
            entry.kind = "paragraph"
        yield entry


def _numbered_starts(lines: list[TextLine]) -> list[int]:
    """Lines that open with a number whose neighbour in counting opens a line nearby."""
    markers = {index: marker for index, line in enumerate(lines) if (marker := _MARKER.match(fold(line.text)))}
    numbers = {index: (int(marker[1]), re.sub(r"\d", "", marker[0])) for index, marker in markers.items()}
    starts = [
        index
        for index, (number, marks) in numbers.items()
        if any(
            numbers.get(index + step * distance) == (number + step, marks)
            for step in (-1, 1)
            for distance in range(1, 15)
        )
    ]
    return starts if starts and starts[0] <= 2 and len(starts) > len(lines) / 12 else []


def _outdented_starts(lines: list[TextLine]) -> list[int]:
    indents = []
    for index, line in enumerate(lines):
        column = [
            other.box.x0
            for other in lines[max(0, index - 20) : index + 20]
            if other.page == line.page and other.box.shared_width(line.box) > 0
        ]
        indents.append(line.box.x0 - min(column, default=line.box.x0) > 0.4 * line.size)
    return (
        [index for index, is_indented in enumerate(indents) if not is_indented] if sum(indents) > len(lines) / 5 else []
    )


def _spaced_starts(lines: list[TextLine]) -> list[int]:
    steps = [lower.baseline - upper.baseline for upper, lower in pairwise(lines)]
    pitch = min((step for step in steps if step > 0.8 * lines[0].size), default=0)
    is_spaced = any(1.15 * pitch < step < 3 * pitch for step in steps)
    return [
        index
        for index, step in enumerate(steps, 1)
        if (1.15 * pitch < step)
        or (
            (step < 0 or not is_spaced)
            and _AUTHOR.match(lines[index].text)
            and YEAR.search(" ".join(line.text for line in lines[max(0, index - 3) : index]))
            and lines[index - 1].text[-1] not in ",&"
        )
    ]
