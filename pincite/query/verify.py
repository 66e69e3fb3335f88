"""Where a pasted quote stands in the corpus, or what the nearest text says instead."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TypedDict

import duckdb

from pincite.query.read import Passage, read_passages
from pincite.query.sql import Row, fetch
from pincite.text.anchors import Anchor
from pincite.text.quotes import Difference, differences, locate, nearest

_CLUES = 12
_SHORTLIST = 200
_CLOSEST = 5  # spans that are also tried with their neighbours, and for the nearest text
_MOST_MATCHES = 50
_CLUE = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{1,3}|[^\W\d_]+|\d+")
_QUOTATION_MARKS = "\"'“”‘’«»„"

_QUOTABLE = """
SELECT span_id, document_id, ordinal, text, role FROM spans JOIN documents USING (document_id)
WHERE kind <> 'transcription' AND ($1::TEXT[] IS NULL OR paper_id IN (SELECT unnest($1::TEXT[])))
"""


class Nearest(Passage):
    differences: list[Difference]


class Verdict(TypedDict):
    found: bool
    matches: list[Passage]
    nearest: Nearest | None


def verify_quote(db: duckdb.DuckDBPyConnection, quote: str, papers: Sequence[str] | None) -> Verdict:
    quote = quote.strip()
    if quote[0] in _QUOTATION_MARKS and quote[-1] in _QUOTATION_MARKS:
        quote = quote[1:-1]
    spans = _shortlist(db, quote, papers)
    anchors = [Anchor(span["span_id"], *place) for span in spans for place in locate(quote, span["text"])]
    anchors = anchors or [anchor for span in spans[:_CLOSEST] for anchor in _across_spans(db, quote, span)]
    if anchors:
        return Verdict(
            found=True, matches=read_passages(db, list(dict.fromkeys(anchors))[:_MOST_MATCHES]), nearest=None
        )
    alike = [(found, span["span_id"]) for span in spans[: 4 * _CLOSEST] if (found := nearest(quote, span["text"]))]
    if not alike:
        return Verdict(found=False, matches=[], nearest=None)
    (_, start, end), span_id = max(alike, key=lambda candidate: candidate[0][0])
    (passage,) = read_passages(db, [Anchor(span_id, start, end)])
    return Verdict(found=False, matches=[], nearest=Nearest(**passage, differences=differences(quote, passage["text"])))


def _shortlist(db: duckdb.DuckDBPyConnection, quote: str, papers: Sequence[str] | None) -> list[Row]:
    """The spans that hold most of the quote's longest words. References and headings count, though not indexed."""
    clues = sorted(dict.fromkeys(_CLUE.findall(quote)), key=len, reverse=True)[:_CLUES]
    held = " + ".join(f"contains(lowered, lower(${number}))::INT" for number in range(3, len(clues) + 3)) or "0"
    return fetch(
        db,
        f"""SELECT * EXCLUDE lowered, {held} + contains(lowered, lower($2))::INT AS clues
            FROM (SELECT *, lower(text) AS lowered FROM ({_QUOTABLE}))
            WHERE clues > 0 ORDER BY clues DESC, role, span_id LIMIT {_SHORTLIST}""",
        papers,
        quote,
        *clues,
    )


def _across_spans(db: duckdb.DuckDBPyConnection, quote: str, middle: Row) -> Iterator[Anchor]:
    """A quote that runs over the end of a paragraph has a match in each."""
    query = f"{_QUOTABLE} AND document_id = $2 AND abs(ordinal - $3) <= 2 ORDER BY ordinal"
    spans = fetch(db, query, None, middle["document_id"], middle["ordinal"])
    offsets = list(accumulate((len(span["text"]) + 1 for span in spans), initial=0))
    for start, end in locate(quote, " ".join(span["text"] for span in spans)):
        for span, offset in zip(spans, offsets, strict=False):
            if (first := max(start - offset, 0)) < (last := min(end - offset, len(span["text"]))):
                yield Anchor(span["span_id"], first, last)
