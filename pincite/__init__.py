"""Compile research papers into a corpus in which every passage points at its place on the page."""

import os
from typing import TYPE_CHECKING

from pincite.errors import PinciteError

if TYPE_CHECKING:
    from pincite.query.corpus import Corpus

__version__ = "0.1.0"
__all__ = ["PinciteError", "__version__", "open"]

# These libraries report usage unless told otherwise before they load. Workers inherit the variables.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", DAGSTER_DISABLE_TELEMETRY="1")


def open(path: str | os.PathLike[str] | None = None) -> "Corpus":
    """Open the current snapshot of a corpus folder, or a bundle. By default `$PINCITE_CORPUS`, or `./corpus`."""
    from pincite.query.corpus import Corpus
    from pincite.warehouse.folder import CorpusFolder

    return Corpus(CorpusFolder.locate(path))
