"""Changing the list of sources in pincite.toml."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import tomlkit
from tomlkit.items import Array

from pincite.errors import PinciteError
from pincite.net.addresses import without_credentials
from pincite.schemas.formats import RECORD
from pincite.schemas.settings import Source
from pincite.sources.inventory import forget, load_inventory
from pincite.sources.names import full_origin, identifier_name, is_excluded, source_name
from pincite.sources.pasted import parse_identifier
from pincite.sources.scan import list_source
from pincite.text.clean import storable
from pincite.warehouse.folder import CorpusFolder

_SHORTEST_BARE_PMID = 7  # a shorter number is more likely a mistyped folder, such as a year


def as_source(name: str | Path, tags: Sequence[str] = ()) -> Source:
    """A path, if there is such a file or folder, and else an identifier."""
    text = str(name)
    is_short_number = text.isdigit() and len(text) < _SHORTEST_BARE_PMID
    identifier = None if is_short_number else parse_identifier(text)
    if identifier and (identifier.scheme == "url" or not Path(text).exists()):
        return Source(id=str(identifier), tags=list(tags))
    root = str(Path(text).expanduser().resolve())
    if storable(root) != root:
        raise PinciteError(f"The name of {root} is not valid text. Rename it, or add the folder above it.")
    if not text.strip() or not Path(root).exists():
        raise PinciteError(
            f"The source {without_credentials(text) if '://' in text else root} does not exist, and is not an "
            "identifier such as 2005.11401, 10.1371/journal.pone.0193451, pmid:12345 or a URL."
        )
    return Source(path=root, tags=list(tags))


def with_sources(folder: CorpusFolder, known: Iterable[Source], new: Iterable[Source]) -> list[Source]:
    sources = {source_name(folder, source): source for source in known}
    for source in new:
        old = sources.get(name := source_name(folder, source), source)
        changes = source.model_dump(exclude_unset=True, exclude={"path"}) | {"tags": sorted({*old.tags, *source.tags})}
        sources[name] = old.model_copy(update=changes)
    return list(sources.values())


def add_sources(folder: CorpusFolder, new: Sequence[Source]) -> None:
    """Add them all, or none if one is no use. Adding what was removed brings it back."""
    for source in new:
        list_source(folder, source)
    folder.create()
    with folder.editing(folder.settings_file) as document:
        settings, names = folder.settings(), [source_name(folder, source) for source in new]
        if (sources := with_sources(folder, settings.sources, new)) != settings.sources:
            document["sources"] = _source_array(sources)
        exclude = [entry for entry in settings.exclude if full_origin(folder, entry) not in names]
        if exclude != settings.exclude:
            document["exclude"] = _array(exclude)


def known_origins(folder: CorpusFolder, name: str) -> list[str]:
    """The source that `name` names, or else the file, folder or identifier within a source."""
    sources, identifier = folder.settings().sources, parse_identifier(name)
    path = Path(name).expanduser()
    candidates = [str(path.resolve()), str(path.parent.resolve() / path.name)]
    candidates += [identifier_name(identifier)] if identifier else []
    candidates += [
        source_name(folder, source) for source in sources if name in (source.query, source_name(folder, source))
    ]
    roots = [source_name(folder, source) for source in sources]
    origins = [*roots, *(entry.origin for entry in load_inventory(folder))]
    return [
        candidate
        for candidate in dict.fromkeys(candidates)
        if any(is_excluded(origin, {candidate}) for origin in origins)
        or (is_excluded(candidate, roots) and path.exists())
    ]


def remove_origins(folder: CorpusFolder, origins: Sequence[str]) -> None:
    """Drop the sources among the origins, and exclude whatever the remaining sources would still bring."""
    with folder.editing(folder.settings_file) as document:
        settings = folder.settings()
        kept = [source for source in settings.sources if not is_excluded(source_name(folder, source), origins)]
        roots = [source_name(folder, source) for source in kept]
        brought = [entry.origin for entry in load_inventory(folder) if entry.source in roots]

        def is_still_brought(origin: str) -> bool:
            is_within = is_excluded(origin, roots) or origin.startswith(tuple(f"{root}#" for root in roots))
            return is_within or any(is_excluded(other, {origin}) for other in brought)

        # What is left out already is not in the inventory, so there is no telling whether a library still lists it.
        exclude = [*settings.exclude, *filter(is_still_brought, origins)] if kept else []
        gone = {source_name(folder, source) for source in settings.sources} - set(roots)
        document["sources"] = _source_array(kept)
        document["exclude"] = _array(
            entry
            for entry in dict.fromkeys(exclude)
            if is_still_brought(origin := full_origin(folder, entry)) or not is_excluded(origin.partition("#")[0], gone)
        )
    forget(folder, lambda entry: entry.source not in roots)


def remove_missing(folder: CorpusFolder) -> None:
    """Accept that whatever is no longer in the sources is gone."""
    roots = [folder.resolve(source.path) for source in folder.settings().sources if source.path]
    remove_origins(folder, [str(root) for root in roots if not root.exists() or _is_empty_folder(root)])
    # Records and lists are read afresh in every build, so forgetting those that remain costs nothing.
    forget(
        folder,
        lambda entry: bool(entry.format == RECORD or entry.group or entry.url) or not Path(entry.origin).exists(),
    )


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and not any(not child.name.startswith(".") for child in path.iterdir())


def _source_array(sources: Iterable[Source]) -> Array:
    tables = (source.model_dump(exclude_defaults=True) for source in sources)
    return _array(table["path"] if list(table) == ["path"] else table for table in tables)


def _array(values: Iterable[object]) -> Array:
    array = tomlkit.array()
    array.extend(values)
    return array.multiline(True)
