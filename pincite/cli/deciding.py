"""The commands by which a person overrules the pipeline."""

import sys
import tempfile
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.prompt import Prompt

import pincite
from pincite.cli.options import CorpusOption, PaperArgument
from pincite.cli.output import note, say
from pincite.errors import PinciteError
from pincite.schemas.decisions import Correction, Review
from pincite.text.identifiers import find_arxiv_id, find_dois
from pincite.warehouse.decisions import record
from pincite.warehouse.folder import CorpusFolder

if TYPE_CHECKING:
    from pincite.pipelines.screen.review import Case


def review(corpus: CorpusOption = None) -> None:
    """Look at each held document, and release or drop it. Needs a terminal."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise PinciteError("Reviewing is for a person at a terminal. Run `pincite review` in one.")
    from pincite.pipelines.screen.review import open_cases

    folder = CorpusFolder.locate(corpus)
    cases = open_cases(folder)
    for case in cases:
        with tempfile.TemporaryDirectory(prefix="pincite-") as pictures:
            _present(case, folder, Path(pictures))
            choice = Prompt.ask(
                "Release the visible text, drop the document, or decide later?",
                choices=["release", "drop", "later"],
                default="later",
            )
        if choice != "later":
            verdict = {
                "verdict": choice,
                "fingerprints": case.fingerprints,
                "origin": case.document["origin"],
                "decided": date.today(),
            }
            record(folder, Review.model_validate(verdict))
    note("Run `pincite build` to apply your decisions." if cases else "Nothing is waiting for review.")


def _present(case: "Case", folder: CorpusFolder, pictures: Path) -> None:
    from pincite.query.pages import marked_crop

    say(f"\n{case.document['origin']}", "bold")
    say("It holds text that a reader cannot see and that seems addressed to a language model.")
    say("Authors, venues and tools all insert such text. It stays out of the corpus whatever you decide.")
    for number, run in enumerate(case.unseen, 1):
        say(f"\n{run['technique']}" + (f", page {run['page']}:" if run["page"] else ":"), "cyan")
        say(run["text"], "yellow")
        if run["page"]:
            picture = pictures / f"finding-{number}.png"
            picture.write_bytes(
                marked_crop(folder.blob(case.document["document_id"]), folder.passwords(), run["page"], run["box"])
            )
            say(f"That place on the page: {picture}", "dim")


def correct(
    paper: PaperArgument,
    title: Annotated[str | None, typer.Option(help="An empty value, here or below, says that it is unknown.")] = None,
    author: Annotated[list[str] | None, typer.Option(help="Repeat it for each author, in order.")] = None,
    year: Annotated[int | None, typer.Option(min=0, max=9999, help="0 for unknown.")] = None,
    doi: Annotated[str | None, typer.Option(help="Bare, or as a URL.")] = None,
    arxiv_id: Annotated[str | None, typer.Option(help="With or without its version.")] = None,
    corpus: CorpusOption = None,
) -> None:
    """Correct a paper's metadata. Corrections outlast rebuilds and re-saved files."""
    if all(value is None for value in (title, author, year, doi, arxiv_id)):
        raise PinciteError("Say what to correct, such as --title or --year.")
    if doi and not (doi := next(iter(find_dois(doi)), None)):
        raise PinciteError("--doi is not a DOI. One looks like 10.1371/journal.pone.0193451.")
    if arxiv_id and not (arxiv_id := find_arxiv_id(arxiv_id)):
        raise PinciteError("--arxiv-id is not an arXiv id. One looks like 2005.11401.")
    folder = CorpusFolder.locate(corpus)
    with pincite.open(folder.root) as opened:
        documents = opened.paper(paper)["documents"]
    correction = Correction(
        documents=[document["document_id"] for document in documents],
        texts=[text for document in documents if (text := document["text_hash"])],
        title=title,
        authors=author and list(filter(None, author)),
        year=year,
        doi=doi,
        arxiv_id=arxiv_id,
    )
    record(folder, correction)
    note("Recorded in corrections.toml. Run `pincite build` to apply it.")
