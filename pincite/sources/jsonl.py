"""Reading JSON Lines into validated records."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from pincite.errors import PinciteError
from pincite.schemas.settings import describe
from pincite.text.clean import storable

Model = TypeVar("Model", bound=BaseModel)


def read_jsonl(path: Path, model: type[Model]) -> Iterator[tuple[int, Model | str]]:
    """Each line's number, with its record or with what is wrong with it. Empty lines are passed over."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from ((number, _validate(line, model)) for number, line in enumerate(file, 1) if line.strip())
    except UnicodeDecodeError:
        raise PinciteError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise PinciteError(f"Cannot read {path}: {error.strerror}.") from None


def read_all(path: Path, model: type[Model]) -> list[tuple[int, Model]]:
    """For a file in which one bad line is reason to stop."""
    records = []
    for number, record in read_jsonl(path, model):
        if isinstance(record, str):
            raise PinciteError(f"{path}, line {number}: {record}")
        records.append((number, record))
    return records


def _validate(line: str, model: type[Model]) -> Model | str:
    try:
        values = json.loads(line)
    except ValueError as error:
        return f"not valid JSON ({getattr(error, 'msg', error)}); put one whole object on each line"
    if not isinstance(values, dict):
        return "not a JSON object; put one object on each line"
    fields = {
        name.strip().lower(): storable(value) if isinstance(value, str) else value
        for name, value in values.items()
        if value is not None and (value or name != "year")
    }
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        return describe(error)
