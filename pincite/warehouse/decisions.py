"""Storing the user's reviews and corrections, in TOML files beside the settings."""

from typing import TypeVar

import tomlkit
from pydantic import BaseModel, ValidationError

from pincite.errors import PinciteError
from pincite.schemas.decisions import Correction, Corrections, Review, Reviews, Verdict
from pincite.schemas.settings import describe
from pincite.warehouse.folder import CorpusFolder, read_toml

Model = TypeVar("Model", bound=BaseModel)


def load_reviews(folder: CorpusFolder) -> dict[str, Verdict]:
    """By fingerprint. A later review overrides an earlier one."""
    reviews = _load(folder, "reviews.toml", Reviews).review
    return {fingerprint: review.verdict for review in reviews for fingerprint in review.fingerprints}


def load_corrections(folder: CorpusFolder) -> list[Correction]:
    return _load(folder, "corrections.toml", Corrections).correction


def record(folder: CorpusFolder, decision: Review | Correction) -> None:
    name = "review" if isinstance(decision, Review) else "correction"
    with folder.editing(folder.root / f"{name}s.toml") as document:
        document.setdefault("format", 1)
        document.setdefault(name, tomlkit.aot()).append(decision.model_dump(exclude_none=True))


def _load(folder: CorpusFolder, name: str, model: type[Model]) -> Model:
    path = folder.root / name
    try:
        return model.model_validate(read_toml(path).unwrap() if path.exists() else {})
    except ValidationError as error:
        raise PinciteError(f"Fix {path}, or upgrade pincite if a newer one wrote it: {describe(error)}") from None
