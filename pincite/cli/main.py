"""The commands, and how their errors are shown."""

import io
import os
import sys
from typing import Annotated

import typer

from pincite import __version__
from pincite.cli import asking, building, citing, claims, deciding, evaluating, exporting, reading, serving
from pincite.cli.options import CorpusOption
from pincite.cli.output import note, say
from pincite.errors import PinciteError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

for command in (
    building.build,
    building.add,
    building.remove,
    reading.status,
    reading.search,
    asking.ask,
    reading.show,
    reading.sql,
    claims.claims,
    claims.verify,
    citing.cited_by,
    citing.references,
    citing.related,
    citing.wanted,
    citing.graph,
    deciding.review,
    deciding.correct,
    exporting.export,
    serving.serve,
    asking.tool,
    asking.mcp,
    building.ui,
):
    app.command()(command)
app.command("eval")(evaluating.evaluate)


@app.callback(invoke_without_command=True)
def options(
    corpus: CorpusOption = None, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Compile research papers into a corpus in which every passage points at its place on the page."""
    if version:
        say(f"pincite {__version__}")
        raise typer.Exit
    if corpus:
        os.environ["PINCITE_CORPUS"] = str(corpus)


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal that cannot show a character gets a question mark
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="pincite")
    except PinciteError as error:
        note(f"Error: {error}", "red")
        sys.exit(1)
    except OSError as error:  # a full disk, or a folder that may not be written
        note(f"Error: {error}. Put that right and run the command again.", "red")
        sys.exit(1)
