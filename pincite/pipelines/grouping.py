"""Files are not papers: which documents are one work."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

from rapidfuzz import fuzz

from pincite.schemas.formats import RECORD
from pincite.schemas.records import Metadata
from pincite.schemas.tables import DocumentRow
from pincite.text.fold import folded_words
from pincite.text.identifiers import is_preprint_doi
from pincite.text.names import surname
from pincite.text.overlap import resemblance
from pincite.text.titles import same_title

# Shares of three-word runs that two documents must have in common.
_SAME_TITLE_RESEMBLANCE = 0.15
_SAME_TEXT_RESEMBLANCE = 0.6
_SKETCH_CLUES = 4
_MAX_SHARING_A_CLUE = 50


@dataclass(frozen=True)
class Candidate:
    document: DocumentRow
    metadata: Metadata
    corrected: dict[str, Any]
    sketch: list[int]
    tags: list[str]
    citekey: str | None  # given by the user
    flagged: bool
    stated: dict[str, Any]  # by the user's library, else by the service that supplied the file
    groups: list[str]  # the library entries that it belongs to

    @property
    def has_text(self) -> bool:
        return self.document["status"] != "missing"

    @cached_property
    def facts(self) -> dict[str, Any]:
        return {**self.metadata, **self.stated, **self.corrected}

    @cached_property
    def title(self) -> str:
        return " ".join(folded_words(self.facts["title"] or ""))


def same_works(candidates: list[Candidate]) -> list[list[Candidate]]:
    """In each group the main document comes first."""
    candidates = sorted(candidates, key=_precedence)
    sharing = defaultdict(list)
    for index, candidate in enumerate(candidates):
        for clue in _clues(candidate):
            sharing[clue].append(index)
    pairs = {pair for indexes in sharing.values() for pair in combinations(indexes[:_MAX_SHARING_A_CLUE], 2)}

    group_of = {index: [index] for index in range(len(candidates))}
    for first, second in sorted(pairs):
        if group_of[first] is group_of[second] or not _same_work(candidates[first], candidates[second]):
            continue
        is_one_entry = not set(candidates[first].groups).isdisjoint(candidates[second].groups)
        # Articles sort before supplements. A supplement joins one article, and does not link two.
        if candidates[second].metadata["supplement"] and not all(
            candidates[index].metadata["supplement"] for index in group_of[second]
        ):
            continue
        joined = group_of[first] + group_of[second]
        # A copy without identifiers must not bridge two works.
        if is_one_entry or not _identifiers_conflict([candidates[index] for index in joined]):
            group_of.update(dict.fromkeys(joined, joined))
    return [[candidates[index] for index in sorted(group)] for leader, group in group_of.items() if leader == group[0]]


def _clues(candidate: Candidate) -> Iterator[str | int]:
    """Only documents that share a clue are compared. A record is always a paper of its own."""
    if candidate.document["format"] != RECORD:
        yield from candidate.groups
        yield from filter(
            None, [candidate.facts["doi"], candidate.facts["arxiv_id"], candidate.facts["pmid"], candidate.title]
        )
        yield from candidate.sketch[:_SKETCH_CLUES]


def _same_work(first: Candidate, second: Candidate) -> bool:
    one, other = first.facts, second.facts
    if not set(first.groups).isdisjoint(second.groups):
        return True
    if not (first.has_text and second.has_text):
        return _are_described_alike(one, other)
    overlap = resemblance(first.sketch, second.sketch)
    is_supplement = one["supplement"] or other["supplement"]
    titles_agree = fuzz.ratio(first.title, second.title) >= 90
    title_unknown = not (first.title and second.title)
    if (one["doi"] and one["doi"] == other["doi"]) or (one["arxiv_id"] and one["arxiv_id"] == other["arxiv_id"]):
        # The chapters of a book can share a DOI.
        return titles_agree or title_unknown or is_supplement or overlap >= _SAME_TITLE_RESEMBLANCE
    if titles_agree and not title_unknown:
        return is_supplement or overlap >= _SAME_TITLE_RESEMBLANCE
    return overlap >= _SAME_TEXT_RESEMBLANCE and min(len(first.sketch), len(second.sketch)) >= 64 and title_unknown


def _are_described_alike(one: dict[str, Any], other: dict[str, Any]) -> bool:
    if any(one[name] and one[name] == other[name] for name in ("doi", "arxiv_id", "pmid")):
        return True
    surnames = [set(map(surname, facts["authors"] or [])) for facts in (one, other)]
    is_confirmed = bool(surnames[0] & surnames[1]) if all(surnames) else len(folded_words(one["title"] or "")) >= 5
    years_agree = not (one["year"] and other["year"]) or abs(one["year"] - other["year"]) <= 1
    return is_confirmed and years_agree and same_title(one["title"] or "", other["title"] or "")


def _identifiers_conflict(group: list[Candidate]) -> bool:
    articles = [member.facts for member in group if not member.metadata["supplement"]]
    # A preprint server's DOI and the journal's name two versions of one work.
    dois = {doi for article in articles if (doi := article["doi"]) and not is_preprint_doi(doi)}
    return len(dois) > 1 or len({article["arxiv_id"] for article in articles} - {None}) > 1


def _precedence(candidate: Candidate) -> tuple[bool, bool, bool, bool, bool, int, str]:
    """The main document is the article, fully read, with pages to point at, and published."""
    doi = candidate.metadata["doi"]
    return (
        not candidate.has_text,
        candidate.metadata["supplement"],
        candidate.document["status"] != "indexed",
        candidate.document["format"] != "pdf",
        not doi or is_preprint_doi(doi),
        -(candidate.metadata["year"] or 0),
        candidate.document["document_id"],
    )
