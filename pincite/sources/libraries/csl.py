"""Reading CSL-JSON."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from pincite.errors import PinciteError
from pincite.files import read_text
from pincite.schemas.settings import describe
from pincite.sources.libraries.entries import Draft, Problem
from pincite.sources.libraries.fields import chosen_key, given_name_first, split_keywords
from pincite.text.clean import storable


class _Name(BaseModel):
    literal: str = ""
    given: str = ""
    dropping_particle: str = ""
    non_dropping_particle: str = ""
    family: str = ""
    suffix: str = ""


class _Date(BaseModel, coerce_numbers_to_str=True):
    date_parts: list[list[str | None]] = []
    raw: str = ""
    literal: str = ""


class _Item(BaseModel, coerce_numbers_to_str=True):
    id: str = ""
    citation_key: str = ""
    title: str | list[str] = ""  # Crossref writes a list
    author: list[_Name | str] = []
    editor: list[_Name | str] = []
    issued: _Date | str = ""
    doi: str = ""
    pmid: str = ""
    pmcid: str = ""
    url: str = ""
    number: str = ""
    container_title: str | list[str] = ""
    note: str = ""
    keyword: str | list[str] = ""
    categories: list[str] = []


def read_drafts(path: Path) -> Iterator[Draft | Problem]:
    try:
        items = json.loads(read_text(path), object_hook=_with_field_names)
    except json.JSONDecodeError as error:
        raise PinciteError(
            f"{path}, line {error.lineno}: not valid JSON ({error.msg}). Export the library again as CSL-JSON."
        ) from None
    if isinstance(items, dict) and items.keys() & {"title", "doi"}:
        items = [items]
    if not isinstance(items, list):
        raise PinciteError(f"{path} is not a list of references. Export the library as CSL-JSON.")
    for number, item in enumerate(items, 1):
        place = f"item {number}"
        if not isinstance(item, dict):
            yield Problem(place, "it is not a JSON object; remove it")
            continue
        try:
            yield _draft(place, _Item.model_validate(item))
        except ValidationError as error:
            yield Problem(place, f"it is not valid CSL-JSON, so correct it or export it again: {describe(error)}")


def _with_field_names(values: dict[str, Any]) -> dict[str, Any]:
    return {
        name.strip().lower().replace("-", "_"): storable(value) if isinstance(value, str) else value
        for name, value in values.items()
        if value is not None
    }


def _draft(place: str, item: _Item) -> Draft:
    return Draft(
        place,
        citekey=item.citation_key or chosen_key(item.id),
        title=_joined(item.title),
        authors=list(map(_name, item.author or item.editor)),
        date=_date(item.issued),
        doi=item.doi,
        pmid=item.pmid,
        pmcid=item.pmcid,
        whereabouts=[item.url, item.number, _joined(item.container_title)],
        extra=item.note,
        tags=[*(split_keywords(item.keyword) if isinstance(item.keyword, str) else item.keyword), *item.categories],
    )


def _joined(text: str | list[str]) -> str:
    return text if isinstance(text, str) else " ".join(text)


def _name(name: _Name | str) -> str:
    if isinstance(name, str):
        return given_name_first(name)
    return name.literal or " ".join(name.model_dump().values())


def _date(date: _Date | str) -> str:
    if isinstance(date, str):
        return date
    return " ".join([*(part for parts in date.date_parts for part in parts if part), date.raw, date.literal])
