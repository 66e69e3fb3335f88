"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

CorpusOption = Annotated[
    Path | None,
    typer.Option("--corpus", metavar="DIR", help="The corpus folder. Default: $PINCITE_CORPUS, or ./corpus."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
