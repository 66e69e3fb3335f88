"""The commands that change a corpus. Heavy imports wait until a command runs."""

import os
import re
import socket
import sys
from typing import Annotated

import typer

import pincite
from pincite.cli.jobs import materialise
from pincite.cli.options import CorpusOption, JsonOption
from pincite.cli.output import note, plural, print_json, print_status, say
from pincite.errors import PinciteError
from pincite.schemas.settings import Source
from pincite.schemas.works import Service
from pincite.sources.edit import add_sources, as_source, known_origins, remove_missing, remove_origins
from pincite.sources.preview import Preview, preview
from pincite.text.clean import storable
from pincite.warehouse.folder import CorpusFolder
from pincite.warehouse.lock import build_lock

SourcesArgument = Annotated[
    list[str] | None,
    typer.Argument(help="Files, folders, identifiers, URLs, libraries, Zotero's data folder, lists or lock files."),
]
TagOption = Annotated[list[str] | None, typer.Option("--tag", help="Tag these sources' papers. Repeatable.")]


def build(
    sources: SourcesArgument = None,
    keyword_only: Annotated[bool, typer.Option("--keyword-only", help="Do everything but embeddings.")] = False,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Try failed and missing documents again.")
    ] = False,
    publish_anyway: Annotated[
        bool, typer.Option("--publish-anyway", help="Publish even if a check fails or your questions fare worse.")
    ] = False,
    accept_changes: Annotated[
        bool, typer.Option("--accept-changes", help="Take downloads whose bytes differ from those in pincite.lock.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what there is to do. No network.")] = False,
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
    new = [as_source(name, tag or []) for name in sources or []]
    if dry_run:
        (print_json if as_json else _print_preview)(preview(folder, new))
        return
    if new:
        add_sources(folder, new)
    elif tag:
        raise PinciteError("--tag needs the sources that it is for: pincite build FOLDER --tag NAME")
    folder.settings()  # a mistake in them is reported before Dagster loads
    for secret in password or []:
        folder.add_password(secret)

    job = "build_keyword_only" if keyword_only else "build"
    materialise(job, folder, retry_failed=retry_failed, publish_anyway=publish_anyway, accept_changes=accept_changes)
    with pincite.open(folder.root) as built:
        if as_json:
            print_json(built.status())
        else:
            print_status(built.status(), most_problems=10)


def add(
    sources: SourcesArgument = None,
    query: Annotated[str | None, typer.Option(help="A standing query, which every build runs again.")] = None,
    service: Annotated[Service, typer.Option("--on", help="Where to put the query.", case_sensitive=False)] = "arxiv",
    cap: Annotated[int, typer.Option(min=1, max=10_000, help="How many of its newest results to take each time.")] = 50,
    sha256: Annotated[str | None, typer.Option(help="The checksum that one identifier's file must have.")] = None,
    tag: TagOption = None,
    corpus: CorpusOption = None,
) -> None:
    """Add sources, for the next build to read."""
    new = [as_source(name, tag or []) for name in sources or []]
    if sha256:
        if len(new) != 1 or not new[0].id or not re.fullmatch("[0-9a-f]{64}", sha256.lower()):
            raise PinciteError("--sha256 takes 64 hexadecimal digits, and goes with one identifier or URL.")
        new[0] = new[0].model_copy(update={"sha256": sha256.lower()})
    if query and query.strip():
        new.append(Source(query=storable(query.strip()), service=service, cap=cap, tags=tag or []))
    if not new:
        raise PinciteError("Name a source, or give --query.")
    add_sources(CorpusFolder.locate(corpus), new)
    note("Added. Run `pincite build` to read them.")


def remove(
    names: Annotated[
        list[str] | None, typer.Argument(help="Sources, queries, files or folders within a source, or papers.")
    ] = None,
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
    from pincite.assets.refresh import make_schedule

    folder = CorpusFolder.locate(corpus)
    make_schedule(folder.settings().refresh)  # a mistake in it is reported here, not in the browser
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
    return [
        origin
        for document in documents
        for origin in (document["identifier"], document["origin"], *document["copies"])
        if origin
    ]


def _print_preview(found: Preview) -> None:
    say(
        f"{plural(found['files'], 'local file')}: {found['new_or_changed']:,} new or changed; "
        f"{found['removed']:,} removed"
    )
    say(f"{len(found['to_download']):,} to download; {found['downloaded']:,} downloaded before")
    for lead, lines in (
        ("would run", found["queries"]),
        ("missing", found["missing_files"]),
        ("unreadable", found["problems"]),
    ):
        for line in lines:
            say(f"  {lead}: {line}", "yellow")
