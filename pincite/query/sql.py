"""Running queries on a snapshot's database."""

from typing import Any

import duckdb
import pyarrow as pa

from pincite.errors import PinciteError
from pincite.schemas.columns import arrow_schema
from pincite.schemas.evaluations import EvaluationRow

Row = dict[str, Any]


def fetch(db: duckdb.DuckDBPyConnection, query: str, *parameters: object) -> list[Any]:
    """Rows as dicts. Each call has its own cursor, so threads can share `db`."""
    with db.cursor() as cursor:
        return _rows(cursor.execute(query, parameters))


def run_select(db: duckdb.DuckDBPyConnection, query: str, evaluations: list[EvaluationRow]) -> list[Row]:
    """Run a user's query. The connection itself can neither write nor reach another file."""
    try:
        statements = duckdb.extract_statements(query, connection=db.cursor())
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            raise PinciteError("Give exactly one SELECT statement. A snapshot cannot be changed.")
        with db.cursor() as cursor:
            cursor.register("evaluations", pa.Table.from_pylist(evaluations, arrow_schema(EvaluationRow)))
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
