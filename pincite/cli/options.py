"""Options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

import typer

from pincite.errors import PinciteError

CorpusOption = Annotated[
    Path | None,
    typer.Option(
        "--corpus", metavar="DIR", help="The corpus folder, or a bundle to read. Default: $PINCITE_CORPUS, or ./corpus."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
CountOption = Annotated[int, typer.Option("-k", min=1, help="How many.")]
PaperArgument = Annotated[str, typer.Argument(help="Its id, citekey, DOI, arXiv id or path.")]
PaperOption = Annotated[str | None, typer.Option(help="Only this paper: its id, citekey, DOI or arXiv id.")]
YearOption = Annotated[str | None, typer.Option(help="Only these years: 2021, 2018-2022, 2020- or -2015.")]
TagFilter = Annotated[list[str] | None, typer.Option(help="Only papers with this tag. Repeatable.")]


def parse_years(text: str | None) -> tuple[int | None, int | None] | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d{4})?\s*(-|–|\.\.|:)?\s*(\d{4})?\s*", text)
    if not match or not (match[1] or match[3]) or (match[3] and (not match[2] or match[3] < (match[1] or ""))):
        raise PinciteError(f"--year cannot be {text!r}. Write 2021, 2018-2022, 2020- or -2015.")
    first, last = (int(year) if year else None for year in (match[1], match[3]))
    return (first, last) if match[2] else (first, first)
