"""The commands for answers and tools."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import pincite
from pincite.cli.batch import print_for_each
from pincite.cli.options import CorpusOption, JsonOption, PaperOption, TagFilter, YearOption, parse_years
from pincite.cli.output import note, print_json, print_passage, say
from pincite.errors import PinciteError
from pincite.schemas.settings import Source
from pincite.sources.edit import add_sources
from pincite.warehouse.folder import CorpusFolder

if TYPE_CHECKING:
    from pincite.query.answers.answer import Answer


def ask(
    question: Annotated[str | None, typer.Argument(help="A question, or a claim to check.")] = None,
    mode: Annotated[
        Literal["auto", "quotes", "one-pass", "agent"],
        typer.Option(help="`auto` quotes, unless [ask.chat] names a model.", case_sensitive=False),
    ] = "auto",
    paper: PaperOption = None,
    year: YearOption = None,
    tag: TagFilter = None,
    queries: Annotated[
        Path | None, typer.Option(help="JSON Lines of {_id, text, paper?}. Prints a line with its _id for each.")
    ] = None,
    as_json: JsonOption = False,
    corpus: CorpusOption = None,
) -> None:
    """Give a cited answer, or say that the papers do not have one."""
    if (question is None) == (queries is None):
        raise PinciteError("Give either a question or --queries FILE.")
    with pincite.open(corpus) as opened:
        put = partial(opened.ask, mode=mode, year=parse_years(year), tags=tag or [])
        if queries:
            print_for_each(queries, lambda record: put(record.text, paper=record.paper or paper))
            return
        answer = put(question or "", paper=paper)
    if as_json:
        print_json(answer)
    else:
        _print_answer(answer)
        _offer(answer, CorpusFolder.locate(corpus))


def tool(
    name: Annotated[str, typer.Argument(help="search, grep, outline, read, list_papers, claims, citations or verify.")],
    arguments: Annotated[list[str] | None, typer.Argument(help="Each as NAME=VALUE.")] = None,
    as_json: JsonOption = False,
    corpus: CorpusOption = None,
) -> None:
    """Run one of the tools that MCP clients and the agent are given."""
    from pincite.query.tools.results import render

    with pincite.open(corpus) as opened:
        result = opened.tool(name, **dict(pair.partition("=")[::2] for pair in arguments or []))
    if result["outcome"] == "invalid":
        raise PinciteError(str(result["advice"]))
    if as_json:
        print_json(result)
    else:
        say(render(result))


def mcp(corpus: CorpusOption = None) -> None:
    """Serve the tools to an MCP client, over stdio."""
    from pincite.query.following import Follower
    from pincite.query.mcp_server import serve_mcp

    serve_mcp(Follower(CorpusFolder.locate(corpus)))


def _print_answer(answer: "Answer") -> None:
    if answer["mode"] != "quotes" or answer["outcome"] != "answered":
        say(answer["answer"], "" if answer["outcome"] == "answered" else "yellow")
    for statement in answer["statements"]:
        if statement["problem"] or answer["outcome"] == "unsupported":
            say(f"Not backed ({statement['problem'] or 'it cites nothing'}): {statement['text']}", "dim")
    for flag in answer["flags"]:
        say(f"The model named {flag}, which nothing that it read did. It may not exist.", "red")
    for number, citation in enumerate(answer["citations"], 1):
        say("")
        print_passage(citation, f"[{number}] ")


def _offer(answer: "Answer", folder: CorpusFolder) -> None:
    """Only a person at a terminal can have a paper fetched."""
    can_approve = sys.stdin.isatty() and sys.stdout.isatty() and not folder.is_bundle
    for proposal in answer["proposals"]:
        facts = ", ".join(str(fact) for fact in (proposal["year"], proposal["identifier"], proposal["why"]) if fact)
        say(f"\nThis might help: {proposal['title']} ({facts})")
        if can_approve and proposal["identifier"] and typer.confirm("Add it to the sources?"):
            add_sources(folder, [Source(id=proposal["identifier"])])
            note("Added. `pincite build` fetches it.")
