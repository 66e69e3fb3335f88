"""Finding a work by its title. A search's top hit is often another paper, so every hit is checked."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pincite.errors import DocumentError, TransientError
from pincite.net import egress
from pincite.net.http import Client
from pincite.schemas.works import Identifier, Work
from pincite.sources.services import crossref, openalex
from pincite.sources.services.records import Record, merged
from pincite.text.fold import folded_words
from pincite.text.identifiers import is_preprint_doi
from pincite.text.names import surname
from pincite.text.titles import same_title

_HITS = 10
_DISTINCTIVE_WORDS = 4
_YEARS_TO_PUBLISH = 3
_RETRACTION_MARK = re.compile(r"^(?:retracted|withdrawn)(?: article)?\s*:\s*", re.I)


class Match(NamedTuple):
    work: Work | None
    candidates: list[Work]  # if there is no work: those with this title that could not be told apart or confirmed


def match_work(client: Client, title: str, authors: Sequence[str] | None, year: int | None) -> Match:
    """Raises TransientError if a service that might have known the work could not be asked."""
    egress.require(client.settings.egress, "scholarly")
    if not folded_words(title):
        return Match(None, [])
    authors = authors or []
    citation = " ".join([title, *map(surname, authors[:3]), str(year or "")]).strip()
    hits: list[Record] = []
    outage = None
    # OpenAlex has a budget for searches, so it is asked only if Crossref leaves the matter open.
    for search, text in ((crossref.like_citation, citation), (openalex.with_title, title)):
        try:
            hits += search(client, text, _HITS)
        except TransientError as error:
            outage = error
        except DocumentError:
            pass  # it will never take this title
        match = _choose(_distinct([hit for hit in hits if _has_title(hit.work, title)]), title, authors, year)
        if match.work and not _is_preprint(match.work):
            break
    if outage and not match.work:
        raise outage
    return match


def _choose(works: list[Work], title: str, authors: Sequence[str], year: int | None) -> Match:
    if authors:
        theirs = [work for work in works if surname(authors[0]) in map(surname, work.authors or [])]
    else:  # the year alone bears out only a title that few could share
        theirs = works if year and len(folded_words(title)) >= _DISTINCTIVE_WORDS else []
    agreeing = [work for work in theirs if not year or (work.year and abs(work.year - year) <= 1)]
    posted = [work.year for work in agreeing if _is_preprint(work) and work.year]
    articles = [
        work
        for work in theirs
        if not _is_preprint(work)
        and (work in agreeing or any(0 <= (work.year or 0) - first <= _YEARS_TO_PUBLISH for first in posted))
    ]
    # An entry with neither DOI nor arXiv id is as a rule a repository's duplicate.
    best = [work for work in articles if work.doi] or [w for w in agreeing if w.doi or w.arxiv_id] or agreeing
    return Match(best[0], []) if len(best) == 1 else Match(None, best or works)


def _distinct(records: list[Record]) -> list[Work]:
    groups: dict[Identifier, list[Work]] = {}
    for record in records:
        groups.setdefault(record.identifier, []).append(record.work)
    return [merged(works) for works in groups.values()]


def _has_title(work: Work, title: str) -> bool:
    """A subtitle may be missing on one side."""
    ours, theirs = (_RETRACTION_MARK.sub("", one) for one in (title, work.title or ""))
    pairs = [(ours.partition(":")[0], theirs), (ours, theirs.partition(":")[0])]
    return same_title(ours, theirs) or any(
        len(folded_words(one)) >= _DISTINCTIVE_WORDS and same_title(one, other) for one, other in pairs
    )


def _is_preprint(work: Work) -> bool:
    return "preprint" in work.tags or (is_preprint_doi(work.doi) if work.doi else bool(work.arxiv_id))
