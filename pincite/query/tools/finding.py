"""The tools that find things. Each gives its first `count` items, and the registry pages them."""

import re
from typing import Literal

import duckdb
from pydantic import Field

from pincite.query import citations
from pincite.query.claims import ClaimFilter, best_claims, search_claims
from pincite.query.read import matching_papers, read_passages
from pincite.query.sql import fetch
from pincite.query.tools.arguments import Arguments, Text
from pincite.query.tools.results import Item, ToolError
from pincite.query.tools.scope import Scope, paper_item
from pincite.query.verify import verify_quote
from pincite.text.anchors import Anchor

_AROUND = 120  # characters on each side of a match
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"  # Unicode keeps these for a program's own use
_IN_SCOPE = "($1::TEXT[] IS NULL OR paper_id IN (SELECT unnest($1::TEXT[])))"


class Search(Arguments):
    """Find passages by meaning and keywords."""

    query: Text
    paper: Text | None = None


def search(scope: Scope, asked: Search, count: int) -> list[Item]:
    corpus, papers = scope.corpus, scope.narrowed(asked.paper).ids
    hits = corpus.searcher.rank(asked.query, count, "hybrid", papers, rerank=corpus.settings.search.rerank)
    return scope.items(read_passages(corpus.db, [hit.anchor for hit in hits]))


class Grep(Arguments):
    """Find exact words or an RE2 pattern, in any letter case, with the text around each match."""

    pattern: str = Field(min_length=1, max_length=500)
    paper: Text | None = None


def grep(scope: Scope, asked: Grep, count: int) -> list[Item]:
    """DuckDB matches with RE2, whose time is linear in the text."""
    try:
        spans = fetch(
            scope.corpus.db,
            f"""SELECT span_id, length(text) AS length, regexp_replace(text, $2, '{_OPEN}\\0{_CLOSE}', 'gi') AS marked
                FROM spans JOIN documents USING (document_id)
                WHERE {_IN_SCOPE} AND role <> 'version' AND NOT flagged AND regexp_matches(text, $2, 'i')
                ORDER BY spans.rowid LIMIT $3""",
            scope.narrowed(asked.paper).ids,
            asked.pattern,
            count,
        )
    except duckdb.InvalidInputException:
        raise ToolError("invalid", "That is not an RE2 pattern. Put a backslash before ( ) [ ] * + or ?.") from None
    anchors = []
    for span in spans:
        shown = -1
        for number, match in enumerate(re.finditer(f"{_OPEN}(.*?){_CLOSE}", span["marked"], re.DOTALL)):
            start = match.start() - 2 * number
            if match[1] and start + len(match[1]) > shown:  # else it stands in the text round an earlier match
                shown = min(span["length"], start + min(len(match[1]), 4 * _AROUND) + _AROUND)
                anchors.append(Anchor(span["span_id"], max(0, start - _AROUND), shown))
    return scope.items(read_passages(scope.corpus.db, anchors[:count]))


class ListPapers(Arguments):
    """List papers, or those with these words in the title, authors, year or identifiers."""

    words: Text | None = None


def list_papers(scope: Scope, asked: ListPapers, count: int) -> list[Item]:
    return list(map(paper_item, matching_papers(scope.corpus.db, asked.words or "", scope.ids)[:count]))


class Claims(Arguments):
    """Find what papers claim, or list one paper's key claims."""

    query: Text | None = None
    paper: Text | None = None


def claims(scope: Scope, asked: Claims, count: int) -> list[Item]:
    corpus, wanted = scope.corpus, ClaimFilter(papers=scope.narrowed(asked.paper).ids, kind=None, key_only=False)
    found = (
        search_claims(corpus.db, corpus.searcher, asked.query, wanted, count, rerank=corpus.settings.search.rerank)
        if asked.query
        else best_claims(corpus.db, wanted, count)
    )
    return scope.items(found, [claim["claim_kind"] for claim in found])


class Citations(Arguments):
    """Who cites a paper and in what words, or what it cites."""

    paper: Text
    direction: Literal["cited_by", "cites"] = "cited_by"


def cite(scope: Scope, asked: Citations, count: int) -> list[Item]:
    db, paper_id = scope.corpus.db, scope.paper(asked.paper)["paper_id"]
    if asked.direction == "cited_by":
        citers = [citer for citer in citations.cited_by(db, paper_id) if scope.allows(citer["paper_id"])]
        return [item for citer in citers[:count] for item in scope.items(citer["sentences"]) or [paper_item(citer)]]
    entries = citations.references(db, paper_id)[:count]
    notes = [
        f"in the corpus as {entry['cited_citekey']}" + ", retracted" * bool(entry["cited_retracted"])
        if entry["cited_paper_id"] and scope.allows(entry["cited_paper_id"])
        else None
        for entry in entries
    ]
    return scope.items(scope.corpus.passages([entry["reference_id"] for entry in entries]), notes)


class Verify(Arguments):
    """Check that a quote stands in a paper, word for word."""

    quote: Text
    paper: Text | None = None


def verify(scope: Scope, asked: Verify, count: int) -> list[Item]:
    verdict = verify_quote(scope.corpus.db, asked.quote, scope.narrowed(asked.paper).ids)
    if nearest := verdict["nearest"]:
        raise ToolError("not_found", "No paper has those words. This is the nearest text.", scope.items([nearest]))
    return scope.items(verdict["matches"][:count])
