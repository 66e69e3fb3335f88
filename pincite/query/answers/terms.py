"""The words of a question that evidence for it should have."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from pincite.text.tokens import document_tokens, query_weights

Kind = Literal["name", "detail", "word"]

_WORD = re.compile(r"\w+(?:[-.,'’]\w+)*")
# Not negation: a passage that says the opposite is evidence too.
_QUALIFIERS = re.compile(
    r"only|without|except|before|after|first|last|(?:fe)?males?|(?:wo)?men|child(?:ren)?"
    r"|adults?|infants?|elderly|humans?|mouse|mice|rats?|acute|chronic|vivo|vitro",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(
    r"a|not?|many|much|use[ds]?|get|papers?|authors?|stud(?:y|ies)|about|from|than|its|we|our", re.IGNORECASE
)


class Term(NamedTuple):
    word: str
    tokens: frozenset[str]
    weight: float  # its share of the question's rarity
    kind: Kind


class Terms(NamedTuple):
    terms: list[Term]

    def coverage(self, text: str) -> float:
        held = set(document_tokens(text))
        return sum(term.weight * len(term.tokens & held) / len(term.tokens) for term in self.terms)

    def lacking(self, text: str) -> list[Term]:
        """The rarest first."""
        held = set(document_tokens(text))
        return sorted((term for term in self.terms if not term.tokens & held), key=lambda term: -term.weight)


def terms_of(question: str, rarity: Callable[[str], float]) -> Terms:
    found: dict[frozenset[str], Term] = {}
    for match in _WORD.finditer(question):
        word = match[0]
        tokens = frozenset(token for token, weight in query_weights(word).items() if weight == 1)
        if tokens and not _SAYS_NOTHING.fullmatch(word):
            found.setdefault(tokens, Term(word, tokens, max(map(rarity, tokens)), _kind(word, match.start() == 0)))
    total = sum(term.weight for term in found.values())
    return Terms([term._replace(weight=term.weight / total) for term in found.values()])


def _kind(word: str, is_first: bool) -> Kind:
    if word[0].isdigit() or _QUALIFIERS.fullmatch(word):
        return "detail"
    return "name" if any(letter.isupper() or letter.isdigit() for letter in word[is_first:]) else "word"
