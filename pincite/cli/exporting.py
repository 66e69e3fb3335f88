"""`pincite export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from pincite.cli.options import CorpusOption, TagFilter, YearOption, parse_years
from pincite.cli.output import note, plural
from pincite.schemas.settings import ExportSettings
from pincite.warehouse.folder import CorpusFolder


def export(
    file: Annotated[Path, typer.Argument(help="The bundle to write, or the folder for Parquet or CSV files.")],
    file_format: Annotated[
        Literal["bundle", "parquet", "csv"], typer.Option("--format", help="What to write.", case_sensitive=False)
    ] = "bundle",
    tag: TagFilter = None,
    year: YearOption = None,
    open_only: Annotated[bool, typer.Option("--open-only", help="Only files known to have an open licence.")] = False,
    sources: Annotated[bool, typer.Option("--sources", help="Include the papers' own files, for page images.")] = False,
    unpublished: Annotated[
        Literal["include", "exclude"] | None,
        typer.Option(help="What to do with papers that may be drafts.", case_sensitive=False),
    ] = None,
    corpus: CorpusOption = None,
) -> None:
    """Write the corpus, or part of it, as one file that `--corpus FILE` opens anywhere."""
    from pincite.pipelines.export.stage import export_corpus

    first, last = parse_years(year) or (None, None)
    settings = ExportSettings(
        format=file_format,
        tags=tag or [],
        first_year=first,
        last_year=last,
        open_only=open_only,
        sources=sources,
        unpublished=unpublished,
    )
    papers = export_corpus(CorpusFolder.locate(corpus), file.absolute(), settings)
    note(f"Wrote {plural(papers, 'paper')} to {file}.")
