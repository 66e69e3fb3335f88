"""Stamping a suite's result, and measuring it only when its stamp is new."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import pincite
from pincite.digest import digest, file_digest
from pincite.files import files_in
from pincite.pipelines.context import Build
from pincite.query.corpus import Corpus
from pincite.schemas.evaluations import Evaluation, Figure, Scores, Stamp
from pincite.schemas.settings import EncoderSettings
from pincite.warehouse.evaluations import load_evaluation, save_evaluation
from pincite.warehouse.snapshots import Snapshot


@dataclass
class Measured:
    figures: list[Figure]
    notes: list[str] = field(default_factory=list)
    scores: Scores = field(default_factory=dict)


@dataclass(frozen=True)
class Suite:
    name: str
    about: str
    measure: Callable[[Corpus], Measured]
    data: object = None  # the questions or labels, for the stamp


def evaluate(build: Build, snapshot: Snapshot, suite: Suite, place: Path | None = None) -> Evaluation:
    """The result is kept in `place`: by default, beside the snapshot."""
    place = place or snapshot.evaluations
    encoder = snapshot.manifest().encoder
    stamp = Stamp(
        snapshot=snapshot.path.name,
        settings=build.settings.model_dump_json(include={"encoder", "parse", "search"}),
        models=", ".join(f"{model.model}@{model.revision}" for model in (encoder, build.reranker) if model),
        code=_code_version(),
        data=digest(suite.data)[:16],
    )
    if (known := load_evaluation(place, suite.name)) and known.stamp == stamp:
        return known
    # An earlier snapshot is searched with the encoder that it was built with, whatever the settings now say.
    as_built = EncoderSettings(**encoder.model_dump(include={"model", "query_prefix", "document_prefix"}))
    with Corpus(build.folder, build.settings.model_copy(update={"encoder": as_built}), snapshot) as corpus:
        measured = suite.measure(corpus)
    created = datetime.now(UTC).isoformat(timespec="seconds")
    evaluation = Evaluation(suite=suite.name, about=suite.about, created=created, stamp=stamp, **vars(measured))
    save_evaluation(place, evaluation)
    return evaluation


@cache
def _code_version() -> str:
    files = [path for path in files_in(Path(pincite.__file__).parent) if path.suffix != ".pyc"]
    return f"{pincite.__version__}+{digest(sorted(map(file_digest, files)))[:8]}"
