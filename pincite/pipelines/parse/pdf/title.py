"""Finding the title and the authors among the blocks of a paper's first pages."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from pincite.pipelines.parse.names import author_names
from pincite.pipelines.parse.patterns import (
    ABSTRACT_LEAD,
    CAPTION,
    MAIN_HEADING,
    SECTION_NUMBER,
    YEAR,
)
from pincite.pipelines.parse.pdf.blocks import Block
from pincite.pipelines.parse.pdf.content import OCR_FONT
from pincite.pipelines.parse.pdf.geometry import Style, TextLine
from pincite.text.fold import folded_words

_NOT_A_TITLE = re.compile(
    r"(?:original |research |review |short |brief |case |data |full )*"
    r"(?:article|paper|research|review|report|communication|letter)s?"
    r"|open access|contents|.*\bjournal (?:of|homepage)\b.*|.*(?:https?:|www\.|@).*"
    r"|proceedings of .*|suppl\w+ (?:information|materials?)(?: for)?:?",
    re.IGNORECASE,
)


def find_title(front: Sequence[Block], declared: str, heads: Sequence[str], body: Style) -> list[Block]:
    """The blocks of the most prominent text that could be a title. `declared` is the file's own idea of it."""
    candidates = []
    for index, block in enumerate(front):
        if not _could_be_title(block, front[0]):
            continue
        parts = [block]
        for following in front[index + 1 : index + 4]:
            if not _continues_title(parts, following, body):
                break
            parts.append(following)
        if not any(_runs_into(parts[-1], after, body) for after in front[index + len(parts) :][:1]):
            candidates.append(parts)

    def score(parts: list[Block]) -> float:
        block, words = parts[0], folded_words(" ".join(part.text for part in parts))
        text = " ".join(words)
        prominence = block.style.size / body.size + 0.15 * (block.style.bold or block.text.isupper())
        is_declared = len(words) > 2 and fuzz.ratio(text, " ".join(folded_words(declared))) > 88
        is_short = len(words) < 4 and text.isascii()
        is_masthead = len(words) < 8 and any(
            text in " ".join(folded_words(head)) and YEAR.search(head) for head in heads
        )
        # Sizes from OCR are rough, and a signature or a stamp comes out large.
        is_doubtful = block.style.font == OCR_FONT and (len(text) < 10 and text.isascii())
        if (prominence < 1.1 or is_doubtful) and not is_declared:
            return 0
        penalties = (
            (0.45 if is_short else 1)
            * (0.5 if is_masthead else 1)
            * (1 if block.lines[0].page == front[0].lines[0].page else 0.6)
        )
        return min(prominence, 2.6) * penalties + 2 * is_declared

    best = max(candidates, key=score, default=[])
    return best if best and score(best) > 0 else []


def split_off_byline(title: Block) -> Block | None:
    """OCR cannot tell a title from authors who are set a little smaller, but a list of names can be recognised."""
    for index, line in enumerate(title.lines[1:], 1):
        if line.style.font == OCR_FONT and "," in line.text and len(author_names(line.text)) > 1:
            title.lines, byline = title.lines[:index], title.lines[index:]
            return Block(byline)
    return None


def _could_be_title(block: Block, first: Block) -> bool:
    text = block.text
    if block.kind in ("table", "caption", "footnote") or block.lines[0].turn != first.lines[0].turn:
        return False
    is_section = MAIN_HEADING.fullmatch(text) or (SECTION_NUMBER.match(text) and block is not first)
    is_something_else = is_section or _NOT_A_TITLE.fullmatch(text) or CAPTION.match(text)
    return len(text) <= 400 and sum(map(str.isalpha, text)) >= 4 and not is_something_else


def _continues_title(parts: list[Block], following: Block, body: Style) -> bool:
    style, last, line = parts[0].style, parts[-1].lines[-1], following.lines[0]
    leeway = 0.25 * style.size if following.text[0].islower() else 0.3
    is_alike = abs(following.style.size - style.size) <= leeway and following.style.bold == style.bold
    is_next = line.page == last.page and 0 < line.baseline - last.baseline < 2.3 * style.size
    is_something_else = (
        following.kind == "table" or _NOT_A_TITLE.fullmatch(following.text) or MAIN_HEADING.fullmatch(following.text)
    )
    return is_alike and is_next and not is_something_else and (style.size > body.size or style.bold)


def _runs_into(block: Block, after: Block, body: Style) -> bool:
    """An enlarged first line of running text is no title."""
    return after.text[0].islower() and len(after.text) > 200 and after.box.y0 - block.box.y1 < body.size


def _ends_byline(block: Block) -> bool:
    is_prose = len(block.text) > 600 and not author_names(block.lines[0].text)
    return bool(is_prose or MAIN_HEADING.fullmatch(block.text) or ABSTRACT_LEAD.match(block.text))


def find_authors(title: Block, blocks: Sequence[Block]) -> list[str] | None:
    """Names in the type of the first line below the title that reads as names."""
    box, page = title.box, title.lines[0].page
    below = [
        block
        for block in blocks
        if block.lines[0].page == page and block.box.y0 > box.y1 - 2 and block.box.shared_width(box.grown(120)) > 0
    ]
    ends = [block.box.y0 for block in below if block.box.shared_width(box) > 0 and _ends_byline(block)]
    stop = min(ends, default=box.y1 + 200)
    lines = sorted(
        (line for block in below for line in block.lines if line.box.y < stop),
        key=lambda line: (round(line.baseline / 3), line.box.x0),
    )
    first = next(
        (line for line in lines[:12] if line.box.shared_width(box.grown(20)) > 0 and author_names(_with_breaks(line))),
        None,
    )
    if not first:
        return None
    text = ""
    for line in lines:
        if line.style == first.style and line.baseline >= first.baseline - 3:
            if re.search(r"\(\d{4}\)|\bdoi\b", line.text):  # how to cite the paper
                break
            # A name can be broken over two lines only in a list with commas.
            may_run_on = "," in line.text and "," in text and not line.words[0].script
            text += (" " if may_run_on else "\n") + _with_breaks(line)
    for block in below:
        if block.kind == "heading" and block.style == first.style and block.box.y < stop:
            block.kind = "paragraph"
    return author_names(text) or None


def _with_breaks(line: TextLine) -> str:
    """Affiliation marks and wide gaps part names just as commas do."""
    text, end = "", line.words[0].x0
    for word in line.words:
        space = "; " if word.x0 - end > 0.9 * line.size else " "
        text += ";" if word.script else word.text if word.glued else space + word.text
        end = word.x1
    return text
