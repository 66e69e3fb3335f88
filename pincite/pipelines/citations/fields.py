"""Taking one entry of a reference list apart."""

import re
from itertools import groupby

from pincite.pipelines.citations.authors import split_authors
from pincite.pipelines.citations.tagger import WORD, label_words
from pincite.schemas.records import Reference
from pincite.text.identifiers import find_arxiv_id, find_dois

_LABEL = re.compile(r"\[([^\]]{1,24})\]\.?\s*|\^\{?(\d{1,4})\}?\s*|\(?(\d{1,4})[.)]\s*(?=\D)|(\d{1,3})\s+(?=[^\W\d_])")
_YEAR = re.compile(r"(?<![\d/])(?<!\d\.)(?:1[6-9]|20)\d\d(?!\d|\.\d{4})")
_ACCESSED = re.compile(r"(?i:accessed|retrieved|cited|visited|viewed|epub)(?: on| online)?:?(?:\W+\w+){0,2}?\W+\d{4}\b")
_LINK = re.compile(r"(?i:https?://|doi:\s?|\b(?=10\.\d{4,9}/))\S+")
_DATABASE_LINKS = re.compile(r"\[(?:CrossRef|PubMed|Google Scholar|PMC free article|DOI)\]", re.IGNORECASE)
# A line may end anywhere in a DOI, which leaves a space in it.
_DOI_SO_FAR = re.compile(r"\b10\.\s?\d{1,9}\s?\d*\s?/\s?\S+")
_DOI_PIECE = re.compile(r"\s(?!https?:|www\.|PMC?ID|PMC\d|ISBN|ISSN|arXiv|\(\d{4}\)|\[)([\w./()<>;:-]+)(?=\s|$|,)")
_LONGEST_WORDS = 400


def split_label(text: str) -> tuple[str | None, str]:
    """The number or key by which the text cites an entry, and the rest of the entry."""
    match = _LABEL.match(text)
    return (next(filter(None, match.groups())), text[match.end() :]) if match else (None, text)


def parse_reference(ordinal: int, raw: str) -> Reference:
    label, text = split_label(raw)
    text = _DATABASE_LINKS.sub("", text).strip()
    words = WORD.findall(text)[:_LONGEST_WORDS]
    runs: dict[str, list[str]] = {}
    for field, members in groupby(zip(label_words(words), words, strict=True), lambda pair: pair[0]):
        runs.setdefault(field, []).append(" ".join(word for _, word in members))

    def first(field: str) -> str:
        return runs.get(field, [""])[0]

    dated = _LINK.sub("", _ACCESSED.sub("", text))
    years = [year for date in runs.get("date", []) for year in _YEAR.findall(date) if year in dated] or _YEAR.findall(
        dated
    )
    return Reference(
        ordinal=ordinal,
        label=label,
        authors=split_authors(first("author")) or None,
        title=_trimmed(first("title")),
        year=int(years[0]) if years else None,
        venue=_trimmed(re.sub(r"^[Ii]n:? ", "", first("venue"))),
        doi=_doi(text),
        arxiv_id=find_arxiv_id(re.sub(r"(?i)\b(?:CoRR,? )?abs/(?=\d)", " arXiv:", text)),
    )


def _trimmed(field: str) -> str | None:
    field = field.strip(" .,;:")
    if field[:1] in "“‘\"«„'" and field[-1:] in "”’\"»“'":
        field = field[1:-1].strip(" .,;:")
    return field or None


def _doi(text: str) -> str | None:
    if not (match := _DOI_SO_FAR.search(text)):
        return None
    doi, end = match[0], match.end()
    while piece := _DOI_PIECE.match(text, end):
        has_digit, is_last = any(map(str.isdigit, piece[1])), not text[piece.end() :].strip()
        is_unfinished = doi[-1] in "/-_(" or (doi[-1] == "." and has_digit and not _YEAR.fullmatch(piece[1].strip(".")))
        if not (is_unfinished or (doi[-1].isalnum() and has_digit and (is_last or piece[1][0] in "./-"))):
            break
        doi, end = doi + piece[1], piece.end()
    return next(iter(find_dois(re.sub(r"\s", "", doi))), None)
