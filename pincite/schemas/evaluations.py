"""What an evaluation measured, and on what."""

from typing import Annotated, Literal, TypedDict

from pydantic import BaseModel


class Stamp(BaseModel, frozen=True):
    """Everything that a result depends on. Results with different stamps are never pooled."""

    snapshot: str
    settings: str
    models: str
    code: str
    data: str


class Figure(BaseModel, frozen=True):
    arm: str
    metric: str
    value: float
    n: int
    ci_low: float
    ci_high: float


# By arm, then metric, then question or other item.
Scores = dict[str, dict[str, dict[str, float]]]


class Evaluation(BaseModel, frozen=True):
    format: Literal[1] = 1
    suite: str
    about: str
    created: str
    stamp: Stamp
    figures: list[Figure]
    notes: list[str] = []
    scores: Scores = {}  # kept so that two snapshots can be compared question by question


class EvaluationRow(TypedDict):
    """The latest result of each suite. It is stored beside the snapshot, so only `pincite sql` and Python see it."""

    suite: str
    arm: Annotated[str, "What was measured. `a - b` is a paired difference."]
    metric: str
    value: float
    n: Annotated[int, "The number of questions, sentences or other items."]
    ci_low: Annotated[float, "With `ci_high`, a 95% interval."]
    ci_high: float
    created: str
    snapshot: Annotated[str, "The snapshot measured. A public suite builds one of its own."]
    settings: Annotated[str, "The settings that bear on the result, as JSON."]
    models: Annotated[str, "Their names and revisions."]
    code: Annotated[str, "pincite's version and a hash of its source."]
    data: Annotated[str, "A hash of the questions or labels."]
