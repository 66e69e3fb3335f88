"""Telling headings, captions, formulas, footnotes and the abstract from running text."""

import re
from collections.abc import Sequence
from itertools import groupby

from pincite.pipelines.parse.patterns import (
    ABSTRACT_HEADING,
    ABSTRACT_LEAD,
    BULLET,
    CAPTION,
    EQUATION_NUMBER,
    KEYWORDS,
    MAIN_HEADING,
    SECTION_NUMBER,
    SENTENCE_END,
)
from pincite.pipelines.parse.pdf.blocks import Block
from pincite.pipelines.parse.pdf.geometry import Style
from pincite.pipelines.parse.pdf.paragraphs import is_emphasised

_MATH_FONT = re.compile(r"CM(?:MI|SY|EX)|MS[AB]M|Math|Symbol|MT(?:MI|SY|EX)|[tp]x(?:mi|sy|ex)", re.IGNORECASE)
_OPERATOR = re.compile("[=≤≥≈∑∫∏∈→←∝]")
_NOTE_MARK = re.compile(r"\^|[*†‡§¶∗⋆]|\d{1,2}\s?[A-Zh]")
_ABSTRACT_PART = re.compile(
    r"(?:background|objectives?|aims?|purpose|introduction|(?:materials and )?methods?"
    r"|results?|conclusions?|discussion)\W*",
    re.IGNORECASE,
)


def label_page(blocks: Sequence[Block], body: Style) -> None:
    """Sets the kind of each paragraph of one page, given in reading order."""
    for index, block in enumerate(blocks):
        if block.kind != "paragraph":
            continue
        previous = blocks[index - 1] if index else None
        if _is_caption(block, previous, body):
            block.kind = "caption"
        elif _is_formula(block):
            block.kind = "formula"
        elif _is_heading(block, body):
            block.kind = "heading"
        elif _is_note(block, previous, blocks, body):
            block.kind = "footnote"


def _is_caption(block: Block, previous: Block | None, body: Style) -> bool:
    if CAPTION.match(block.text):
        # "…as shown in" at the foot of one column can be followed by "Table 2. Next, we" in the next.
        is_plain = block.lines[0].words[0].style == body == block.style
        return not (
            is_plain and previous and previous.column is block.column and not SENTENCE_END.search(previous.text)
        )
    if not previous or previous.kind != "caption" or block.box.shared_width(previous.box) <= 0:
        return False
    is_close = 0 < block.lines[0].baseline - previous.lines[-1].baseline < 2.2 * block.style.size
    is_bare_label = CAPTION.fullmatch(previous.text.rstrip(".:"))
    return is_close and bool(
        is_bare_label or (block.style.size == previous.style.size and abs(block.style.size - body.size) > 0.3)
    )


def _is_formula(block: Block) -> bool:
    text = block.text
    words = [word for line in block.lines for word in line.words]
    prose = sum(
        len(word.text)
        for word in words
        if re.fullmatch(r"[^\W\d_]{3,}[.,;:]?|of|in|is|to|we", word.text)
        and not word.script
        and not _MATH_FONT.search(word.style.font)
    )
    share = prose / sum(len(word.text) for word in words)
    if _OPERATOR.search(text):
        return share < 0.15 or (bool(EQUATION_NUMBER.search(text)) and len(block.lines) <= 2 and share < 0.7)
    return not prose and (
        bool(EQUATION_NUMBER.match(text)) or any(_MATH_FONT.search(word.style.font) for word in words)
    )


def _is_heading(block: Block, body: Style) -> bool:
    text, style = block.text, block.style
    if MAIN_HEADING.fullmatch(text) and not text[0].islower():
        return True
    letters = sum(map(str.isalpha, text))
    if (
        len(block.lines) > 3
        or len(text) > 200
        or letters < max(2, 0.5 * len(text))
        or text[0].islower()
        or BULLET.match(text)
    ):
        return False
    if style.size < 0.8 * body.size or re.search(r"@|https?:|\^|[,;]$", text) or (KEYWORDS.match(text) and ":" in text):
        return False
    number = SECTION_NUMBER.match(text)
    is_set_off = all(is_emphasised(line, body) for line in block.lines)
    if text.endswith("."):
        return is_set_off and bool(number) and len(text) < 90
    has_own_face = style.font != body.font and style.size >= body.size - 0.3 and len(text) < 100
    is_capitals = text.isupper() and letters > 5 and len(text) < 100
    return (
        (is_set_off and (style.bold or style.size > body.size - 0.6))
        or is_capitals
        or bool(number and len(text) < 80 and (has_own_face or "." in (number[1] or "")))
        or (
            has_own_face
            and len(block.lines) == 1
            and text.count(" ") < 8
            and text[-1].isalpha()
            and style.size > body.size + 0.2
        )
    )


