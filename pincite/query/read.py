"""Looking up papers, and the text that anchors name."""

import re
from pathlib import Path
from typing import TypedDict
from weakref import WeakKeyDictionary

import duckdb

from pincite.errors import PinciteError
from pincite.query.boxes import boxes_of
from pincite.query.sql import Row, fetch
from pincite.schemas.records import Line, SpanKind
from pincite.schemas.tables import MARKER, DocumentRow, PaperRow
from pincite.sources.pasted import parse_identifier
from pincite.text.anchors import Anchor, parse_anchor
from pincite.text.identifiers import find_arxiv_id, find_dois

_DOCUMENTS: WeakKeyDictionary[duckdb.DuckDBPyConnection, dict[str, Row]] = WeakKeyDictionary()


class Passage(TypedDict):
    paper_id: str
    citekey: str
    title: str | None
    retracted: bool | None
    document_id: str
    page: int | None
    page_label: str | None
    section: str | None
    kind: SpanKind
    flagged: bool
    anchor: str
    text: str
    lines: list[Line]


class InContext(Passage):
    before: str  # the rest of its span
    after: str
    quotation: str  # to paste into a draft


class Paper(PaperRow):
    documents: list[DocumentRow]


class NotInCorpusError(PinciteError):
    """No paper or text has that name."""


class AmbiguousError(PinciteError):
    def __init__(self, name: str, candidates: list[PaperRow]) -> None:
        citekeys = ", ".join(paper["citekey"] for paper in candidates)
        super().__init__(f"{name!r} names several papers. Choose one of: {citekeys}")
        self.candidates = candidates


def find_paper(db: duckdb.DuckDBPyConnection, name: str) -> Paper:
    """By id, citekey, any identifier or the path of one of its files; failing those, by title or file name."""
    name, identifier = name.strip(), parse_identifier(name)
    matches = fetch(
        db,
        """SELECT * FROM papers
           WHERE paper_id = lower($1) OR lower(citekey) = lower($1) OR doi = $2 OR arxiv_id = $3
              OR pmid = $6 OR paper_id IN (SELECT paper_id FROM documents
                              WHERE origin IN ($4, $5) OR identifier = $5 OR list_contains(copies, $4))""",
        name,
        next(iter(find_dois(name)), None),
        find_arxiv_id(name),
        str(Path(name.replace("\0", "")).resolve()),
        identifier and str(identifier),
        identifier.value if identifier and identifier.scheme == "pmid" else None,
    )
    matches = [match for match in matches if match["citekey"] == name] or matches
    matches = matches or fetch(
        db,
        """SELECT * FROM papers WHERE lower(rtrim(title, '.')) = lower(rtrim($1, '.'))
           OR paper_id IN (SELECT paper_id FROM documents WHERE lower(parse_filename(origin)) = lower($1))""",
        name,
    )
    if not matches:
        raise NotInCorpusError(
            f"No paper is named {name!r}. List them with: pincite sql 'SELECT citekey, title FROM papers'"
        )
    if len(matches) > 1:
        raise AmbiguousError(name, matches)
    paper: Paper = matches[0]
    paper["documents"] = fetch(
        db, "SELECT * FROM documents WHERE paper_id = ? ORDER BY role, origin", paper["paper_id"]
    )
    return paper


def matching_papers(db: duckdb.DuckDBPyConnection, words: str, within: list[str] | None) -> list[PaperRow]:
    """Those that have every word in their citekey, title, authors, year or identifiers."""
    return fetch(
        db,
        """SELECT * EXCLUDE facts FROM (
               SELECT *, strip_accents(lower(concat_ws(' ', citekey, title, authors, year, doi, arxiv_id))) AS facts
               FROM papers WHERE $1::TEXT[] IS NULL OR paper_id IN (SELECT unnest($1::TEXT[]))
           ) WHERE len([word FOR word IN $2::TEXT[] IF NOT contains(facts, strip_accents(lower(word)))]) = 0
           ORDER BY citekey""",
        within,
        re.findall(r"\w+", re.sub(r"\bet al\b", "", words)),
    )


