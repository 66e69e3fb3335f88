"""The commands for the citation graph."""

from pathlib import Path
from typing import Annotated

import typer

import pincite
from pincite.cli.options import CorpusOption, CountOption, JsonOption, PaperArgument
from pincite.cli.output import note, page_name, print_json, print_rows, say, title_of
from pincite.errors import PinciteError
from pincite.files import write_text


def cited_by(paper: PaperArgument, as_json: JsonOption = False, corpus: CorpusOption = None) -> None:
    """List the papers that cite this one, and in what words."""
    with pincite.open(corpus) as opened:
        citers = opened.cited_by(paper)
    if as_json:
        print_json(citers)
        return
    for citer in citers:
        say(f"{citer['citekey']}: {title_of(citer)}", "bold")
        for sentence in citer["sentences"]:
            say(f"  {sentence['text']}")
            say("  " + " · ".join(filter(None, [page_name(sentence), sentence["anchor"]])), "dim")
    if not citers:
        note("No paper in the corpus cites it.")


def references(paper: PaperArgument, as_json: JsonOption = False, corpus: CorpusOption = None) -> None:
    """List what a paper cites."""
    with pincite.open(corpus) as opened:
        entries = opened.references(paper)
    if as_json:
        print_json(entries)
        return
    for entry in entries:
        say(entry["raw"])
        if entry["cited_citekey"]:
            say(f"  In the corpus: {entry['cited_citekey']}" + " [RETRACTED]" * bool(entry["cited_retracted"]), "cyan")
    if not entries:
        note("No reference list was found in it.")


def related(
    paper: PaperArgument, k: CountOption = 10, as_json: JsonOption = False, corpus: CorpusOption = None
) -> None:
    """List the papers that share most references with this one."""
    with pincite.open(corpus) as opened:
        papers = opened.related(paper, k)
    if as_json:
        print_json(papers)
    else:
        print_rows([{"shared": p["shared_references"], "citekey": p["citekey"], "title": title_of(p)} for p in papers])


def wanted(k: CountOption = 20, as_json: JsonOption = False, corpus: CorpusOption = None) -> None:
    """List the works that the corpus cites most and does not hold."""
    with pincite.open(corpus) as opened:
        works = opened.missing_works(k)
    if as_json:
        print_json(works)
        return
    print_rows(
        [
            {
                "cited by": work["cited_by"],
                "title": work["title"] or work["raw"],
                "year": work["year"] or "",
                "identifier": work["doi"] or work["arxiv_id"] or "",
            }
            for work in works
        ]
    )


def graph(
    file: Annotated[Path, typer.Argument(help="Its ending, .graphml or .bib, chooses the format.", dir_okay=False)],
    outside: Annotated[bool, typer.Option("--outside", help="Add the cited works that are not in the corpus.")] = False,
    corpus: CorpusOption = None,
) -> None:
    """Write the citation graph as GraphML, or its works as BibTeX."""
    if file.suffix.lower() not in (".graphml", ".bib"):
        raise PinciteError("Name a file that ends in .graphml or .bib.")
    if file.exists():
        raise PinciteError(f"{file} exists. Delete it, or choose another name.")
    with pincite.open(corpus) as opened:
        write_text(file, (opened.bibtex if file.suffix.lower() == ".bib" else opened.graphml)(outside=outside))
    note(f"Wrote {file}.")
