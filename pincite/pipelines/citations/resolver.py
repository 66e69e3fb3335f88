"""Which paper of the corpus a reference names. Only papers that share an identifier or rare words are compared."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from pincite.schemas.records import Reference
from pincite.schemas.tables import MatchedBy, PaperRow
from pincite.text.fold import fold, folded_words, squeezed
from pincite.text.identifiers import is_preprint_doi
from pincite.text.names import surname
from pincite.text.titles import same_title

Match = tuple[str, MatchedBy]
_Clue = tuple[str, ...]

_CLUES_FOR_A_TITLE = 3
_MAX_SHARING_A_CLUE = 50
_DISTINCTIVE_WORDS = 5
_YEARS_FROM_PREPRINT_TO_PRINT = 3


class Resolver:
    def __init__(self, papers: Sequence[PaperRow]) -> None:
        self._by_identifier: dict[str | None, list[PaperRow]] = defaultdict(list)
        self._by_clue: dict[_Clue, list[PaperRow]] = defaultdict(list)
        titles = [_clues(paper["title"] or "") for paper in papers]
        frequency = Counter(clue for clues in titles for clue in clues)
        for paper, clues in zip(papers, titles, strict=True):
            for identifier in filter(None, (paper["doi"], paper["arxiv_id"])):
                self._by_identifier[identifier].append(paper)
            # The opening is always a clue, since references often leave out a subtitle.
            for clue in {*clues[:1], *sorted(clues, key=frequency.__getitem__)[:_CLUES_FOR_A_TITLE]}:
                self._by_clue[clue].append(paper)

    def resolve(self, reference: Reference, raw: str) -> Match | None:
        """None if it names no paper here, or could name two."""
        identifiers: list[tuple[str | None, MatchedBy]] = [(reference["doi"], "doi"), (reference["arxiv_id"], "arxiv")]
        for identifier, kind in identifiers:
            if len(papers := self._by_identifier.get(identifier, [])) == 1:
                return papers[0]["paper_id"], kind
        clues = self._by_clue.keys() & {*_clues(raw), *_clues(reference["title"] or "")[:1]}
        blocks = (block for clue in clues if len(block := self._by_clue[clue]) <= _MAX_SHARING_A_CLUE)
        candidates = {paper["paper_id"]: paper for block in blocks for paper in block}
        agreeing = [paper for paper in candidates.values() if _agrees(paper, reference, raw)]
        if len(agreeing) > 1:
            agreeing = [paper for paper in agreeing if paper["year"] in (None, reference["year"])]
        return (agreeing[0]["paper_id"], "title") if len(agreeing) == 1 else None


def work_key(reference: Reference) -> str | None:
    """The same for two references to one work, if they agree on its title."""
    if not (words := folded_words(reference["title"] or "")):
        return None
    year = "" if len(words) >= _DISTINCTIVE_WORDS else reference["year"]
    return f"{''.join(words)} {surname((reference['authors'] or [''])[0])} {year}"


def _clues(text: str) -> list[_Clue]:
    words = folded_words(text)
    return list(zip(words, words[1:], words[2:], strict=False)) or [tuple(words)] * bool(words)


def _agrees(paper: PaperRow, reference: Reference, raw: str) -> bool:
    title = paper["title"] or ""
    is_whole = same_title(title, reference["title"] or "") or _stands_alone_in(title, raw)
    if not (is_whole or same_title(re.split(r"[:?]| [-–—] ", title)[0], reference["title"] or "")):
        return False
    if _differ(paper["doi"], reference["doi"]) or len({paper["arxiv_id"], reference["arxiv_id"]} - {None}) > 1:
        return False
    # Each is None where one side does not say.
    authors = _share_an_author(paper["authors"] or [], reference, raw)
    gap = abs(paper["year"] - reference["year"]) if paper["year"] and reference["year"] else None
    is_distinctive = is_whole and len(folded_words(title)) >= _DISTINCTIVE_WORDS
    if authors is False:
        return False
    if is_distinctive:
        return gap is None or gap <= (_YEARS_FROM_PREPRINT_TO_PRINT if authors else 1)
    return bool(authors) and (gap <= 1 if gap is not None else is_whole)


def _stands_alone_in(title: str, raw: str) -> bool:
    """Between stops or quotation marks, wherever the tagger took the title to be."""
    letters = squeezed(title)
    if letters not in squeezed(raw):
        return False
    spelt = r"[\W_]*".join(map(re.escape, letters))
    return bool(re.search(rf"""(?:^|[.,:;)"“‘'\d])\s*{spelt}\s*(?:$|[.?!"”’'\[(]|,\s*(?:in\b|\d))""", fold(raw)))


def _differ(one: str | None, other: str | None) -> bool:
    """A DOI may have been cut at the end of a line, and a preprint has its own."""
    if not (one and other) or is_preprint_doi(one) or is_preprint_doi(other):
        return False
    one, other = squeezed(one), squeezed(other)
    return not (one.startswith(other) or other.startswith(one))


def _share_an_author(authors: Iterable[str], reference: Reference, raw: str) -> bool | None:
    surnames = set(map(surname, authors))
    if not surnames.isdisjoint(folded_words(" ".join(reference["authors"] or [raw]))):
        return True
    return False if surnames and reference["authors"] else None
