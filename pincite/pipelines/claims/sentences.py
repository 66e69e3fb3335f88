"""A document's sentences, each with its place in the paper."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from pincite.schemas.records import SpanText
from pincite.text.fold import fold
from pincite.text.sentences import sentence_ranges

Part = Literal["title", "abstract", "introduction", "related", "method", "setup", "results", "conclusion", "back"]

PROSE = ("title", "abstract", "paragraph")

# The first that a heading matches names the part of the paper that starts there.
_PARTS: dict[Part, re.Pattern[str]] = {
    "title": re.compile(r"^title$"),
    "abstract": re.compile(r"abstract|^summary$|highlights|key points"),
    "back": re.compile(
        r"acknowledg|^references|bibliography|funding|(?:conflicts? of|competing) interest|author.{0,3} contribution"
        r"|availability|supplementary|supporting information|^declaration|disclosure|abbreviations|publisher.s note"
    ),
    "introduction": re.compile(r"introduction"),
    "related": re.compile(r"related|previous work|prior work|background|preliminar"),
    "conclusion": re.compile(r"conclu|future work|limitations|^[\d. ]*discussion"),
    "results": re.compile(r"result|ablation|findings"),
    "setup": re.compile(r"experiment|evaluation|implementation|setup|settings|hyper|baselines"),
    "method": re.compile(r"method|approach|^[\d. ]*(?:the |our |proposed )?model$|materials"),
}
_WORD = re.compile(r"[^\W\d_]+|\d+(?:[.,]\d+)*|[%=]")
_LEGAL_NOTICE = re.compile(
    r"^(?:©|copyright (?:©|\d))|all rights reserved|hereby grants|permission to make digital"
    r"|open.access article (?:distributed|under)|this (?:article|work) is licensed",
    re.IGNORECASE,
)
_LONGEST_BARE_HEADING = 8  # words
_FEWEST_WORDS = 4
_LONGEST = 1200  # characters


class Sentence(NamedTuple):
    ordinal: int
    start: int
    end: int
    words: list[str]  # folded, with 0 for any number
    part: Part
    heading: tuple[str, ...]
    section: int  # counts the headings before it


def words_of(text: str) -> list[str]:
    return ["0" if word[0].isdigit() else word for word in _WORD.findall(fold(text))]


def read_sentences(spans: Sequence[SpanText]) -> Iterator[Sentence]:
    # Plain text and records mark no headings, so a short line without a stop is taken for one.
    has_headings = any(span["kind"] == "heading" for span in spans)
    part: Part = "abstract"
    heading: tuple[str, ...] = ()
    section = 0
    for ordinal, span in enumerate(spans):
        kind, text = span["kind"], span["text"]
        is_title = kind == "title" or (heading == ("title",) and spans[ordinal - 1]["text"].lower() == "title")
        if not is_title and (kind == "heading" or (kind == "paragraph" and not has_headings and _looks_bare(text))):
            if words := tuple(word for word in words_of(text) if word != "0"):
                heading, section = words, section + 1
                part = next((name for name, pattern in _PARTS.items() if pattern.search(fold(text))), _after(part))
        elif is_title or kind in PROSE:
            where: tuple[Part, tuple[str, ...], int] = (
                ("title", ("title",), -1) if is_title
                else ("abstract", ("abstract",), section) if kind == "abstract"
                else (part, heading, section)
            )  # fmt: skip
            for start, end in [(0, len(text))] if is_title else sentence_ranges(text):
                found = words_of(sentence := text[start:end])
                if len(found) >= _FEWEST_WORDS and len(sentence) <= _LONGEST and not _LEGAL_NOTICE.search(sentence):
                    yield Sentence(ordinal, start, end, found, *where)


def _looks_bare(text: str) -> bool:
    return (
        len(text) < 100
        and len(text.split()) <= _LONGEST_BARE_HEADING
        and text[-1] not in ".?!:,;。"
        and not text[0].islower()
    )


def _after(part: Part) -> Part:
    """The part that a heading in the authors' own words belongs to."""
    return "method" if part in ("title", "abstract", "introduction", "related") else part
