"""Storing evaluation results: a corpus's own beside the snapshot that they measured, public ones in the corpus."""

from pathlib import Path

from pydantic import ValidationError

from pincite.digest import digest
from pincite.files import write_text
from pincite.schemas.evaluations import Evaluation, EvaluationRow
from pincite.warehouse.folder import CorpusFolder
from pincite.warehouse.snapshots import Snapshot


def save_evaluation(place: Path, evaluation: Evaluation) -> None:
    write_text(_file(place, evaluation.suite), evaluation.model_dump_json())


def load_evaluation(place: Path, suite: str) -> Evaluation | None:
    return _load(_file(place, suite))


def load_evaluations(folder: CorpusFolder, snapshot: Snapshot | None) -> list[Evaluation]:
    places = [snapshot.evaluations, folder.evaluations] if snapshot else [folder.evaluations]
    return [
        evaluation
        for place in dict.fromkeys(places)  # they are one in a bundle
        for evaluation in sorted(filter(None, map(_load, place.glob("*.json"))), key=lambda found: found.suite)
    ]


def evaluation_rows(evaluations: list[Evaluation]) -> list[EvaluationRow]:
    return [
        {"suite": found.suite, **figure.model_dump(), "created": found.created, **found.stamp.model_dump()}  # type: ignore[typeddict-item]
        for found in evaluations
        for figure in found.figures
    ]


def _file(place: Path, suite: str) -> Path:
    return place / f"{digest(suite)[:12]}.json"  # a suite's name can hold a user's text


def _load(path: Path) -> Evaluation | None:
    """A result that is absent or damaged is measured again."""
    try:
        return Evaluation.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
