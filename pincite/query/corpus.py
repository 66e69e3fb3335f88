"""`Corpus`: every read that pincite offers, on one snapshot."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Self, TypedDict, get_args

import duckdb

from pincite.errors import PinciteError
from pincite.query import citations, graph_formats
from pincite.query.claims import Claim, ClaimFilter, best_claims, search_claims
from pincite.query.read import (
    InContext,
    NotInCorpusError,
    Paper,
    Passage,
    find_paper,
    matching_papers,
    read_in_context,
    read_passages,
    to_anchor,
    with_markers,
)
from pincite.query.search import Mode, Ranks, Searcher
from pincite.query.sql import Row, fetch, run_select
from pincite.query.verify import Verdict, verify_quote
from pincite.schemas.calls import CallRow
from pincite.schemas.columns import arrow_table
from pincite.schemas.downloads import Changes
from pincite.schemas.evaluations import Evaluation, EvaluationRow
from pincite.schemas.records import ClaimKind
from pincite.schemas.settings import Settings
from pincite.schemas.tables import DocumentRow, PaperRow
from pincite.text.anchors import Anchor
from pincite.text.clean import storable
from pincite.warehouse import snapshots
from pincite.warehouse.bundles import bundle_settings, unpacked
from pincite.warehouse.evaluations import evaluation_rows, load_evaluations
from pincite.warehouse.folder import CorpusFolder
from pincite.warehouse.ledgers import load_ledger
from pincite.warehouse.traces import load_calls

if TYPE_CHECKING:
    from pincite.query.answers.answer import Answer, AskMode
    from pincite.query.pages import DrawnPage
    from pincite.query.tools.results import Result

MAX_QUERY_CHARACTERS = 10_000

Years = int | tuple[int | None, int | None] | None


class Hit(Passage):
    score: float
    ranks: Ranks


class Status(TypedDict):
    snapshot: str
    database: str
    created: str
    encoder: str
    counts: dict[str, int]
    skipped: dict[str, int]
    problems: list[DocumentRow]
    changes: dict[str, list[str]]


class Corpus:
    """Stays on the snapshot that was current when it was opened, whatever builds do meanwhile."""

    def __init__(
        self, folder: CorpusFolder, settings: Settings | None = None, snapshot: snapshots.Snapshot | None = None
    ) -> None:
        if folder.is_bundle:
            folder = CorpusFolder(unpacked(folder.root))
        self.settings = settings or (bundle_settings(folder.root) if folder.is_bundle else folder.settings())
        self.folder = folder
        self.snapshot, self.db = (snapshot, snapshot.connect()) if snapshot else _open_current(folder)
        self._manifest = self.snapshot.manifest()
        self.searcher = Searcher(self.snapshot, self._manifest, self.db, self.settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    def search(
        self,
        query: str,
        k: int = 10,
        mode: Mode = "hybrid",
        *,
        paper: str | None = None,
        year: Years = None,
        tags: Sequence[str] = (),
        rerank: bool | None = None,
        for_model: bool = False,
    ) -> list[Hit]:
        """The best passages.

        `year` is one year or an inclusive range, and a paper must have all the `tags`.
        Hybrid search ends with the reranker unless `rerank` or the settings say otherwise.
        `for_model` puts a marker in place of text that seems addressed to a language model.
        """
        if mode not in get_args(Mode):
            raise PinciteError(f"The mode must be one of: {', '.join(get_args(Mode))}.")
        if rerank is None:
            rerank = mode == "hybrid" and self.settings.search.rerank
        ranked = self.searcher.rank(
            checked_query(query, k), k, mode, self.papers_within(paper, year, tags), rerank=rerank
        )
        passages = self._read([hit.anchor for hit in ranked], for_model)
        return [Hit(**passage, score=hit.score, ranks=hit.ranks) for passage, hit in zip(passages, ranked, strict=True)]

    def passage(self, anchor: str, *, for_model: bool = False) -> Passage:
        """The text that an anchor names. A stale anchor is an error, never other text."""
        return self.passages([anchor], for_model=for_model)[0]

    def passages(self, anchors: Sequence[str], *, for_model: bool = False) -> list[Passage]:
        return self._read(list(map(to_anchor, anchors)), for_model)

    def in_context(self, anchor: str) -> InContext:
        return read_in_context(self.db, to_anchor(anchor))

    def paper(self, name: str) -> Paper:
        """A paper and its documents, by id, citekey, DOI, arXiv id or path."""
        return find_paper(self.db, storable(name))

    def papers(self, words: str = "", *, year: Years = None, tags: Sequence[str] = ()) -> list[PaperRow]:
        """All of them, or those with these words in their metadata."""
        return matching_papers(self.db, words, self.papers_within(None, year, tags))

    def outline(self, name: str) -> list[Passage]:
        """The headings of a paper's main document."""
        return self.passages([span["span_id"] for span in self.text(name) if span["kind"] == "heading"])

    def text(self, name: str) -> list[Row]:
        """The spans of a paper's main document, in reading order."""
        document_id = self.paper(name)["documents"][0]["document_id"]
        query = "SELECT * EXCLUDE lines FROM spans WHERE document_id = ? ORDER BY ordinal"
        return fetch(self.db, query, document_id)

    def verify(self, quote: str, *, paper: str | None = None) -> Verdict:
        """Where a quote stands, or else the nearest text and how it differs."""
        return verify_quote(self.db, checked_query(quote), self.papers_within(paper, None, ()))

    def claims(
        self,
        query: str | None = None,
        k: int = 10,
        *,
        paper: str | None = None,
        year: Years = None,
        tags: Sequence[str] = (),
        kind: ClaimKind | None = None,
        key_only: bool = False,
    ) -> list[Claim]:
        """The claims that best match a query. Without one, those with the highest scores."""
        if kind not in (None, *get_args(ClaimKind)):
            raise PinciteError(f"The kind must be one of: {', '.join(get_args(ClaimKind))}.")
        wanted = ClaimFilter(papers=self.papers_within(paper, year, tags), kind=kind, key_only=key_only)
        if query is None:
            return best_claims(self.db, wanted, k)
        return search_claims(
            self.db, self.searcher, checked_query(query, k), wanted, k, rerank=self.settings.search.rerank
        )

    def cited_by(self, name: str) -> list[citations.Citer]:
        """The papers that cite this one, each with the sentences in which it does."""
        return citations.cited_by(self.db, self.paper(name)["paper_id"])

    def references(self, name: str) -> list[citations.Entry]:
        return citations.references(self.db, self.paper(name)["paper_id"])

    def related(self, name: str, k: int = 10) -> list[citations.Related]:
        """The papers that share most references with this one."""
        return citations.related(self.db, self.paper(name)["paper_id"], k)

    def neighbourhood(self, name: str) -> citations.Neighbourhood:
        """The citation graph round one paper, cut down to what a reader can take in."""
        return citations.neighbourhood(self.db, self.paper(name)["paper_id"])

    def missing_works(self, k: int = 20) -> list[Row]:
        """The works that the corpus cites most and does not hold."""
        return citations.missing_works(self.db, k)

    def graphml(self, *, outside: bool = False) -> str:
        """The citation graph. `outside` adds the cited works that are not in the corpus."""
        return graph_formats.graphml(self.db, outside=outside)

    def bibtex(self, *, outside: bool = False) -> str:
        return graph_formats.bibtex(self.db, outside=outside)

    def tool(self, name: str, /, **arguments: object) -> "Result":
        """One of the tools that MCP clients and the agent are given. Here they also see private papers."""
        from pincite.query.tools.registry import run_tool
        from pincite.query.tools.scope import Scope

        return run_tool(Scope(self), name, arguments)

    def ask(
        self,
        question: str,
        mode: "AskMode" = "auto",
        *,
        paper: str | None = None,
        year: Years = None,
        tags: Sequence[str] = (),
    ) -> "Answer":
        """A cited answer, or a refusal that says what was searched."""
        from pincite.query.answers.asking import ask

        return ask(self, checked_query(question), mode, paper=paper, year=year, tags=tags)

    def page_image(self, anchor: str) -> bytes | None:
        """A PNG of the pages that an anchor stands on, its lines highlighted. None without pages."""
        from pincite.query.pages import highlighted_pages

        passage = self.passage(anchor)
        blob = self.folder.blob(passage["document_id"])
        return highlighted_pages(blob, self.folder.passwords(), passage["lines"]) if passage["lines"] else None

    def page_drawer(self, document_id: str, number: int) -> "Callable[[], DrawnPage]":
        """What draws a page, in this process or another. A held document has no pages."""
        from pincite.query.pages import plain_page

        query = "FROM pages JOIN documents USING (document_id) WHERE document_id = ? AND page = ? AND role IS NOT NULL"
        if not fetch(self.db, query, document_id, number):
            raise NotInCorpusError("The corpus has no such page. Search for the passage again.")
        return partial(plain_page, self.folder.blob(document_id), self.folder.passwords(), number)

    def sql(self, query: str) -> list[Row]:
        """Run one SELECT."""
        outside = {
            "evaluations": lambda: arrow_table(EvaluationRow, evaluation_rows(self.evaluations())),
            "calls": lambda: arrow_table(CallRow, load_calls(self.folder)),
        }
        return run_select(self.db, storable(query), outside)

    def evaluations(self) -> list[Evaluation]:
        return load_evaluations(self.folder, self.snapshot)

    def status(self) -> Status:
        """What got in, what did not, and why."""
        return Status(
            snapshot=self._manifest.snapshot,
            database=str(self.snapshot.database),
            created=self._manifest.created,
            encoder=self._manifest.encoder.model,
            counts=self._manifest.counts,
            skipped=self._manifest.skipped,
            problems=fetch(self.db, "SELECT * FROM documents WHERE status <> 'indexed' ORDER BY status, origin"),
            changes=load_ledger(self.folder.changes_file, Changes).model_dump(exclude={"format"}),
        )

    def _read(self, anchors: list[Anchor], for_model: bool) -> list[Passage]:
        passages = read_passages(self.db, anchors)
        return [with_markers(self.db, passage) for passage in passages] if for_model else passages

    def papers_within(self, paper: str | None, year: Years, tags: Sequence[str]) -> list[str] | None:
        """The ids of the papers that pass the filters. None if there are no filters."""
        if paper is None and year is None and not tags:
            return None
        first, last = year if isinstance(year, tuple) else (year, year)
        rows = fetch(
            self.db,
            """SELECT paper_id FROM papers
               WHERE ($1::TEXT IS NULL OR paper_id = $1)
                 AND ($2::INT IS NULL OR year >= $2) AND ($3::INT IS NULL OR year <= $3)
                 AND list_has_all([lower(tag) FOR tag IN tags], [lower(tag) FOR tag IN $4::TEXT[]])""",
            None if paper is None else self.paper(paper)["paper_id"],
            first,
            last,
            [tags] if isinstance(tags, str) else list(tags),
        )
        return [row["paper_id"] for row in rows]


def checked_query(text: str, k: int = 1) -> str:
    if k < 1:
        raise PinciteError("Ask for at least one hit.")
    if not text.strip() or len(text) > MAX_QUERY_CHARACTERS:
        raise PinciteError(f"Give a query of 1 to {MAX_QUERY_CHARACTERS:,} characters.")
    return storable(text)


def _open_current(folder: CorpusFolder) -> tuple[snapshots.Snapshot, duckdb.DuckDBPyConnection]:
    while snapshot := snapshots.current(folder):
        try:
            db = snapshot.connect()
        except duckdb.Error as error:
            if snapshot == snapshots.current(folder):
                raise PinciteError(f"Cannot open {snapshot.database}: {error}\n`pincite build` repairs it.") from None
            continue
        # If a build published meanwhile, it may be deleting the snapshot that was just opened.
        if snapshot == snapshots.current(folder):
            return snapshot, db
        db.close()
    raise PinciteError(f"The corpus at {folder.root} has not been built yet. Run `pincite build`.")
