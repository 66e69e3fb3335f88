"""The commands for claims and quotes."""

from typing import Annotated

import typer

import pincite
from pincite.cli.options import CorpusOption, CountOption, JsonOption, PaperOption, TagFilter, YearOption, parse_years
from pincite.cli.output import note, print_json, print_passage, say
from pincite.schemas.records import ClaimKind


def claims(
    query: Annotated[str | None, typer.Argument(help="Words or a question. Without any, the best scores.")] = None,
    k: CountOption = 10,
    paper: PaperOption = None,
    year: YearOption = None,
    tag: TagFilter = None,
    kind: Annotated[ClaimKind | None, typer.Option(help="Only this kind.", case_sensitive=False)] = None,
    key: Annotated[bool, typer.Option("--key", help="Only key claims.")] = False,
    as_json: JsonOption = False,
    corpus: CorpusOption = None,
) -> None:
    """Search or list what the papers claim."""
    with pincite.open(corpus) as opened:
        found = opened.claims(query, k, paper=paper, year=parse_years(year), tags=tag or [], kind=kind, key_only=key)
    if as_json:
        print_json(found)
        return
    for rank, claim in enumerate(found, 1):
        print_passage(claim, f"{rank}. ", f"{claim['claim_kind']} {claim['score']:.2f}")
        say("")
    if not found:
        note("No claim matched. Try other words or fewer filters, or `pincite search` for any passage.")


def verify(
    quote: Annotated[str, typer.Argument(help="The words, as you would paste them.")],
    paper: PaperOption = None,
    as_json: JsonOption = False,
    corpus: CorpusOption = None,
) -> None:
    """Say where a quote stands, or show the nearest text and how it differs."""
    with pincite.open(corpus) as opened:
        verdict = opened.verify(quote, paper=paper)
    if as_json:
        print_json(verdict)
        return
    say("Found." if verdict["found"] else "Not found.", "green" if verdict["found"] else "red")
    for passage in verdict["matches"]:
        say("")
        print_passage(passage)
    if nearest := verdict["nearest"]:
        say("\nThe nearest text:")
        print_passage(nearest)
        for difference in nearest["differences"]:
            ours, theirs = (f"“{words}”" if words else "nothing" for words in difference.values())
            say(f"The quote has {ours} where the paper has {theirs}.", "yellow")