def to_anchor(text: str) -> Anchor:
    if not (anchor := parse_anchor(text)):
        raise PinciteError(f"{text!r} is not an anchor. Copy one from the results of `pincite search`.")
    return anchor


def with_markers(db: duckdb.DuckDBPyConnection, passage: Passage) -> Passage:
    """The passage as a language model may be given it."""
    (safe,) = fetch(
        db,
        "SELECT section, (SELECT flagged FROM papers WHERE paper_id = ?) AS title_flagged "
        "FROM spans_for_models WHERE span_id = ?",
        passage["paper_id"],
        passage["anchor"].partition(":")[0],
    )
    return {
        **passage,
        "text": MARKER if passage["flagged"] else passage["text"],
        "title": MARKER if safe["title_flagged"] else passage["title"],
        "section": safe["section"],
    }


def read_passages(db: duckdb.DuckDBPyConnection, anchors: list[Anchor]) -> list[Passage]:
    if not anchors:
        return []
    # With a join, DuckDB would scan the spans instead of using their index.
    names = {anchor.span_id for anchor in anchors}
    rows = fetch(db, f"FROM spans WHERE span_id IN ({', '.join('?' * len(names))})", *names)
    documents = _documents(db)
    spans = {row["span_id"]: row | documents[row["document_id"]] for row in rows}
    passages = []
    for anchor in anchors:
        if not (span := spans.get(anchor.span_id)):
            raise NotInCorpusError(
                f"The anchor {anchor} is stale: its text has changed or left the corpus. Search for it again."
            )
        end = len(span["text"]) if anchor.end is None else anchor.end
        if not anchor.start < end <= len(span["text"]):
            raise PinciteError(
                f"The anchor {anchor} lies outside its span of {len(span['text'])} characters. Copy it again."
            )
        lines = list(boxes_of(span["lines"], anchor.start, end))
        page = lines[0]["page"] if lines else None
        passages.append(
            Passage(
                paper_id=span["paper_id"],
                citekey=span["citekey"],
                title=span["title"],
                retracted=span["retracted"],
                document_id=span["document_id"],
                page=page,
                page_label=span["labels"][page - 1] if page else None,
                section=span["section"],
                kind=span["kind"],
                flagged=span["flagged"],
                anchor=str(anchor._replace(end=end)),
                text=span["text"][anchor.start : end],
                lines=lines,
            )
        )
    return passages


def read_in_context(db: duckdb.DuckDBPyConnection, anchor: Anchor) -> InContext:
    passage, whole = read_passages(db, [anchor, Anchor(anchor.span_id, 0, None)])
    labels = _documents(db)[passage["document_id"]]["labels"]
    pages = [labels[page - 1] or str(page) for page in sorted({line["page"] for line in passage["lines"]})]
    place = "" if not pages else f", p. {pages[0]}" if len(pages) == 1 else f", pp. {pages[0]}–{pages[-1]}"
    return InContext(
        **passage,
        before=whole["text"][: anchor.start],
        after=whole["text"][anchor.start + len(passage["text"]) :],
        quotation=f"“{passage['text']}” [@{passage['citekey']}{place}]",
    )


def _documents(db: duckdb.DuckDBPyConnection) -> dict[str, Row]:
    if db not in _DOCUMENTS:
        rows = fetch(
            db,
            """SELECT document_id, paper_id, citekey, title, retracted, labels
               FROM documents JOIN papers USING (paper_id)
               LEFT JOIN (SELECT document_id, list(label ORDER BY page) AS labels FROM pages GROUP BY 1)
               USING (document_id)""",
        )
        _DOCUMENTS[db] = {row["document_id"]: row for row in rows}
    return _DOCUMENTS[db]
