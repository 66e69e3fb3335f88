"""The one name of each source, and of whatever is left out of the sources."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from pincite.errors import PinciteError
from pincite.net.addresses import without_credentials
from pincite.schemas.settings import Settings, Source
from pincite.schemas.works import Identifier
from pincite.sources.pasted import parse_identifier
from pincite.warehouse.folder import CorpusFolder

_NOT_A_PATH = re.compile(r"[a-z]{3,9}(?::| query: )")


def source_name(folder: CorpusFolder, source: Source) -> str:
    if source.path:
        return str(folder.resolve(source.path))
    return identifier_name(identifier_of(source)) if source.id else f"{source.service} query: {source.query}"


def identifier_of(source: Source) -> Identifier:
    if not (identifier := parse_identifier(source.id or "")):
        raise PinciteError(f"Fix pincite.toml: the source {without_credentials(source.id or '')!r} is no identifier.")
    return identifier


def identifier_name(identifier: Identifier) -> str:
    return without_credentials(identifier.value) if identifier.scheme == "url" else str(identifier)


def full_origin(folder: CorpusFolder, entry: str) -> str:
    """An entry of `exclude`, as the inventory would write it."""
    return entry if _NOT_A_PATH.match(entry) else os.path.normpath(folder.root / Path(entry).expanduser())


def excluded_origins(folder: CorpusFolder, settings: Settings) -> set[str]:
    return {full_origin(folder, entry) for entry in settings.exclude}


def is_excluded(origin: str, excluded: Collection[str]) -> bool:
    if not excluded or origin in excluded or _NOT_A_PATH.match(origin):
        return origin in excluded
    return any(str(path) in excluded for path in Path(origin).parents)
