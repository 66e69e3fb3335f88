"""The commands that change a corpus. Heavy imports wait until a command runs."""

import os
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

import pincite
from pincite.cli.jobs import materialise
from pincite.cli.options import CorpusOption, JsonOption
from pincite.cli.output import note, print_json, print_status
from pincite.errors import PinciteError
from pincite.sources.edit import add_sources, known_origins, remove_missing, remove_origins
from pincite.warehouse.folder import CorpusFolder
from pincite.warehouse.lock import build_lock

_SOURCES_HELP = "Files, folders, or JSON Lines files of {_id, title, text}."
TagOption = Annotated[list[str] | None, typer.Option("--tag", help="Tag these sources' papers. Repeatable.")]


def build(
    sources: Annotated[list[Path] | None, typer.Argument(help=_SOURCES_HELP)] = None,
    keyword_only: Annotated[bool, typer.Option("--keyword-only", help="Do everything but embeddings.")] = False,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Try failed documents again.")] = False,
    publish_anyway: Annotated[
        bool, typer.Option("--publish-anyway", help="Publish even if a check fails or your questions fare worse.")
    ] = False,
    password: Annotated[
        list[str] | None,
        typer.Option(help="A password to try on encrypted PDFs. It is kept in the corpus's passwords.txt."),
    ] = None,
    tag: TagOption = None,
    as_json: JsonOption = False,
    corpus: CorpusOption = None,
) -> None:
    """Add the sources, then bring the corpus up to date."""
    folder = CorpusFolder.locate(corpus)
    if sources:
        add_sources(folder, sources, tag or [])
    elif tag:
        raise PinciteError("--tag needs the sources that it is for: pincite build FOLDER --tag NAME")
    folder.settings()  # a mistake in them is reported before Dagster loads
    for secret in password or []:
        folder.add_password(secret)

    job = "build_keyword_only" if keyword_only else "build"
    materialise(job, folder, retry_failed=retry_failed, publish_anyway=publish_anyway)
    with pincite.open(folder.root) as built:
        if as_json:
            print_json(built.status())
        else:
            print_status(built.status(), most_problems=10)


def add(
    sources: Annotated[list[Path], typer.Argument(help=_SOURCES_HELP)],
    tag: TagOption = None,
    corpus: CorpusOption = None,
) -> None:
    """Add sources, for the next build to read."""
    add_sources(CorpusFolder.locate(corpus), sources, tag or [])
    note("Added. Run `pincite build` to read them.")


def remove(
    names: Annotated[list[str] | None, typer.Argument(help="Sources, files or folders within them, or papers.")] = None,
    missing: Annotated[
        bool, typer.Option("--missing", help="Accept that whatever has left the sources is gone.")
    ] = False,
    corpus: CorpusOption = None,
) -> None:
    """Take papers out of the corpus at the next build. Your own files are never touched."""
    if not names and not missing:
        raise PinciteError("Name a source, a file or a paper to remove, or pass --missing.")
    folder = CorpusFolder.locate(corpus)
    origins = [origin for name in names or [] for origin in known_origins(folder, name) or _paper_origins(folder, name)]
    with build_lock(folder):
        remove_origins(folder, origins)
        if missing:
            remove_missing(folder)
    note("Removed from the sources. Run `pincite build` to update the tables and indexes.")


def ui(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port on 127.0.0.1.")] = 3000,
    corpus: CorpusOption = None,
) -> None:
    """Start the Dagster UI and its daemon, for this machine only."""
    folder = CorpusFolder.locate(corpus)
    folder.settings()
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise PinciteError(
            f"Port {port} cannot be used ({os.strerror(error.errno or 0)}). Choose another with --port."
        ) from None
    home = folder.prepare_dagster_home()
    os.environ.update(DAGSTER_HOME=str(home), PINCITE_CORPUS=str(folder.root))
    os.chdir(home)  # Dagster loads any .env file that it finds where it starts
    note(f"Starting the Dagster UI at http://127.0.0.1:{port}. Ctrl-C stops it.")
    options = ["--host", "127.0.0.1", "--port", str(port), "--log-level", "warning"]
    os.execv(
        sys.executable, [sys.executable, "-W", "ignore", "-m", "dagster", "dev", "-m", "pincite.definitions", *options]
    )


def _paper_origins(folder: CorpusFolder, name: str) -> list[str]:
    with pincite.open(folder.root) as built:
        documents = built.paper(name)["documents"]
    return [origin for document in documents for origin in (document["origin"], *document["copies"])]
