"""Whether two spellings of a title name one work."""

from rapidfuzz.distance import OSA

from pincite.text.fold import folded_words

_SHORTEST_MISSPELT_WORD = 6
_MOST_MISSPELLINGS = 2


def same_title(one: str, other: str) -> bool:
    """A long word may differ by a letter. A short word or a number may not: "Part I" is not "Part II"."""
    first, second = folded_words(one), folded_words(other)
    if "".join(first) == "".join(second):
        return bool(first)
    differing = [pair for pair in zip(first, second, strict=False) if pair[0] != pair[1]]
    return (
        len(first) == len(second)
        and len(differing) <= _MOST_MISSPELLINGS
        and all(
            max(map(len, pair)) >= _SHORTEST_MISSPELT_WORD and "".join(pair).isalpha() and OSA.distance(*pair) == 1
            for pair in differing
        )
    )
