"""One paper's reference list, and the places where its text cites each entry. This runs in a worker."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from pincite.pipelines.citations.author_year import Citing, author_year_markers
from pincite.pipelines.citations.fields import parse_reference
from pincite.pipelines.citations.numbered import numbered_markers
from pincite.schemas.records import Cited, Mention, Reference, SpanText
from pincite.text.sentences import sentence_ranges
from pincite.watchdog import progress_made

_CITING_KINDS = ("abstract", "paragraph", "caption", "table", "footnote", "heading")
_LONGEST_BYLINE_PLACE = 40  # spans


def read_citations(spans: Sequence[SpanText], listing: Sequence[SpanText], given: Sequence[Reference]) -> Cited:
    """`listing` is the version of the paper whose list is used, and `given` the entries that it took apart itself."""
    known = {reference["ordinal"]: reference for reference in given}
    references = []
    for ordinal, span in enumerate(listing):
        if span["kind"] == "reference":
            progress_made()
            references.append(_completed(known.get(ordinal), ordinal, span["text"]))
    raw = [listing[reference["ordinal"]]["text"] for reference in references]
    texts = [(ordinal, span["text"]) for ordinal, span in enumerate(spans) if span["kind"] in _CITING_KINDS]
    by_number = list(_by_label(_past_the_byline(spans, texts), references, is_same_document=listing == spans))
    by_name = list(author_year_markers(texts, references, raw))
    # A list may be numbered although the text cites by name, and a few names may stand beside numbers.
    markers = max(by_name, by_number, key=lambda found: len({marker.entry for marker in found}))
    return Cited(references=references, raw=raw, mentions=list(_mentions(spans, markers)))


def _completed(given: Reference | None, ordinal: int, raw: str) -> Reference:
    if given and (given["title"] or (given["authors"] and given["venue"])):
        return given
    parsed = parse_reference(ordinal, raw)
    return parsed | {name: value for name, value in (given or {}).items() if value}  # type: ignore[return-value]


def _past_the_byline(spans: Sequence[SpanText], texts: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The raised numbers of authors and their addresses are no citations."""
    return [
        (ordinal, text)
        for ordinal, text in texts
        if not text.startswith("^")
        and (ordinal > _LONGEST_BYLINE_PLACE or "^" not in text or _is_mostly_lower_case(text))
    ]


def _is_mostly_lower_case(text: str) -> bool:
    initials = [word[0] for word in text.split() if word[0].isalpha()]
    return sum(map(str.islower, initials)) > len(initials) / 2


def _by_label(
    texts: Sequence[tuple[int, str]], references: Sequence[Reference], *, is_same_document: bool
) -> Iterator[Citing]:
    # Word processors and web pages number a list without writing the numbers down.
    is_labelled = sum(bool(reference["label"]) for reference in references) > len(references) / 2
    entries = defaultdict(list)
    for index, reference in enumerate(references):
        entries[reference["label"] or "" if is_labelled else str(index + 1)].append(index)
    markers = numbered_markers(texts, entries)
    if not is_labelled and len({label for marker in markers for label in marker.labels}) < len(references) / 2:
        return
    for ordinal, start, end, labels in markers:
        for label in labels:
            # An appendix may have a list of its own, numbered from 1 again.
            later = [
                index for index in entries[label] if not is_same_document or references[index]["ordinal"] > ordinal
            ]
            yield Citing(ordinal, start, end, later[0] if later else entries[label][-1])


def _mentions(spans: Sequence[SpanText], markers: list[Citing]) -> Iterator[Mention]:
    @cache
    def sentences(ordinal: int) -> list[tuple[int, int]]:
        text = spans[ordinal]["text"]
        if spans[ordinal]["kind"] != "table":
            return sentence_ranges(text)
        breaks = [place for place, character in enumerate(text) if character == "\n"]
        return list(zip([0, *(place + 1 for place in breaks)], [*breaks, len(text)], strict=True))

    for ordinal, start, end, entry in dict.fromkeys(markers):
        text, ranges = spans[ordinal]["text"], sentences(ordinal)
        first, last = (max(0, bisect_right(ranges, (place, len(text))) - 1) for place in (start, end - 1))
        # In "It rose. [3] Then it fell", the citation belongs to the sentence before it.
        if first and ranges[first][0] == start and text[start] in "[^(" and not text[end:].lstrip()[:1].islower():
            place = ranges[first - 1][0], end
        else:
            place = ranges[first][0], ranges[last][1]
        yield Mention(entry=entry, ordinal=ordinal, char_start=place[0], char_end=place[1], marker=text[start:end])
