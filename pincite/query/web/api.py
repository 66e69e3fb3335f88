"""The JSON API. Each route hands its parameters to `Corpus`."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response

from pincite.errors import PinciteError
from pincite.query.answers.answer import AskMode
from pincite.query.corpus import Corpus, Years
from pincite.query.search import Mode
from pincite.warehouse.evaluations import evaluation_rows

router = APIRouter(prefix="/api")

_PAPERS_AT_ONCE = 50
_KEY_CLAIMS = 8

Year = Annotated[int | None, Query(ge=0, le=9999)]
Name = Annotated[str, Query(description="A paper's id, citekey, DOI or arXiv id.")]


def _current(request: Request) -> Corpus:
    corpus: Corpus = request.app.state.follower.current()
    return corpus


@dataclass
class _Filters:
    paper: str | None = None
    first_year: Year = None
    last_year: Year = None
    tag: Annotated[list[str] | None, Query()] = None

    @property
    def years(self) -> Years:
        if self.first_year and self.last_year and self.first_year > self.last_year:
            raise PinciteError("The first year is after the last. Swap them.")
        return (self.first_year, self.last_year) if self.first_year or self.last_year else None


Current = Annotated[Corpus, Depends(_current)]
Filters = Annotated[_Filters, Depends()]


@router.get("/search")
def search(
    corpus: Current,
    q: str,
    filters: Filters,
    k: Annotated[int, Query(ge=1, le=100)] = 10,
    mode: Mode = "hybrid",
    rerank: bool | None = None,
) -> Any:
    """The hits, as `pincite search --json` prints them."""
    return corpus.search(q, k, mode, paper=filters.paper, year=filters.years, tags=filters.tag or (), rerank=rerank)


@router.get("/ask")
def ask(corpus: Current, q: str, filters: Filters, mode: AskMode = "auto") -> Any:
    """A cited answer or a refusal, as `pincite ask --json` prints it."""
    return corpus.ask(q, mode, paper=filters.paper, year=filters.years, tags=filters.tag or ())


@router.get("/passage")
def passage(corpus: Current, anchor: str) -> Any:
    """What an anchor names, with its boxes, the text `before` and `after` it, and its `quotation`."""
    return corpus.in_context(anchor)


@router.get("/page", response_class=Response, responses={200: {"content": {"image/png": {}}}})
def page(request: Request, corpus: Current, document: str, number: Annotated[int, Query(ge=1, le=10**6)]) -> Response:
    """A page's image. The header X-Page-Points gives its width and height in the units of the boxes."""
    drawn = request.app.state.renderer.run(corpus.page_drawer(document, number))
    return Response(drawn.png, media_type="image/png", headers={"X-Page-Points": f"{drawn.width} {drawn.height}"})


@router.get("/papers")
def papers(corpus: Current, filters: Filters, q: str = "", offset: Annotated[int, Query(ge=0)] = 0) -> Any:
    """The `total` that have these words in their metadata, and 50 of the `papers`."""
    found = corpus.papers(q, year=filters.years, tags=filters.tag or ())
    return {"total": len(found), "papers": found[offset : offset + _PAPERS_AT_ONCE]}


@router.get("/paper")
def paper(corpus: Current, name: Name) -> Any:
    """A paper with its `documents`, `outline`, key `claims`, `references` and the papers it is `cited_by`."""
    return {
        **corpus.paper(name),
        "outline": corpus.outline(name),
        "claims": corpus.claims(k=_KEY_CLAIMS, paper=name, key_only=True),
        "references": corpus.references(name),
        "cited_by": corpus.cited_by(name),
    }


@router.get("/graph")
def graph(corpus: Current, name: Name) -> Any:
    """The most cited of the works that a paper `cites` and is `cited_by`, and how many there are of each."""
    return corpus.neighbourhood(name)


@router.get("/status")
def status(corpus: Current) -> Any:
    """As `pincite status --json` prints it, with the rows of `evaluations`."""
    return {**corpus.status(), "evaluations": evaluation_rows(corpus.evaluations())}
