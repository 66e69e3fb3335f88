"""Running queries on a snapshot's database."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import duckdb
import pyarrow as pa

from pincite.errors import PinciteError

Row = dict[str, Any]


def fetch(db: duckdb.DuckDBPyConnection, query: str, *parameters: object) -> list[Any]:
    """Rows as dicts. Each call has its own cursor, so threads can share `db`."""
    with db.cursor() as cursor:
        return _rows(cursor.execute(query, parameters))


def run_select(db: duckdb.DuckDBPyConnection, query: str, outside: Mapping[str, Callable[[], pa.Table]]) -> list[Row]:
    """Run a user's query. The connection itself can neither write nor reach another file.

    The tables that are stored `outside` the snapshot are read only if the query may want them.
    """
    try:
        statements = duckdb.extract_statements(query, connection=db.cursor())
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            raise PinciteError("Give exactly one SELECT statement. A snapshot cannot be changed.")
        with db.cursor() as cursor:
            for name, load in outside.items():
                if re.search(rf"{name}|\bshow\b|tables|columns", query, re.IGNORECASE):
                    cursor.register(name, load())
            return _rows(cursor.execute(statements[0]))
    except duckdb.PermissionException:
        raise PinciteError("A query can read the corpus's tables, and no other file.") from None
    except duckdb.Error as error:
        raise PinciteError(f"{error}\n`pincite sql 'SHOW TABLES'` lists the tables.") from None


def _rows(cursor: duckdb.DuckDBPyConnection) -> list[Any]:
    names = _distinct([column[0] for column in cursor.description])
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def _distinct(names: list[str]) -> list[str]:
    """A join can repeat a column's name, and a dict would keep only one of them."""
    distinct: list[str] = []
    for name in names:
        while name in distinct:
            name += "_"
        distinct.append(name)
    return distinct
