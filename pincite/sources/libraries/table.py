"""Reading a table of references: from Zotero, Scopus, PubMed or Web of Science, or made by hand."""

import re
from collections.abc import Iterator
from pathlib import Path

from pincite.sources.libraries.entries import Draft, Problem
from pincite.sources.libraries.fields import given_name_first, initials_first, split_keywords
from pincite.sources.spreadsheet import read_rows

# The headings of two letters are Web of Science's.
_COLUMNS = {
    "citekey": ["citekey", "citation key", "bibtex key"],
    "title": ["title", "article title", "document title", "paper title", "item title", "TI"],
    "authors": ["author full names", "authors", "author", "author(s)", "AF", "AU"],
    "date": ["publication year", "year", "PY", "publication date", "date"],
    "doi": ["doi", "item doi", "DI", "doi link", "doi url"],
    "arxiv_id": ["arxiv id", "arxiv", "eprint"],
    "pmid": ["pmid", "pubmed id", "PM"],
    "pmcid": ["pmcid", "pmc"],
    "url": ["url", "link"],
    "extra": ["extra"],
    "files": ["file attachments", "file", "files", "file name", "file path", "path", "pdf", "attachments"],
    "tags": ["tags", "tag"],
    "keywords": ["keywords", "keyword"],
    "manual_tags": ["manual tags", "author keywords", "DE"],
    "automatic_tags": ["automatic tags", "index keywords", "keywords plus"],
    "zotero_type": ["item type"],
}
_TOTAL = re.compile(r"(?:grand )?totals?:?", re.IGNORECASE)


def read_drafts(path: Path) -> Iterator[Draft | Problem]:
    for line, row in read_rows(path, _COLUMNS, ["title", "doi", "files", "arxiv_id", "pmid", "pmcid"]):
        place = f"line {line}"
        if isinstance(row, str):
            yield Problem(place, row)
        elif not _TOTAL.fullmatch(row.get("title", "")):  # a sum of PMIDs would pass for one
            yield _draft(place, dict.fromkeys(_COLUMNS, "") | row)


def _draft(place: str, row: dict[str, str]) -> Draft:
    authors = row["authors"]
    return Draft(
        place,
        citekey=row["citekey"],
        title=row["title"],
        authors=list(map(given_name_first, authors.split(";"))) if row["zotero_type"] else _authors(authors),
        date=row["date"],
        doi=row["doi"],
        arxiv_id=row["arxiv_id"],
        pmid=row["pmid"],
        pmcid=row["pmcid"],
        whereabouts=[row["url"], row["doi"]],
        extra=row["extra"],
        tags=[
            *split_keywords(row["tags"]),
            *split_keywords(row["keywords"]),
            *f"{row['manual_tags']};{row['automatic_tags']}".split(";"),
        ],
        # A semicolon parts two files only after an ending, as a file's name may hold one too.
        attachments=re.sub(r"(\.\w+)\s*;", "\\1\n", row["files"]).splitlines(),
    )


def _authors(text: str) -> list[str]:
    text = re.sub(r" \(\d+\)|,? et al\.?$|^\[No author.*\]$", "", text)  # Scopus numbers its authors
    if text.count(".") == 1 and "," in text:
        text = text.removesuffix(".")  # PubMed ends the list with one
    if ";" in text:
        return list(map(initials_first, text.split(";")))
    return [initials_first(name) for part in re.split(r",? (?:and|&) ", text) for name in _split_at_commas(part)]


def _split_at_commas(text: str) -> list[str]:
    """A comma parts two people in `Smith J, Ann Lee`, but not in `Smith, John` or `van Dam, J. A.`."""
    names: list[str] = []
    for piece in filter(None, map(str.strip, text.split(","))):
        if names and "," not in names[-1] and (" " not in names[-1] or " " not in piece or piece.isupper()):
            names[-1] += f", {piece}"
        else:
            names.append(piece)
    return names
