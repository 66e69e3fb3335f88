"""Reading a table as a spreadsheet saves it: any usual separator, any letter case, with rows above the header."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from pincite.errors import PinciteError
from pincite.files import read_text

_SEPARATORS = ",;\t|"
_ROWS_TO_SEARCH = 30

Columns = Mapping[str, Sequence[str]]  # each field, with the headings that it may have; the best comes first


def read_rows(path: Path, columns: Columns, needs_one_of: Sequence[str]) -> Iterator[tuple[int, dict[str, str] | str]]:
    """Each row's line number, with its filled fields or with what is wrong with it."""
    text = read_text(path)
    # The header is the row, under any separator, in which most headings are known.
    headers = [
        (places, number, separator, len(cells))
        for separator in _SEPARATORS
        for number, cells in islice(_rows(path, text, separator), _ROWS_TO_SEARCH)
        if (places := _places(cells, columns)).keys() & set(needs_one_of)
    ]
    if not headers:
        wanted = " or ".join(repr(columns[field][0]) for field in needs_one_of)
        raise PinciteError(f"{path} has no column headed {wanted}. Add a header row, and save it as CSV.")
    places, header, separator, width = max(headers, key=lambda found: (len(found[0]), -found[1], found[3]))
    for number, cells in _rows(path, text, separator):
        if number <= header or _places(cells, columns) == places:
            continue
        if any(cells[width:]):
            yield number, f"it has more cells than the header; put quotes round text that holds {separator!r}"
        else:
            yield number, {field: cells[place] for field, place in places.items() if any(cells[place : place + 1])}


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _places(cells: list[str], columns: Columns) -> dict[str, int]:
    keys = list(map(heading_key, cells))
    return {
        field: keys.index(key)
        for field, headings in columns.items()
        for key in map(heading_key, reversed(headings))
        if key in keys
    }


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield start, stripped
            start = reader.line_num + 1
    except csv.Error as error:
        raise PinciteError(f"{path}, line {start}: {error}. Look for a quote that is not closed.") from None