def _is_note(block: Block, previous: Block | None, blocks: Sequence[Block], body: Style) -> bool:
    is_small = block.style.size < body.size - 0.4
    box = block.box
    if (
        previous
        and previous.kind in ("table", "footnote")
        and 0 < block.lines[0].baseline - previous.box.y1 < 2.6 * block.style.size
        and box.shared_width(previous.box) > 0
    ):
        is_marked = _NOTE_MARK.match(block.text) or re.match(r"Notes?\b|Abbrev|Source", block.text)
        return is_small or bool(is_marked and previous.kind == "table" and not block.text[0].isdigit())
    if not is_small or not _NOTE_MARK.match(block.text):
        return False
    column = [
        other
        for other in blocks
        if other.lines and other.style.size >= body.size - 0.4 and other.box.shared_width(box) > 0
    ]
    return bool(column) and all(other.box.y < box.y for other in column)


def with_scraps_gathered(blocks: Sequence[Block], body: Style) -> list[Block]:
    """The pieces of a displayed formula become one span, and so do the labels of a drawing."""

    def is_scrap(block: Block) -> bool:
        is_wordless = not re.search(r"[^\W\d_]{3}|[\u3040-\u9fff]", block.text)
        is_label = len(block.text) < 25 and block.style.size < body.size - 1
        return block.kind == "formula" or (block.kind == "paragraph" and (is_wordless or is_label))

    gathered: list[Block] = []
    for are_scraps, group in groupby(blocks, is_scrap):
        run = list(group)
        is_formula = any(block.kind == "formula" for block in run)
        if are_scraps and len(run) >= (2 if is_formula else 4):
            lines = sorted((line for block in run for line in block.lines), key=lambda line: line.order)
            run = [Block(lines, "formula" if is_formula else "figure")]
        gathered += run
    return gathered


def label_abstract(blocks: Sequence[Block], body: Style) -> None:
    opening = [block for block in blocks if block.lines[0].page <= blocks[0].lines[0].page + 2]
    for index, block in enumerate(opening):
        if block.kind == "heading" and ABSTRACT_HEADING.fullmatch(block.text):
            _label_abstract_from(opening[index + 1 :])
            return
        if block.kind == "paragraph" and ABSTRACT_LEAD.match(block.text):
            _label_abstract_from(opening[index:])
            return
    # Some journals give it no heading: then it is the first long paragraph, set apart from the body.
    for block in opening:
        if block.kind == "heading" and MAIN_HEADING.fullmatch(block.text):
            return
        if block.kind == "paragraph" and len(block.text) > 500 and block.text.count(",") < len(block.text) / 40:
            block.kind = "paragraph" if block.style == body else "abstract"
            return


def _label_abstract_from(blocks: Sequence[Block]) -> None:
    first: Block | None = None
    for block in blocks:
        is_part = _ABSTRACT_PART.fullmatch(block.text) and not (first and block.text.lower().startswith("introduction"))
        if first and (
            KEYWORDS.match(block.text)
            or (block.kind == "heading" and (not is_part or block.style.size > first.style.size + 0.7))
        ):
            return
        if block.kind == "heading" and is_part:
            block.kind = "abstract"
        elif block.kind == "paragraph" and (len(block.text) > 60 or first):
            first = first or block
            if block.style.size != first.style.size:
                return
            block.kind = "abstract"


def rank_headings(blocks: Sequence[Block]) -> None:
    """Numbers give a heading's level. Without them, so does how its type compares with the main headings'."""
    headings = [block for block in blocks if block.kind == "heading"]

    def look(block: Block) -> tuple[float, bool, bool, bool]:
        return (
            round(max(word.style.size for word in block.lines[0].words)),
            block.text.isupper(),
            block.style.bold,
            not block.style.italic,
        )

    main = [look(block) for block in headings if MAIN_HEADING.fullmatch(block.text)]
    top = max(main or [look(block) for block in headings], key=lambda found: (main.count(found), found), default=None)
    lesser = sorted({look(block) for block in headings if top and look(block) < top}, reverse=True)
    for block in headings:
        number = SECTION_NUMBER.match(block.text)
        if number and number[1]:
            block.level = number[1].count(".") + 1
        elif look(block) not in lesser or (
            MAIN_HEADING.fullmatch(block.text) and block.text.lower().startswith(("ref", "ack", "abs"))
        ):
            block.level = 1
        else:
            block.level = 2 + lesser.index(look(block))
