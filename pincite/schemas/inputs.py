"""The lines of the JSON Lines files that users supply."""

from pydantic import BaseModel, ConfigDict, Field


class _Line(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, validate_by_name=True)

    id: str = Field(alias="_id", min_length=1)
    text: str


class PaperRecord(_Line):
    title: str | None = None
    authors: list[str] | None = None
    year: int | None = Field(None, ge=0, le=9999)
    doi: str | None = None
    tags: list[str] = []


class QueryRecord(_Line):
    paper: str | None = None
