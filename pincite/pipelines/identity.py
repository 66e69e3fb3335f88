"""Naming and describing each work, from all that is known of its documents."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import PurePath
from typing import Any

from pincite.digest import digest
from pincite.pipelines.grouping import Candidate, same_works
from pincite.schemas.downloads import Lookups
from pincite.schemas.formats import RECORD
from pincite.schemas.tables import PaperRow, Role
from pincite.schemas.works import Work
from pincite.text.fold import folded_words
from pincite.text.names import surname

_NOT_FOR_CITEKEYS = frozenset(["a", "an", "and", "for", "in", "of", "on", "the", "to"])


@dataclass(frozen=True)
class Paper:
    row: PaperRow
    roles: dict[str, Role]  # by document id, the main document first
    absent: list[str]  # the places where it was asked for in vain, as `missing` documents
    title_key: str | None  # by which it is looked up, if it has no identifier of its own
    cited_dois: list[str]


def title_key(facts: Mapping[str, Any]) -> str | None:
    return f"title:{digest(folded_words(facts['title']), facts['authors'], facts['year'])}" if facts["title"] else None


def group_into_papers(candidates: list[Candidate], lookups: Lookups) -> list[Paper]:
    """The result depends on the documents alone, not on the order in which they arrived."""
    groups = same_works(candidates)
    # Keys that users gave are handed out first.
    groups.sort(
        key=lambda group: (
            not _given_key(group),
            not group[0].has_text,
            group[0].sketch,
            group[0].document["document_id"],
        )
    )
    paper_ids: set[str] = set()
    citekeys: set[str] = set()
    papers = [_paper(group, lookups, paper_ids, citekeys) for group in groups]
    return sorted(papers, key=lambda paper: paper.row["paper_id"])


def _paper(group: list[Candidate], lookups: Lookups, paper_ids: set[str], citekeys: set[str]) -> Paper:
    main = group[0]
    # A publisher's XML states what a PDF only shows.
    trusted = sorted(group, key=lambda member: (member.metadata["supplement"], member.document["format"] != "jats"))

    printed = _first_of(member.metadata for member in trusted)
    corrected = {name: value for member in reversed(group) for name, value in member.corrected.items()}
    by_library_first = sorted(group, key=lambda member: not member.groups)
    own = (
        dict.fromkeys(Work.model_fields) | printed | _first_of(member.stated for member in by_library_first) | corrected
    )
    key = None if own["doi"] or own["arxiv_id"] else title_key(own)
    found = _looked_up(lookups, own["doi"], key)
    # A look-up fills gaps and overwrites nothing, not even a gap that the user made.
    known = (own | _first_of([own, dict(found)]) | corrected).get

    # Only what the file itself says is in the id, so a correction or a new library breaks no anchor.
    named = printed if main.has_text else own
    identity = (
        (main.document["format"] == RECORD and main.citekey)
        or named.get("doi")
        or named.get("arxiv_id")
        or folded_words(main.metadata["title"] or "")
        or main.sketch
        or main.document["document_id"]
    )
    paper_id = _claim((digest(identity, attempt)[:10] for attempt in count()), paper_ids)
    stem = _given_key(group) or _citekey(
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
        tags=sorted({tag for member in group for tag in member.tags} | set(found.tags)),
        retracted=max(
            (said for said in (found.retracted, *(m.stated.get("retracted") for m in group)) if said is not None),
            default=None,
        ),
        flagged=any(member.flagged for member in group),
    )
    roles = {member.document["document_id"]: _role(member, main) for member in group if member.has_text}
    absent = [member.document["document_id"] for member in group if not member.has_text]
    return Paper(row, roles, absent, key, found.cited_dois)


def _first_of(descriptions: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Each field from the first that has it."""
    return {name: value for facts in reversed(list(descriptions)) for name, value in facts.items() if value}


def _looked_up(lookups: Lookups, doi: str | None, key: str | None) -> Work:
    def work(key: str | None) -> Work | None:
        return found.work if (found := lookups.by_key.get(key or "")) else None

    matched = work(key) or Work(doi=doi)
    return work(f"doi:{matched.doi}") or matched


def _given_key(group: list[Candidate]) -> str | None:
    return min((member.citekey for member in group if member.citekey), default=None)


def _role(member: Candidate, main: Candidate) -> Role:
    if member.metadata["supplement"]:
        return "supplement"
    return "main" if member is main else "version"


def _citekey(authors: list[str] | None, year: int | None, title: str) -> str:
    author = surname(authors[0]) if authors else ""
    words = [word[:20] for word in folded_words(title) if word not in _NOT_FOR_CITEKEYS]
    return "".join([author, str(year or ""), *words[:1]] if author else [*words[:3], str(year or "")]) or "paper"


def _claim(names: Iterator[str], taken: set[str]) -> str:
    name = next(name for name in names if name not in taken)
    taken.add(name)
    return name
