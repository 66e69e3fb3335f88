"""DOIs and arXiv ids, as they stand in text and as people paste them."""

import re

from pincite.text.fold import fold

_DOI = re.compile(r"\b10\.\d{4,9}/[!#-~]+")
_ARXIV_ID = r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?"
_ARXIV = re.compile(rf"(?:arxiv:\s?|arxiv\.org/(?:abs|pdf)/|10\.48550/arxiv\.|^){_ARXIV_ID}(?![\d/])")


def find_dois(text: str) -> list[str]:
    return [_without_trailing_punctuation(doi) for doi in _DOI.findall(fold(text))]


def find_arxiv_id(text: str) -> str | None:
    """The id, without its version, from text that starts with it or marks it as arXiv's."""
    match = _ARXIV.search(fold(text).strip())
    return match[1] if match else None


def is_preprint_doi(doi: str) -> bool:
    return bool(re.match(r"10\.(1101/\d|64898/|48550/|21203/|20944/|2139/|26434/|3123\d/)", doi))


def _without_trailing_punctuation(doi: str) -> str:
    while doi[-1] in ".,;:'>]" or (doi[-1] == ")" and doi.count(")") > doi.count("(")):
        doi = doi[:-1]
    return doi
