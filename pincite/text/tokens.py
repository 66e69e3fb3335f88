"""The keyword tokenizer: names such as IL-6, whole numbers, single letters, negation and Chinese."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import Stemmer

from pincite.text.fold import fold

VERSION = 1

# Short on purpose: "no", "not" and "a" (as in vitamin A) carry meaning in science.
_STOPWORDS = frozenset(
    [
        "an",
        "and",
        "are",
        "as",
        "at",
        "be",
        "but",
        "by",
        "for",
        "if",
        "in",
        "into",
        "is",
        "it",
        "of",
        "on",
        "or",
        "such",
        "that",
        "the",
        "their",
        "then",
        "there",
        "these",
        "they",
        "this",
        "to",
        "was",
        "will",
        "with",
    ]
)
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0dff])"  # the added range holds the vowel signs of Indic scripts
_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:\^-?\d+)?"
_PART = rf"(?:{_NUMBER}{_LETTER}*|{_LETTER}+(?:(?<=\d)\.\d+)?)"
_TERM = re.compile(rf"(?P<unspaced>[{_UNSPACED}]+)|{_PART}(?:-{_PART})*")
_HYPHEN = re.compile(r"(?<!\^)-")
_QUANTITY = re.compile(rf"({_NUMBER})([^\W\d]+)")
# Subscripts join their word, so that CO_2 is CO2. Possessives go.
_MARKUP = re.compile(r"_(?=[\d{])|[{}]|'s\b")
_GREEK = {
    code: unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda")
    for code in range(ord("α"), ord("ω") + 1)
}
_LONE_GREEK = re.compile("(?<![α-ω])[α-ω]{1,2}(?![α-ω])")
_LONGEST_NAME = 4
_COMPOUND = re.compile(r"\b[a-z]+(?:(?:-[a-z]+)+| a)\b")
_JOINED_WEIGHT = 0.3
_ASKING = re.compile(
    r"\b(?:what|which|whom?|how|why|when|where|do|does|did|were|has|have|been|can|could|any|them)\b", re.IGNORECASE
)
_ASKING_WEIGHT = 0.05


def document_tokens(text: str) -> list[str]:
    return list(_tokens(text, for_query=False))


def query_weights(text: str) -> dict[str, float]:
    """As for documents, but a name such as IL-6 is sought whole, so that it does not find IL-2.

    Joined words are a second spelling of their parts, as `pretraining` is of `pre-training`, and count for less.
    So do the words that make a question, which are rare in papers and would otherwise count for much.
    """
    tokens = list(_tokens(text, for_query=True))
    joined = {
        _stem("".join(parts[start:end]))
        for compound in _COMPOUND.findall(fold(text))
        for parts in [re.split("[- ]", compound)]
        for start in range(len(parts))
        for end in range(start + 2, min(start + _LONGEST_NAME, len(parts)) + 1)
    }
    asking = {_stem(word.lower()) for word in _ASKING.findall(text) if not word.isupper()}  # WHO is a name
    return {token: _ASKING_WEIGHT if token in asking else _JOINED_WEIGHT if token in joined else 1 for token in tokens}


def _tokens(text: str, *, for_query: bool) -> Iterator[str]:
    folded = _LONE_GREEK.sub(lambda letters: letters.group().translate(_GREEK), _MARKUP.sub("", fold(text)))
    previous, previous_end = "", 0
    for match in _TERM.finditer(folded):
        term = match.group()
        if match["unspaced"]:
            yield from _unspaced_tokens(term, for_query)
            continue
        yield from _term_tokens(term, for_query)
        # "vitamin D" and "type 2" are names too, and equal "vitamin-D" and "type-2".
        is_suffix = len(term) == 1 or (len(term) == 2 and term.isdigit())
        is_adjacent = folded[previous_end : match.start()] == " "
        if is_suffix and is_adjacent and previous.isalpha() and previous not in _STOPWORDS:
            yield _stem(previous + term)
        previous, previous_end = term, match.end()


def _unspaced_tokens(run: str, for_query: bool) -> list[str]:
    pairs = [run[i : i + 2] for i in range(len(run) - 1)]
    return pairs if for_query and pairs else [*pairs, *run]


@lru_cache(maxsize=100_000)
def _term_tokens(term: str, for_query: bool) -> tuple[str, ...]:
    parts = _HYPHEN.split(term.replace(",", ""))
    is_name = term[0].isalpha() and len(parts) <= _LONGEST_NAME and any(map(str.isdigit, parts[-1]))
    tokens = [part for part in parts if part not in _STOPWORDS]
    tokens += [piece for part in parts if (quantity := _QUANTITY.fullmatch(part)) for piece in quantity.groups()]
    if any(map(str.isalpha, term)):  # a range such as 10-15 is not the number 1015
        tokens += [
            "".join(parts[start:end])
            for start in range(len(parts))
            for end in range(start + 2, min(start + _LONGEST_NAME, len(parts)) + 1)
        ]
    if for_query and is_name:  # anti-CD3 still finds CD3
        tokens = [token for token in tokens if token[0].isalpha() and not token.isalpha()]
    return tuple(map(_stem, tokens))


@lru_cache(maxsize=100_000)
def _stem(token: str) -> str:
    # A stemmer is not safe to share between threads, and costs little to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(token)) if token.isalpha() else token
