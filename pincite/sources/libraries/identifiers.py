"""Finding the identifiers of an entry, in their own fields or wherever else a program has put them."""

import re
from urllib.parse import unquote

from pincite.schemas.works import Scheme
from pincite.sources.libraries.entries import Draft
from pincite.sources.libraries.fields import labelled
from pincite.text.fold import fold
from pincite.text.identifiers import find_arxiv_id, find_dois

_ARXIV_DOI_PREFIX = "10.48550/"


def identifiers_of(draft: Draft) -> dict[Scheme, str]:
    """The best comes first."""
    whereabouts = unquote(" ".join(draft.whereabouts))
    # In a publisher's URL there is no telling where the DOI ends.
    doi_links = re.findall(r"doi\.org/([^\s?#]+)", whereabouts, re.IGNORECASE)
    dois = find_dois(" ".join([unquote(draft.doi), labelled(draft.extra, "DOI"), *doi_links]))
    pmids = [draft.pmid, labelled(draft.extra, "PMID"), *re.findall(r"pubmed(?:[a-z.]+gov)?/(\d+)", whereabouts)]
    pmcids = [draft.pmcid, labelled(draft.extra, "PMCID"), *re.findall(r"articles/(PMC\d+)", whereabouts)]
    pmcid = _number(pmcids, "pmc(?:id)?")
    found: dict[Scheme, str] = {
        "doi": next((doi for doi in dois if not doi.startswith(_ARXIV_DOI_PREFIX)), ""),
        "arxiv": _arxiv_id([draft.arxiv_id, labelled(draft.extra, "arXiv"), *dois, f"at {whereabouts}"]),
        "pmid": _number(pmids, "pmid"),
        "pmcid": pmcid and f"PMC{pmcid}",
    }
    return {scheme: value for scheme, value in found.items() if value}


def _arxiv_id(texts: list[str]) -> str:
    """With its version. A bare id counts only at the start of a text."""
    for text in texts:
        if arxiv_id := find_arxiv_id(text):
            version = re.search(rf"{re.escape(arxiv_id)}v\d+", text.lower())
            return version[0] if version else arxiv_id
    return ""


def _number(texts: list[str], prefix: str) -> str:
    """A spreadsheet may have grouped its digits, or added a decimal."""
    pattern = rf"(?:{prefix}|[:\s])*([1-9]\d{{0,8}}|[1-9]\d{{0,2}}(?:[,. ']\d{{3}}){{1,2}})(?:[.,]0{{0,2}})?\s*"
    matches = (re.fullmatch(pattern, fold(text)) for text in texts)
    return next((re.sub(r"\D", "", match[1]) for match in matches if match), "")
