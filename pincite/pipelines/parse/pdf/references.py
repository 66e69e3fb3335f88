"""Finding the reference list and cutting it into entries."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pincite.pipelines.parse.patterns import REFERENCES_HEADING, YEAR
from pincite.pipelines.parse.pdf.blocks import Block
from pincite.pipelines.parse.pdf.geometry import TextLine, commonest_style
from pincite.text.fold import fold

_MARKER = re.compile(r"[\[(^]?\{?(\d{1,4})(?:[\]).}]|\s(?=[^\W\d_]))")
_FIRST_ENTRY = re.compile(r"(?:\[1\]|1\.|\^1)\s?(?:[A-Z]\. ?|[A-Z][\w-]+,? [A-Z]{1,3}[.,])")
_AUTHOR = re.compile(r"[^\W\d_][\w'’ -]{1,30},? (?:[A-Z]\.|[A-Z]{1,3}\b)")
_SIGN_OF_A_SOURCE = re.compile(rf"{YEAR.pattern}|doi|https?:|www\.|in press|arxiv|n\.d\.|et al")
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
        result += [
            *blocks[index:start],
            *_entries([line for member in members for line in member.lines]),
            *others,
        ]
        index = max(index + 1, start + len(members) + len(others))
    return result


def _list_from(blocks: Sequence[Block]) -> tuple[list[Block], list[Block]]:
    """The blocks of the list, and the floats and notes that stand among them."""
    textual = [block for block in blocks if block.kind not in ("table", "figure", "caption")]
    if not textual:
        return [], []
    size = commonest_style(word for block in textual[:3] for line in block.lines for word in line.words).size
    members: list[Block] = []
    others: list[Block] = []
    for block in blocks:
        is_alike = abs(block.style.size - size) < 0.6
        # An italic journal title on a line of its own can pass for a heading.
        if (
            block.kind == "heading"
            and (not is_alike or block.style.bold or block.text.isupper())
            and not (is_alike and YEAR.search(block.text))
        ):
            break
        (members if is_alike and block.kind not in ("table", "figure", "caption") else others).append(block)
    return members, others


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
    starts: list[int] = []
    last = 0
    for index, line in enumerate(lines):
        if (marker := _MARKER.match(fold(line.text))) and last < int(marker[1]) <= last + 2:
            starts.append(index)
            last = int(marker[1])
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
        [index for index, is_indented in enumerate(indents) if not is_indented]
        if sum(indents) > len(lines) / 5
        else []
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
