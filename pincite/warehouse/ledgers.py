"""Small JSON files, each holding one validated model."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from pincite.errors import PinciteError
from pincite.files import read_text, write_text
from pincite.schemas.settings import describe

Model = TypeVar("Model", bound=BaseModel)


def load_ledger(path: Path, model: type[Model]) -> Model:
    try:
        return model.model_validate_json(read_text(path) if path.exists() else "{}")
    except ValidationError as error:
        raise PinciteError(f"Fix {path}, or upgrade pincite if a newer one wrote it: {describe(error)}") from None


def save_ledger(path: Path, ledger: BaseModel) -> None:
    text = ledger.model_dump_json(indent=1, exclude_none=True) + "\n"
    if not path.exists() or read_text(path) != text:
        write_text(path, text)
