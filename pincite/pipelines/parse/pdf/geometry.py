"""Boxes, words and lines.

Text that runs up or down the page is measured in a frame turned so that it reads left to right.
`turn` counts that frame's quarter turns, and `Box.on_page` undoes them.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from pincite.pipelines.parse.notation import scripted

ASCENT, DESCENT = 0.8, 0.2


class Box(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float

    @staticmethod
    def around(boxes: Iterable["Box"]) -> "Box":
        x0, y0, x1, y1 = zip(*boxes, strict=True)
        return Box(min(x0), min(y0), max(x1), max(y1))

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        return (self.y0 + self.y1) / 2

    def shared_width(self, other: "Box") -> float:
        """Negative when the boxes stand side by side: then it is the gap between them."""
        return min(self.x1, other.x1) - max(self.x0, other.x0)

    def shared_height(self, other: "Box") -> float:
        return min(self.y1, other.y1) - max(self.y0, other.y0)

    def holds_centre_of(self, other: "Box") -> bool:
        return self.x0 <= other.x <= self.x1 and self.y0 <= other.y <= self.y1

    def grown(self, margin: float) -> "Box":
        return Box(self.x0 - margin, self.y0 - margin, self.x1 + margin, self.y1 + margin)

    def turned(self, turn: int) -> "Box":
        x0, y0, x1, y1 = self
        for _ in range(turn % 4):
            x0, y0, x1, y1 = -y1, x0, -y0, x1
        return Box(x0, y0, x1, y1)

    def on_page(self, turn: int) -> "Box":
        return self.turned(-turn) if turn else self


class Style(NamedTuple):
    size: float
    font: str = ""
    bold: bool = False
    italic: bool = False


@dataclass(slots=True, eq=False)
class Word:
    """A run of glyphs in one style, with no space in it."""

    text: str
    x0: float
    x1: float
    baseline: float
    style: Style
    turn: int = 0
    glued: bool = False  # no space parts it from the word before
    script: str = ""  # "^" if raised, "_" if lowered
    slanted: bool = False  # set at an angle, like a watermark

    @property
    def box(self) -> Box:
        size = self.style.size
        return Box(self.x0, self.baseline - ASCENT * size, self.x1, self.baseline + DESCENT * size)


@dataclass(eq=False)
class TextLine:
    """Words that stand together on one baseline."""

    words: list[Word]
    page: int
    order: int  # when it was drawn

    def with_words(self, words: list[Word]) -> "TextLine":
        return TextLine(words, self.page, self.order)

    @property
    def turn(self) -> int:
        return self.words[0].turn

    @cached_property
    def style(self) -> Style:
        return commonest_style([word for word in self.words if not word.script] or self.words)

    @cached_property
    def size(self) -> float:
        return self.style.size

    @cached_property
    def baseline(self) -> float:
        style = self.style
        return next(word.baseline for word in self.words if word.style == style)

    @cached_property
    def box(self) -> Box:
        x0, x1 = min(word.x0 for word in self.words), max(word.x1 for word in self.words)
        return Box(x0, self.baseline - ASCENT * self.size, x1, self.baseline + DESCENT * self.size)

    @cached_property
    def text(self) -> str:
        """Raised and lowered runs are written as in TeX: `10^5`, `CO_2`, `H_{2}O`."""
        runs = [(script, list(words)) for script, words in groupby(self.words, lambda word: word.script)]
        text = ""
        for index, (script, words) in enumerate(runs):
            run = "".join(word.text if word.glued else f" {word.text}" for word in words)
            if script:
                following = runs[index + 1][1][0] if index + 1 < len(runs) else None
                runs_on = bool(following and following.glued and not following.script and following.text[0].isalnum())
                run = " " * run.startswith(" ") + scripted(script, run.strip(), runs_on=runs_on)
            text += run
        return text.strip()


def commonest_style(words: Iterable[Word]) -> Style:
    weights: Counter[Style] = Counter()
    for word in words:
        weights[word.style] += len(word.text)
    return max(weights, key=weights.__getitem__)


def rows_of(lines: Iterable[TextLine]) -> list[list[TextLine]]:
    """Lines that share a baseline, from the top down, each row from left to right."""
    rows: list[list[TextLine]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        if rows and line.baseline - rows[-1][0].baseline < 0.4 * min(line.size, rows[-1][0].size):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.box.x0) for row in rows]
