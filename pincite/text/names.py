"""People's names, as bylines and reference lists write them."""

import re

from pincite.text.fold import folded_words


def is_initials(word: str) -> bool:
    return word.isupper() and bool(re.fullmatch(r"(?:[^\W\d_][.‐-]{0,2}){1,3}|(?:[^\W\d_]\.-?)+", word))


def surname(name: str) -> str:
    """Its last word, folded: `berg` for `van den Berg, J.`, `van den Berg JA` and `Jan van den Berg`."""
    words = name.partition(",")[0].split()
    return "".join(folded_words(" ".join([word for word in words if not is_initials(word)] or words[:1]))[-1:])
