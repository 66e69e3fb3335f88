"""Finding the files that an entry names, though the library may have come from another machine."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from pincite.schemas.formats import FORMATS, RECORDS

UNDER_BASE = "attachments:"  # Zotero's mark for a path within its base directory
_UNDER_ENDNOTE_DATA = "internal-pdf://"


def find_attachments(names: Sequence[str], folder: Path, base: Path | None) -> tuple[list[Path], list[str]]:
    """The files that pincite can read, and the names that lead to no file."""
    local = [name for name in map(str.strip, names) if name and not re.match(r"(?i)(https?|ftp)://", name)]
    if "pdf" in map(_format, local):
        # A web page saved beside a PDF is nearly always the same paper's landing page.
        local = [name for name in local if _format(name) != "html"]
    # Unlike Path.is_file, this does not raise for a name that is too long for this system.
    found = {name: next(filter(os.path.isfile, _candidates(name, folder, base)), None) for name in local}
    files = [Path(os.path.normpath(path)) for name, path in found.items() if path and _format(name) != RECORDS]
    return list(dict.fromkeys(files)), [name for name, path in found.items() if not path]


def _format(name: str) -> str:
    return FORMATS.get(PureWindowsPath(name).suffix.lower(), RECORDS)


def _candidates(name: str, folder: Path, base: Path | None) -> Iterator[Path]:
    bases = [base] if base else []
    roots = [folder, *bases]
    if name.startswith(UNDER_BASE):
        name, roots = name.removeprefix(UNDER_BASE), bases
    elif name.startswith(_UNDER_ENDNOTE_DATA):
        name, roots = name.removeprefix(_UNDER_ENDNOTE_DATA), [*folder.glob("*.Data/PDF"), *roots]
    elif name.lower().startswith("file:"):
        name = re.sub(r"(?i)^file:(//(localhost)?)?(/(?=[a-z]:))?", "", unquote(name))
    path = PureWindowsPath(re.sub(r"^~(?=[/\\])", lambda _: str(Path.home()), name))  # takes either kind of slash
    if not path.anchor:
        yield from (root.joinpath(*path.parts) for root in roots)
        return
    if (here := Path(path.as_posix())).is_absolute():
        yield here
    yield from (root.joinpath(*path.parts[start:]) for start in range(1, len(path.parts)) for root in roots)
