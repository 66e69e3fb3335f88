"""Changing the list of sources in pincite.toml."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import tomlkit
from tomlkit.items import Array

from pincite.errors import PinciteError
from pincite.schemas.formats import RECORD
from pincite.schemas.settings import Source
from pincite.sources.inventory import forget, load_inventory
from pincite.sources.scan import is_excluded, list_source
from pincite.text.clean import storable
from pincite.warehouse.folder import CorpusFolder


def add_sources(folder: CorpusFolder, paths: Sequence[Path], tags: Sequence[str] = ()) -> None:
    """Add all the paths, or none if one is no use. Adding what was removed brings it back."""
    roots = [str(path.expanduser().resolve()) for path in paths]
    for root in roots:
        if storable(root) != root:
            raise PinciteError(f"The name of {root} is not valid text. Rename it, or add the folder above it.")
        list_source(folder, Path(root))
    folder.create()
    with folder.editing(folder.settings_file) as document:
        settings = folder.settings()
        sources = {str(folder.resolve(source.path)): source for source in settings.sources}
        for root in roots:
            known = sources.get(root, Source(path=root))
            sources[root] = Source(path=known.path, tags=sorted({*known.tags, *tags}))
        if list(sources.values()) != settings.sources:
            document["sources"] = _source_array(sources.values())
        exclude = [entry for entry in settings.exclude if str(folder.resolve(entry)) not in roots]
        if exclude != settings.exclude:
            document["exclude"] = _array(exclude)


def known_origins(folder: CorpusFolder, name: str) -> list[str]:
    """The source that `name` is the path of, or else the file or folder within a source."""
    path = Path(name).expanduser()
    candidates = [str(path.resolve()), str(path.parent.resolve() / path.name)]
    sources = [folder.resolve(source.path) for source in folder.settings().sources]
    origins = [entry.origin for entry in load_inventory(folder)]
    return [
        candidate
        for candidate in dict.fromkeys(candidates)
        if any(source.is_relative_to(candidate) for source in sources)
        or any(is_excluded(origin, {candidate}) for origin in origins)
        or (path.exists() and any(Path(candidate).is_relative_to(source) for source in sources))
    ]


def remove_origins(folder: CorpusFolder, origins: Sequence[str]) -> None:
    """Drop the sources among the origins, and exclude whatever the remaining sources would still bring."""
    with folder.editing(folder.settings_file) as document:
        settings = folder.settings()
        kept = [source for source in settings.sources if not is_excluded(str(folder.resolve(source.path)), origins)]
        roots = [str(folder.resolve(source.path)) for source in kept]

        def is_within_a_source(origin: str) -> bool:
            return is_excluded(origin, roots) or origin.startswith(tuple(f"{root}#" for root in roots))

        wanted = dict.fromkeys([*settings.exclude, *origins])
        document["sources"] = _source_array(kept)
        document["exclude"] = _array(
            entry for entry in wanted if is_within_a_source(str(folder.root / Path(entry).expanduser()))
        )
    forget(folder, lambda entry: entry.source not in roots)


def remove_missing(folder: CorpusFolder) -> None:
    """Accept that whatever is no longer in the sources is gone."""
    roots = [folder.resolve(source.path) for source in folder.settings().sources]
    remove_origins(folder, [str(root) for root in roots if not root.exists() or _is_empty_folder(root)])
    # Records are read afresh in every build, so forgetting those that remain costs nothing.
    forget(folder, lambda entry: entry.format == RECORD or not Path(entry.origin).exists())


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and not any(not child.name.startswith(".") for child in path.iterdir())


def _source_array(sources: Iterable[Source]) -> Array:
    return _array(source.model_dump() if source.tags else source.path for source in sources)


def _array(values: Iterable[object]) -> Array:
    array = tomlkit.array()
    array.extend(values)
    return array.multiline(True)
