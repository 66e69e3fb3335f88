"""The tools that read one paper."""

from pincite.query.read import Paper, read_passages
from pincite.query.sql import Row, fetch
from pincite.query.tools.arguments import Arguments, Text
from pincite.query.tools.results import Item, ToolError
from pincite.query.tools.scope import Scope, paper_item
from pincite.text.anchors import Anchor
from pincite.text.fold import fold
from pincite.text.sentences import sentence_ranges

_PIECE = 1200  # characters; a longer span is given in pieces, so that paging reaches all of it


class Outline(Arguments):
    """A paper's metadata and headings."""

    paper: Text


def outline(scope: Scope, asked: Outline, count: int) -> list[Item]:
    paper = scope.readable(asked.paper)
    return [paper_item(paper), *scope.items(scope.corpus.outline(paper["paper_id"])[:count])]


class Read(Arguments):
    """Read a paper from its start, or one printed page, or the sections whose heading has these words."""

    paper: Text
    page: Text | None = None
    section: Text | None = None


def read(scope: Scope, asked: Read, count: int) -> list[Item]:
    paper = scope.readable(asked.paper)
    page = _page_number(scope, paper, asked.page) if asked.page else None
    anchors = []
    for span in _spans(scope, paper):
        lines = [line for line in span["lines"] if line["page"] == page]
        if (page and not lines) or fold(asked.section or "") not in fold(span["section"] or ""):
            continue
        start, end = (lines[0]["char_start"], lines[-1]["char_end"]) if lines else (0, len(span["text"]))
        breaks = [first for first, _ in sentence_ranges(span["text"])] if end - start > _PIECE else []
        while start < end:
            limit = end if span["flagged"] else min(end, start + _PIECE)
            cut = max((place for place in breaks if start < place <= limit < end), default=limit)
            anchors.append(Anchor(span["span_id"], start, cut))
            start = cut
    return scope.items(read_passages(scope.corpus.db, anchors[:count]))


def _spans(scope: Scope, paper: Paper) -> list[Row]:
    return fetch(
        scope.corpus.db, "FROM spans WHERE document_id = ? ORDER BY ordinal", paper["documents"][0]["document_id"]
    )


def _page_number(scope: Scope, paper: Paper, name: str) -> int:
    """The printed number comes before the place in the file."""
    pages = fetch(
        scope.corpus.db, "FROM pages WHERE document_id = ? ORDER BY page", paper["documents"][0]["document_id"]
    )
    named = [page for page in pages if (page["label"] or "").lower() == name.lower()]
    if not (named := named or [page for page in pages if str(page["page"]) == name]):
        advice = (
            f"Give a printed page, or one from 1 to {len(pages)}." if pages else "It has no pages. Read it by section."
        )
        raise ToolError("not_found", advice)
    if named[0]["method"] in ("unread", "picture"):
        raise ToolError("extraction_failed", "No text could be read from that page. A person must look at it.")
    return int(named[0]["page"])
