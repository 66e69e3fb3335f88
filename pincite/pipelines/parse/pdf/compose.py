"""Writing blocks out as spans: mending hyphens, and recording where each line's characters stand."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pincite.pipelines.parse.notation import header_rule, table_cell
from pincite.pipelines.parse.pdf.blocks import Block
from pincite.pipelines.parse.pdf.fonts import UNMAPPED
from pincite.pipelines.parse.pdf.geometry import TextLine
from pincite.schemas.records import Span, StoredLine
from pincite.text.invisible import without_invisible
from pincite.text.spelling import is_english

_HYPHENS = "-‐‑\u00ad"
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_LINK = re.compile(r"(?:https?:|www\.|\b10\.\d{4,}/|\bdoi\.)\S*$|\b10\.$", re.IGNORECASE)
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_SPACE_IN_UNSPACED = re.compile(f"(?<={_UNSPACED.pattern}) (?={_UNSPACED.pattern})")
_FULL_WIDTH = {code: code - 0xFEE0 for code in (*range(0xFF10, 0xFF1A), *range(0xFF21, 0xFF3B), *range(0xFF41, 0xFF5B))}
_UNKNOWN = re.compile(f"{UNMAPPED.pattern}(?: ?{UNMAPPED.pattern})*")
_ENDINGS = frozenset(
    [
        "able",
        "age",
        "al",
        "ally",
        "ate",
        "ed",
        "en",
        "er",
        "ers",
        "ing",
        "ings",
        "ion",
        "ions",
        "ity",
        "less",
        "ly",
        "ment",
        "ments",
        "ness",
        "out",
        "ure",
    ]
)


class Vocabulary:
    """How the document itself spells its words decides whether a hyphen at a line's end belongs to one."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._words: Counter[str] = Counter()
        breaks = []
        for block in blocks:
            after_break = False
            for line in block.lines:
                words = _WORD.findall(line.text.lower().replace("‐", "-"))
                is_broken = line.text[-1] in _HYPHENS
                for word in words[after_break : len(words) - is_broken]:
                    parts = word.split("-")
                    self._words.update([*parts, *map("-".join, pairwise(parts))])
                after_break = is_broken
            breaks += [halves for upper, lower in pairwise(block.lines) if (halves := _halves(upper.text, lower.text))]
        # Word processors break a line only at a hyphen that is there anyway.
        solid = sum(head + tail in self._words for head, tail in breaks)
        self._breaks_words = solid >= sum(f"{head}-{tail}" in self._words for head, tail in breaks) / 2

    def is_one_word(self, head: str, tail: str) -> bool:
        solid, hyphenated = self._words[head + tail], self._words[f"{head}-{tail}"]
        if solid or hyphenated:
            return solid >= hyphenated
        if is_english(head + tail):
            return self._breaks_words or not self._are_words(head, tail)
        return tail in _ENDINGS or not self._are_words(head, tail)

    def _are_words(self, head: str, tail: str) -> bool:
        is_known = [
            len(half) > 1 and (half in self._words or (len(half) > 2 and is_english(half))) for half in (head, tail)
        ]
        return (
            all(is_known)
            or (is_known[1] and (len(head) == 1 or len(tail) > 5))
            or (not self._breaks_words and any(is_known))
        )


def _halves(upper: str, lower: str) -> tuple[str, str] | None:
    if upper[-1] not in _HYPHENS:
        return None
    head, tail = re.search(rf"([^\W\d_]+)[{_HYPHENS}]$", upper[-60:]), re.match(r"[^\W\d_]+", lower)
    return (head[1].lower(), tail[0].lower()) if head and tail else None


class _Writer:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.text = ""
        self.lines: list[StoredLine] = []
        self._vocabulary = vocabulary

    def write(self, lines: Iterable[TextLine], *, in_cell: bool = False) -> None:
        previous = ""
        for line in lines:
            if not (text := _clean(line.text)):
                continue
            text = table_cell(text) if in_cell else text
            if previous:
                self._end_line(previous, text)
            x0, y0, x1, y1 = (round(edge, 1) for edge in line.box.on_page(line.turn))
            start = len(self.text)
            self.text += text.replace("\u00ad", "-")
            self.lines.append(
                StoredLine(
                    char_start=start,
                    char_end=len(self.text),
                    page=line.page,
                    x0=x0,
                    y0=y0,
                    x1=x1,
                    y1=y1,
                    turn=line.turn,
                    stops=_stops(line, text),
                )
            )
            previous = text

    def _end_line(self, upper: str, lower: str) -> None:
        is_link = upper[-1] in "/.-_=:" and _BROKEN_LINK.search(self.text[-200:].rpartition(" ")[2])
        if (halves := _halves(upper, lower)) and not is_link:
            same_case = lower[0].islower() != upper[-2].isupper() and (lower[0].islower() or lower[:2].isupper())
            if re.match(r"(?:and|or|to|und|oder)\s\S+-", lower) or (
                halves[1] in ("and", "or") and not self._vocabulary.is_one_word(*halves)
            ):
                self.text += " "  # as in "pre- and post-test"
            elif len(upper) > 2 and same_case and (upper[-1] == "\u00ad" or self._vocabulary.is_one_word(*halves)):
                self.text = self.text[:-1]
                self.lines[-1]["char_end"] -= 1
        elif (
            is_link and upper[-1] in "/.-_=:" and re.match(r"[a-z0-9/]\S*[\d/._-]|[A-Z]\S*[\d/]\S|[a-z0-9]+\.?$", lower)
        ):
            return
        elif not (re.search(r"\S[-‐–—/]$", upper) or (_UNSPACED.match(upper[-1]) and _UNSPACED.match(lower))):
            self.text += " "


def _stops(line: TextLine, written: str) -> list[int]:
    left, scale = line.box.x0, 1000 / (line.box.width or 1)
    places = [word.x0 for word in line.words[1:] if not word.glued]
    offsets = [space.end() for space in re.finditer(" ", line.text)]
    if len(written) != len(line.text):  # cleaning has moved them
        offsets = [len(_clean(line.text[: offset + 1])) - 1 for offset in offsets]
    pairs = zip(offsets, places, strict=True) if len(offsets) == len(places) else ()
    return [number for offset, place in pairs for number in (offset, round((place - left) * scale))]


def _clean(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    ends_softly = text.endswith("\u00ad")
    text = _SPACE_IN_UNSPACED.sub("", without_invisible(_UNKNOWN.sub("\ufffd", text))).translate(_FULL_WIDTH).strip()
    return text + "\u00ad" if ends_softly and text else text


def compose_span(block: Block, vocabulary: Vocabulary) -> Span:
    writer = _Writer(vocabulary)
    if not block.grid:
        writer.write(block.lines)
    for index, row in enumerate(block.grid):
        writer.text += "\n|" if index else "|"
        for cell in row:
            writer.text += " "
            writer.write(cell, in_cell=True)
            writer.text += " |"
        if not index:
            writer.text += "\n" + header_rule(len(row))
    return Span(kind=block.kind, section=None, text=writer.text, lines=writer.lines)
