"""A paper's own identifiers and year, from its first page, its margins and its last page."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date

from rapidfuzz import fuzz

from pincite.pipelines.parse.patterns import (
    YEAR,
)
from pincite.text.fold import fold
from pincite.text.identifiers import find_arxiv_id, find_dois

_DATA_REPOSITORY = re.compile(r"10\.(?:5061|5281|6084|17605|17632|7910|13039)/")
_OWN_DOI_LEAD = re.compile(r"citation|cite this|to cite|to link|article|^\W*(?:doi|https?)", re.IGNORECASE)
_OTHER_DOI_LEAD = re.compile(
    r"original article|erratum|correction to|comment on|related (?:research )?article|data ?(?:set|avail)|see also",
    re.IGNORECASE,
)
_DATE_ALONE = re.compile(rf"(?:\d{{1,2}}\.? )?(?:[^\W\d]+\.? )?(?:\d{{1,2}}, )?({YEAR.pattern})")
_DATES = [
    re.compile(rf"(?:{lead})[^.;]{{0,30}}?\b((?:19|20)\d\d)\b", re.IGNORECASE)
    for lead in (r"published(?: online)?|available online|posted", "©|copyright", "accepted")
]


def own_doi(
    opening: Sequence[str], closing: Sequence[str], heads: Sequence[str], declared: set[str], title: str | None
) -> str | None:
    """A DOI counts only where a paper prints its own. A wrong one is worse than none."""
    votes: Counter[str] = Counter()
    for head in heads:
        votes.update(dict.fromkeys(find_dois(head), 2))
    for text in opening:
        votes.update({doi: _votes_on_first_page(doi, text, title) for doi in find_dois(text)})
    for text in closing:
        votes.update({doi: 1 if doi in declared else _votes_on_last_page(doi, text, title) for doi in find_dois(text)})
    votes = +votes

    def is_cut_short(doi: str) -> bool:
        longer = (other for other in {*votes, *declared} if other != doi and other.startswith(doi))
        is_outdone = doi not in declared and any(other in declared or votes[other] >= votes[doi] for other in longer)
        return is_outdone or doi.endswith(("/", "-"))

    whole = Counter({doi: count + 2 * (doi in declared) for doi, count in votes.items() if not is_cut_short(doi)})
    ranked = whole.most_common(2)
    is_clear = ranked and ranked[0][1] >= 2 and (len(ranked) == 1 or ranked[0][1] > ranked[1][1])
    return ranked[0][0] if is_clear else None


def _votes_on_first_page(doi: str, text: str, title: str | None) -> int:
    if _DATA_REPOSITORY.match(doi) or _OTHER_DOI_LEAD.search(fold(text).partition(doi)[0][-80:]):
        return 0
    if _quotes(text, title):
        return 3
    is_notice = re.search(r"©|copyright|received|published", text, re.IGNORECASE)
    return 2 if is_notice or len(text) < 120 or _OWN_DOI_LEAD.search(text[:40]) else 1


def _votes_on_last_page(doi: str, text: str, title: str | None) -> int:
    """Some journals say how to cite a paper at its end, where the references stand too."""
    is_offered = re.search(r"\bcit(?:e|ation)\b", text, re.IGNORECASE) and _quotes(text.partition(doi)[0][-500:], title)
    return 2 if is_offered and not _DATA_REPOSITORY.match(doi) else 0


def _quotes(text: str, title: str | None) -> bool:
    return bool(title and len(text) > len(title) > 25 and fuzz.partial_ratio(fold(title), fold(text)) > 95)


def own_arxiv_id(texts: Sequence[str]) -> str | None:
    """Only arXiv's own stamp has the version and the category after the id."""
    stamp = re.search(r"arXiv:\S+v\d+\s+\[", " ".join(texts))
    return find_arxiv_id(stamp[0]) if stamp else None


def own_year(arxiv_id: str | None, texts: Sequence[str], heads: Sequence[str]) -> int | None:
    if arxiv_id:
        year = int(arxiv_id.rpartition("/")[2][:2])
        return year + (1900 if year > 90 else 2000)
    citations = [re.sub(r"(?:https?:|10\.\d{4})\S+|downloaded.*|issn.{0,20}", "", fold(head)) for head in heads]
    years = Counter(year for head in citations for year in set(YEAR.findall(head)) if year >= "1800").most_common(1)
    if years and years[0][1] > max(1, len(heads) / 3):
        return int(years[0][0])
    notices = [*citations[:1], *(text for text in texts if len(text) < 1200)]
    dated = next((match[1] for pattern in _DATES for text in notices if (match := pattern.search(text))), None)
    alone = next((match[1] for match in map(_DATE_ALONE.fullmatch, texts[:12]) if match), None)
    found = dated or (years[0][0] if years else alone)
    return int(found) if found and int(found) <= date.today().year + 1 else None
