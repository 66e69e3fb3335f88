"""Files are not papers: grouping documents into works, and naming each work."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, count
from pathlib import PurePath
from typing import Any

from rapidfuzz import fuzz

from pincite.digest import digest
from pincite.schemas.records import Metadata
from pincite.schemas.tables import DocumentRow, PaperRow, Role
from pincite.text.fold import folded_words
from pincite.text.identifiers import is_preprint_doi
from pincite.text.overlap import resemblance

# Shares of three-word runs that two documents must have in common.
_SAME_TITLE_RESEMBLANCE = 0.15
_SAME_TEXT_RESEMBLANCE = 0.6
_SKETCH_CLUES = 4
_MAX_SHARING_A_CLUE = 50
_NOT_FOR_CITEKEYS = frozenset(["a", "an", "and", "for", "in", "of", "on", "the", "to"])


@dataclass(frozen=True)
class Candidate:
    document: DocumentRow
    metadata: Metadata
    corrected: dict[str, Any]
    sketch: list[int]
    tags: list[str]
    citekey: str | None  # given by the user, for a record
    flagged: bool

    @cached_property
    def facts(self) -> dict[str, Any]:
        return {**self.metadata, **self.corrected}

    @cached_property
    def title(self) -> str:
        return " ".join(folded_words(self.facts["title"] or ""))


@dataclass(frozen=True)
class Paper:
    row: PaperRow
    roles: dict[str, Role]  # by document id, the main document first


def group_into_papers(candidates: list[Candidate]) -> list[Paper]:
    """The result depends on the documents alone, not on the order in which they arrived."""
    groups = [sorted(group, key=_precedence) for group in _groups(candidates)]
    # Keys that users gave are handed out first.
    groups.sort(key=lambda group: (group[0].citekey is None, group[0].sketch, group[0].document["document_id"]))
    paper_ids: set[str] = set()
    citekeys: set[str] = set()
    papers = [_paper(group, paper_ids, citekeys) for group in groups]
    return sorted(papers, key=lambda paper: paper.row["paper_id"])


def _groups(candidates: list[Candidate]) -> list[list[Candidate]]:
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
        # Articles sort before supplements. A supplement joins one article, and does not link two.
        if candidates[second].metadata["supplement"] and not all(
            candidates[index].metadata["supplement"] for index in group_of[second]
        ):
            continue
        joined = group_of[first] + group_of[second]
        # A copy without identifiers must not bridge two works.
        if not _identifiers_conflict([candidates[index] for index in joined]):
            group_of.update(dict.fromkeys(joined, joined))
    return [[candidates[index] for index in group] for leader, group in group_of.items() if leader == group[0]]


def _clues(candidate: Candidate) -> Iterator[str | int]:
    """Only documents that share a clue are compared. A record is always a paper of its own."""
    if candidate.citekey is None:
        yield from filter(None, [candidate.facts["doi"], candidate.facts["arxiv_id"], candidate.title])
        yield from candidate.sketch[:_SKETCH_CLUES]


def _same_work(first: Candidate, second: Candidate) -> bool:
    one, other = first.facts, second.facts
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


def _identifiers_conflict(group: list[Candidate]) -> bool:
    articles = [member.facts for member in group if not member.metadata["supplement"]]
    # A preprint server's DOI and the journal's name two versions of one work.
    dois = {doi for article in articles if (doi := article["doi"]) and not is_preprint_doi(doi)}
    return len(dois) > 1 or len({article["arxiv_id"] for article in articles} - {None}) > 1


def _precedence(candidate: Candidate) -> tuple[bool, bool, bool, bool, int, str]:
    """The main document is the article, fully read, with pages to point at, and published."""
    doi = candidate.metadata["doi"]
    return (
        candidate.metadata["supplement"],
        candidate.document["status"] != "indexed",
        candidate.document["format"] != "pdf",
        not doi or is_preprint_doi(doi),
        -(candidate.metadata["year"] or 0),
        candidate.document["document_id"],
    )


def _paper(group: list[Candidate], paper_ids: set[str], citekeys: set[str]) -> Paper:
    main = group[0]
    # A publisher's XML states what a PDF only shows.
    trusted = sorted(group, key=lambda member: (member.metadata["supplement"], member.document["format"] != "jats"))

    def stated(name: Any) -> Any:
        return next(filter(None, (member.metadata.get(name) for member in trusted)), None)

    def known(name: str) -> Any:
        return next((member.corrected[name] for member in group if name in member.corrected), stated(name))

    # Corrections play no part in the id, so making one breaks no anchor.
    identity = (
        main.citekey
        or stated("doi")
        or stated("arxiv_id")
        or folded_words(main.metadata["title"] or "")
        or main.sketch
        or main.document["document_id"]
    )
    paper_id = _claim((digest(identity, attempt)[:10] for attempt in count()), paper_ids)
    stem = main.citekey or _citekey(
        known("authors"), known("year"), known("title") or PurePath(main.document["origin"]).stem
    )
    citekey = _claim((f"{stem}-{number}" if number > 1 else stem for number in count(1)), citekeys)
    row = PaperRow(
        paper_id=paper_id,
        citekey=citekey,
        title=known("title"),
        authors=known("authors"),
        year=known("year"),
        doi=known("doi"),
        arxiv_id=known("arxiv_id"),
        pmid=known("pmid"),
        tags=sorted({tag for member in group for tag in member.tags}),
        retracted=None,
        flagged=any(member.flagged for member in group),
    )
    return Paper(row, {member.document["document_id"]: _role(member, main) for member in group})


def _role(member: Candidate, main: Candidate) -> Role:
    if member.metadata["supplement"]:
        return "supplement"
    return "main" if member is main else "version"


def _citekey(authors: list[str] | None, year: int | None, title: str) -> str:
    surname = folded_words(authors[0].partition(",")[0])[-1:] if authors else []
    words = [word[:20] for word in folded_words(title) if word not in _NOT_FOR_CITEKEYS]
    return "".join([*surname, str(year or ""), *words[:1]] if surname else [*words[:3], str(year or "")]) or "paper"


def _claim(names: Iterator[str], taken: set[str]) -> str:
    name = next(name for name in names if name not in taken)
    taken.add(name)
    return name
