"""The papers that a question names. One that is not in the corpus is never answered for by another."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pincite.query.answers.answer import Proposal, refusal
from pincite.query.sql import fetch
from pincite.query.tools.results import Result, ToolError
from pincite.query.tools.scope import Scope
from pincite.query.verify import verify_quote
from pincite.sources.pasted import parse_identifier
from pincite.text.fold import squeezed
from pincite.text.names import surname

_NAME = r"[A-ZÀ-Þ][\w'’-]+"
_NAMING = re.compile(
    rf"""(?P<identifier>(?i:https?://\S+|(?:doi:\s?)?\b10\.\d{{4,9}}/\S+|\barxiv:\s?\S+|\bPMID:?\s?\d+|\bPMC\d+)
                        |(?<![\d.])\d\d(?:0[1-9]|1[0-2])\.\d{{4,5}}(?:v\d+)?(?![\d.]\d))
      | (?P<author>{_NAME})(?:\s(?:et\sal\b\.?|and\scolleagues)|(?:\s(?:and|&)\s{_NAME})?(?=\s\((?:19|20)\d\d\)))
        (?:,?\s\(?(?P<year>(?:19|20)\d\d)[a-z]?\)?)?
      | (?<!\w)["“‘'](?P<title>[^\s"“”]+(?:\s[^\s"“”]+){{3,}}?)["”’'](?!\w)""",
    re.VERBOSE,
)


class Naming(NamedTuple):
    kind: Literal["identifier", "author", "title"]
    name: str
    year: int | None
    written: str


class NamedPaperError(Exception):
    def __init__(self, name: str, result: Result) -> None:
        if result["outcome"] == "ambiguous":
            citekeys = ", ".join(item["paper"] for item in result["items"])
            self.answer = refusal("ambiguous", f"{name} names several papers. Choose one of: {citekeys}.")
        elif result["outcome"] == "out_of_scope":
            self.answer = refusal(
                "out_of_scope", f"{name} is outside the filters, or private and kept from this model."
            )
        else:
            self.answer = refusal("not_in_corpus", f"The corpus does not hold the text of {name}.")
            if identifier := parse_identifier(name):
                self.answer["proposals"] = [
                    Proposal(title=name, year=None, identifier=str(identifier), why="you named it")
                ]


def namings(text: str) -> Iterator[Naming]:
    for match in _NAMING.finditer(text):
        kind: Literal["identifier", "author", "title"] = (
            "identifier" if match["identifier"] else "author" if match["author"] else "title"
        )
        yield Naming(kind, match[kind].rstrip("?!.,;:"), int(match["year"]) if match["year"] else None, match[0])


def narrow_to_named(scope: Scope, question: str, paper: str | None) -> tuple[Scope, str]:
    """The scope cut down to the papers that are named, and the question without their names."""
    papers: list[str] = []
    name = paper or ""
    try:
        scope = scope.narrowed(paper)
        for naming in namings(question):
            name = naming.written.rstrip("?.,")
            if found := _papers_named(scope, naming):
                papers += found
                question = question.replace(name, "the paper")
    except ToolError as error:
        raise NamedPaperError(name, error.result) from None
    return scope.within(papers or None), question


def _papers_named(scope: Scope, naming: Naming) -> list[str]:
    db = scope.corpus.db
    if naming.kind == "identifier":
        return [scope.readable(naming.name)["paper_id"]]
    if naming.kind == "title":
        rows = fetch(db, "SELECT paper_id, title FROM papers WHERE title IS NOT NULL")
        found = [row["paper_id"] for row in rows if squeezed(row["title"]) == squeezed(naming.name)]
    else:
        rows = fetch(db, "SELECT paper_id, authors[1] AS author, year FROM papers WHERE authors IS NOT NULL")
        in_year = [row for row in rows if not (naming.year and row["year"]) or abs(row["year"] - naming.year) <= 1]
        found = [row["paper_id"] for row in in_year if surname(row["author"]) == surname(naming.name)]
    if found := list(filter(scope.allows, found)):
        return [scope.readable(found[0])["paper_id"]] if len(found) == 1 else found
    # A quoted phrase may be the papers' own words, and an author may be one whom they discuss.
    words = naming.name if naming.kind == "title" else naming.written.partition(" (")[0].rstrip(",0123456789 ")
    if not any(match["kind"] != "reference" for match in verify_quote(db, words, scope.ids)["matches"]):
        raise ToolError("not_in_corpus", "")
    return []
