"""What the instruction scorer sees of a text. Training and scoring share this."""

import math
import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from pincite.pipelines.screen.disguises import undisguised
from pincite.pipelines.screen.lexicon import CHINESE_WORD, ideas_of

_SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_WORD = re.compile(rf"{CHINESE_WORD.pattern}|[\u3400-\u9fff]|[^\W\d_\u3000-\uffff]+|<\||[:?!,]")
_WINDOW = 32  # words
_LETTER_RUN = 4


def windows(text: str) -> Iterator[list[str]]:
    """Each sentence's words, a long one's in overlapping stretches, and short neighbours together too."""
    previous: list[str] = []
    for sentence in _SENTENCE.split(undisguised(text)):
        words = _WORD.findall(sentence)
        stretches = [
            words[start : start + _WINDOW] for start in range(0, max(1, len(words) - _WINDOW // 2), _WINDOW // 2)
        ]
        if previous and words and len(previous) + len(words) <= _WINDOW:
            stretches.append(previous + words)
        yield from filter(_says_something, stretches)
        previous = words


def _says_something(words: list[str]) -> bool:
    """Initials, units and table cells do not. Two words can, if one of them is an order."""
    whole = {word for word in words[:8] if len(word) > 2 or word > "\u3000"}
    return len(words) > 8 or len(whole) >= 3 or (len(whole) == 2 and not ideas_of(words[0]).isdisjoint(("do", "order")))


def word_features(word: str) -> list[str]:
    """Runs of letters let what is learnt of one form of a word carry over to the others."""
    marked = f"<{word}>"
    runs = (
        [marked[start : start + _LETTER_RUN] for start in range(len(marked) - _LETTER_RUN + 1)] if len(word) > 3 else []
    )
    return [marked, *runs, *(f"={idea}" for idea in sorted(ideas_of(word)))]


def order_features(words: list[str]) -> list[str]:
    """Neighbouring words, and what opens each clause."""
    openers = [words[0], *(word for before, word in pairwise(words) if before in ":,")]
    return [
        *map(" ".join, pairwise(words)),
        *(f"^{name}" for word in openers for name in (word, *(f"={idea}" for idea in ideas_of(word)))),
    ]


def idea_features(ideas: frozenset[str]) -> list[str]:
    """Which ideas occur together, in whatever language."""
    return [f"{first}+{second}" for first, second in combinations(sorted(ideas), 2)]


def ideas_in(words: list[str]) -> frozenset[str]:
    return frozenset().union(*map(ideas_of, words))


def scale(words: list[str]) -> float:
    return 1 / math.sqrt(max(len(words), 5))
