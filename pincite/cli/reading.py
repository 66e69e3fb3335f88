"""The commands that read a corpus."""

import tempfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import pincite
from pincite.cli.batch import print_for_each
from pincite.cli.options import CorpusOption, CountOption, JsonOption, PaperOption, TagFilter, YearOption, parse_years
from pincite.cli.output import note, print_json, print_passage, print_rows, print_status, say, span_label, title_of
from pincite.errors import PinciteError
from pincite.text.anchors import parse_anchor

if TYPE_CHECKING:
    from pincite.query.corpus import Corpus


def search(
    query: Annotated[str | None, typer.Argument(help="Words or a question.")] = None,
    k: CountOption = 10,
    mode: Annotated[
        Literal["keyword", "dense", "hybrid"], typer.Option(help="How to rank.", case_sensitive=False)
    ] = "hybrid",
    paper: PaperOption = None,
    year: YearOption = None,
    tag: TagFilter = None,
    queries: Annotated[
        Path | None, typer.Option(help="JSON Lines of {_id, text, paper?}. Prints a line of {_id, hits} for each.")
    ] = None,
    rerank: Annotated[
        bool | None, typer.Option("--rerank/--no-rerank", help="Hybrid search reranks unless told not to.")
    ] = None,
    for_model: Annotated[bool, typer.Option("--for-model", help="Put a marker in place of flagged text.")] = False,
    as_json: JsonOption = False,
    corpus: CorpusOption = None,
) -> None:
    """Find passages."""
    if (query is None) == (queries is None):
        raise PinciteError("Give either a query or --queries FILE.")
    years = parse_years(year)
    with pincite.open(corpus) as opened:
        counts = opened.status()["counts"]
        if mode != "keyword" and counts["vectors"] < counts["chunks"]:
            note(f"{counts['vectors']:,} of {counts['chunks']:,} passages are embedded; the rest match by keyword.")
        find = partial(opened.search, k=k, mode=mode, year=years, tags=tag or [], rerank=rerank, for_model=for_model)
        if queries:
            print_for_each(queries, lambda record: {"hits": find(record.text, paper=record.paper or paper)})
            return
        hits = find(query or "", paper=paper)
    if as_json:
        print_json(hits)
        return
    for rank, hit in enumerate(hits, 1):
        print_passage(hit, f"{rank}. ")
        say("")
    if not hits:
        note("Nothing matched. Try other words, or fewer filters.")


def show(
    name: Annotated[
        str, typer.Argument(metavar="ANCHOR|PAPER", help="An anchor, or a paper's id, citekey, DOI or arXiv id.")
    ],
    image: Annotated[
        Path | None, typer.Option(help="Where to save an anchor's page image. Default: a temporary file.")
    ] = None,
    as_json: JsonOption = False,
    corpus: CorpusOption = None,
) -> None:
    """Print the text that an anchor names and save its page image, or print a whole paper."""
    with pincite.open(corpus) as opened:
        if parse_anchor(name):
            _show_passage(opened, name, image, as_json)
        else:
            _show_paper(opened, name, as_json)


def sql(
    query: Annotated[str, typer.Argument(help="One SELECT.")], as_json: JsonOption = False, corpus: CorpusOption = None
) -> None:
    """Query the corpus's tables with DuckDB SQL."""
    with pincite.open(corpus) as opened:
        (print_json if as_json else print_rows)(opened.sql(query))


def status(as_json: JsonOption = False, corpus: CorpusOption = None) -> None:
    """Say what got in, what did not, and why."""
    with pincite.open(corpus) as opened:
        report = opened.status()
    if as_json:
        print_json(report)
        return
    print_status(report)
    say(f"Snapshot {report['snapshot']} of {report['created']}, encoder {report['encoder']}")
    say(f"Database: {report['database']}")


def _show_passage(corpus: "Corpus", anchor: str, image: Path | None, as_json: bool) -> None:
    passage = corpus.passage(anchor)
    if png := corpus.page_image(anchor):
        image = image or Path(tempfile.mkdtemp(prefix="pincite-")) / f"page-{passage['page']}.png"
        image.write_bytes(png)
    if as_json:
        print_json({**passage, "image": image if png else None})
        return
    print_passage(passage)
    say(f"Page image: {image}" if png else "This format has no pages to draw.")


def _show_paper(corpus: "Corpus", name: str, as_json: bool) -> None:
    paper, spans = corpus.paper(name), corpus.text(name)
    if as_json:
        print_json({**paper, "spans": spans})
        return
    say(title_of(paper), "bold")
    facts = [paper["citekey"], ", ".join(paper["authors"] or []), paper["year"], paper["doi"], paper["arxiv_id"]]
    say(" · ".join(str(fact) for fact in facts if fact), "cyan")
    for document in paper["documents"]:
        say(f"{document['role']}: {document['origin']} ({document['reason'] or document['status']})", "dim")
    for span in spans:
        if span["kind"] != "title":
            say("")
            if label := span_label(span):
                say(label, "yellow")
            say(span["text"], "bold" if span["kind"] == "heading" else "")
