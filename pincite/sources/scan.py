"""Listing the files that the sources name."""

import os
import shlex
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

from pincite.errors import PinciteError
from pincite.schemas.formats import FORMATS, RECORDS
from pincite.schemas.settings import Settings
from pincite.warehouse.folder import SETTINGS_FILE, CorpusFolder


class SourceFile(NamedTuple):
    source: str
    path: str
    format: str
    tags: list[str]


class Listing(NamedTuple):
    files: list[SourceFile]
    skipped: dict[str, int]


def scan(folder: CorpusFolder, settings: Settings) -> Listing:
    excluded = excluded_origins(folder, settings)
    files = []
    skipped: Counter[str] = Counter()
    for source in settings.sources:
        root = folder.resolve(source.path)
        try:
            readable, others = list_source(folder, root)
        except PinciteError as error:
            raise PinciteError(
                f"{error}\nNothing was changed. If it is on a drive, connect the drive. "
                f"To drop its papers, run: pincite remove {shlex.quote(str(root))}"
            ) from None
        # A source that is named within an excluded folder is wanted all the same.
        excluded_here = {origin for origin in excluded if Path(origin).is_relative_to(root)}
        files += [
            SourceFile(str(root), str(path), FORMATS[path.suffix.lower()], source.tags)
            for path in readable
            if not is_excluded(str(path), excluded_here)
        ]
        skipped.update(path.suffix.lower() or "(none)" for path in others)
    return Listing(files, dict(skipped))


def list_source(folder: CorpusFolder, root: Path) -> tuple[list[Path], list[Path]]:
    """The files of one source that pincite reads, and those that it does not."""
    endings = ", ".join(FORMATS)
    if not root.exists():
        raise PinciteError(f"The source {root} does not exist.")
    if not root.is_dir():
        if root.suffix.lower() not in FORMATS:
            raise PinciteError(f"pincite does not read files such as {root}. It reads: {endings}.")
        return [root], []
    readable: list[Path] = []
    others: list[Path] = []
    for path in sorted(_walk(folder, root)):
        # JSON Lines files hold all sorts of data, so one counts only when it is named itself.
        (others if FORMATS.get(path.suffix.lower(), RECORDS) == RECORDS else readable).append(path)
    if not readable:
        raise PinciteError(
            f"The source {root} holds no papers. Name a JSON Lines file itself; endings read: {endings}."
        )
    return readable, others


def excluded_origins(folder: CorpusFolder, settings: Settings) -> set[str]:
    return {os.path.normpath(folder.root / Path(entry).expanduser()) for entry in settings.exclude}


def is_excluded(origin: str, excluded: Collection[str]) -> bool:
    return bool(excluded) and any(str(path) in excluded for path in (Path(origin), *Path(origin).parents))


def _walk(folder: CorpusFolder, root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> NoReturn:
        raise PinciteError(f"Cannot read the folder {error.filename}: {error.strerror}.")

    visited = set(folder.built)
    for name, subfolders, files in os.walk(root, onerror=refuse, followlinks=True):
        parent = Path(name)
        is_corpus = SETTINGS_FILE in files
        if parent.resolve() in visited or (is_corpus and parent != root):
            subfolders.clear()
            continue
        visited.add(parent.resolve())
        subfolders[:] = sorted(filter(_is_shown, subfolders))
        yield from (parent / file for file in files if _is_shown(file) and file != SETTINGS_FILE)


def _is_shown(name: str) -> bool:
    return not name.startswith((".", "~$", "__MACOSX"))  # the last two are Word's and macOS's own
