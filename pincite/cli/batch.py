"""`--queries FILE`, which `search` and `ask` share."""

from collections.abc import Callable, Mapping
from pathlib import Path

from pincite.cli.output import print_json
from pincite.errors import PinciteError
from pincite.schemas.inputs import QueryRecord
from pincite.sources.jsonl import read_all


def print_for_each(queries: Path, reply: Callable[[QueryRecord], Mapping[str, object]]) -> None:
    for number, record in read_all(queries, QueryRecord):
        try:
            fields = reply(record)
        except PinciteError as error:
            raise PinciteError(f"{queries}, line {number}: {error}") from None
        print_json({"_id": record.id, **fields})
