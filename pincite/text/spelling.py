"""Whether letters spell an English word: the last resort for mending hyphens and ligatures."""

from functools import cache

from spellchecker import SpellChecker


def is_english(word: str) -> bool:
    return word.lower() in _dictionary()


@cache
def _dictionary() -> frozenset[str]:
    return frozenset(SpellChecker(distance=1).word_frequency.dictionary)
