"""Cutting stacks of lines into paragraphs, and joining paragraphs across columns, pages and floats."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from pincite.pipelines.parse.patterns import BULLET, CAPTION, LIST_MARKER, MAIN_HEADING, SECTION_NUMBER, SENTENCE_END
from pincite.pipelines.parse.pdf.blocks import Block
from pincite.pipelines.parse.pdf.geometry import Box, Style, TextLine

_MAX_PAGES_APART = 6  # full-page tables can come between two halves of a sentence


def split_paragraphs(stack: Block, body: Style) -> Iterator[Block]:
    column = stack.box
    pitches = sorted(lower.baseline - upper.baseline for upper, lower in pairwise(stack.lines))
    lines = stack.lines[:1]
    for line in stack.lines[1:]:
        if _starts_paragraph(lines, line, column, pitches[(len(pitches) - 1) // 2], body):
            yield Block(lines, column=column)
            lines = []
        lines.append(line)
    yield Block(lines, column=column)


def is_emphasised(line: TextLine, body: Style) -> bool:
    """Whether all of a line's words are set off from the body text, as a heading's are."""
    styles = [word.style for word in line.words if sum(map(str.isalpha, word.text)) > 1 and not word.script]
    return bool(styles) and all(
        style.bold > body.bold or style.italic > body.italic or style.size > body.size + 0.7 for style in styles
    )


def _stops_short(line: TextLine, following: TextLine, column: Box) -> bool:
    """Whether the next line's first word would have fitted on this one."""
    word = following.words[0]
    needed = min(word.x1 - word.x0, 8 * line.size) if word.text.isascii() else line.size
    return column.x1 - line.box.x1 > needed + 1.5 * line.size


def _starts_paragraph(lines: list[TextLine], line: TextLine, column: Box, pitch: float, body: Style) -> bool:
    previous = lines[-1]
    has_ended = bool(SENTENCE_END.search(previous.text))
    is_short = _stops_short(previous, line, column)
    if BULLET.match(line.text) and (has_ended or is_short or BULLET.match(lines[0].text)):
        return True
    is_spaced = line.baseline - previous.baseline > 1.2 * pitch + 0.3
    if line.text[0].islower() and not LIST_MARKER.match(line.text):
        return has_ended and is_spaced
    if is_spaced and (has_ended or is_short or line.style != previous.style):
        return True
    changes_face = previous.words[-1].style[1:] != line.words[0].style[1:] or previous.style[1:] != line.style[1:]
    if (
        changes_face
        and all(is_emphasised(member, body) for member in lines)
        and (is_short or previous.style.bold > line.style.bold)
    ):
        return not (CAPTION.match(lines[0].text) or (is_emphasised(line, body) and previous.style == line.style))
    if len(lines) == 1 and MAIN_HEADING.fullmatch(previous.text) and (is_short or changes_face):
        return True
    if has_ended:
        is_hanging = LIST_MARKER.match(lines[0].text) and not LIST_MARKER.match(line.text)
        is_indented = line.box.x0 - previous.box.x0 > 0.6 * line.size and abs(line.box.x - previous.box.x) > 0.1
        starts_heading = changes_face and is_emphasised(line, body) and line.style.bold >= previous.style.bold
        is_listed = LIST_MARKER.match(line.text) and LIST_MARKER.match(lines[0].text)
        return bool(is_short or starts_heading or is_listed or (is_indented and not is_hanging))
    is_centred = previous.box.x0 - column.x0 > 2 * line.size and abs(previous.box.x - column.x) < line.size
    is_numbered = LIST_MARKER.match(line.text) or SECTION_NUMBER.match(line.text)
    is_bare_label = len(lines) == 1 and CAPTION.fullmatch(previous.text.rstrip(".:"))
    return (
        is_short
        and not is_centred
        and not is_bare_label
        and bool(is_numbered or previous.box.width < 0.6 * column.width)
    )


def join_paragraphs(blocks: Sequence[Block]) -> list[Block]:
    """What interrupts a paragraph comes to stand after it."""
    joined: list[Block] = []
    for block in blocks:
        start = _start_of(block, joined) if block.kind == "paragraph" else None
        if start:
            start.lines += block.lines
            start.column = block.column
        else:
            joined.append(block)
    return joined


def _start_of(block: Block, before: list[Block]) -> Block | None:
    first = block.lines[0]
    starts_low = first.text[0].islower() and not LIST_MARKER.match(first.text)
    passed_text = False
    for earlier in reversed(before[-200:]):
        last = earlier.lines[-1]
        if first.page - last.page > _MAX_PAGES_APART:
            break
        is_alike = abs(earlier.style.size - block.style.size) < 0.35 and last.turn == first.turn
        if earlier.kind == "paragraph" and is_alike:
            is_same_face = (
                earlier.style.font == block.style.font or last.style.font == first.style.font or len(block.lines) == 1
            )
            if is_same_face and _runs_on(earlier, block, starts_low=starts_low, passed_text=passed_text):
                return earlier
            # A note or a stray label in the body's size is passed over only by what clearly continues something.
            if not starts_low and is_same_face:
                break
            passed_text = True
            if is_same_face and len(earlier.lines) > 12:
                break
        elif earlier.kind in ("heading", "title") or (earlier.kind == "formula" and last.page == first.page):
            if not starts_low or (earlier.kind == "formula" and earlier is before[-1]):
                break
            passed_text = True
    return None


def _runs_on(earlier: Block, block: Block, *, starts_low: bool, passed_text: bool) -> bool:
    last, first = earlier.lines[-1], block.lines[0]
    column = earlier.column or last.box
    is_full = not _stops_short(last, first, column) and (last.box.width > 12 * last.size or len(earlier.lines) > 1)
    has_ended = bool(SENTENCE_END.search(last.text))
    is_same_stack = earlier.column is block.column
    if starts_low:
        return (is_full and (not has_ended or not passed_text)) or (
            not has_ended and not passed_text and len(earlier.text) > 40
        )
    if is_same_stack or not is_full or BULLET.match(first.text):
        return False
    is_elsewhere = (
        first.page != last.page or first.baseline < last.baseline or first.baseline - last.baseline > 6 * last.size
    )
    if not has_ended:
        return len(earlier.lines) > 1 or is_elsewhere
    # After a full stop only the indent tells: the paragraph began with one, and this line has none.
    began_indented = (
        len(earlier.lines) > 1 and 0.6 < (earlier.lines[0].box.x0 - earlier.lines[1].box.x0) / last.size < 4
    )
    is_flush = block.column is not None and len(block.lines) > 1 and first.box.x0 - block.column.x0 < 0.3 * first.size
    return (
        is_elsewhere
        and began_indented
        and is_flush
        and column.x1 - last.box.x1 < last.size
        and not first.words[0].style.bold
    )
