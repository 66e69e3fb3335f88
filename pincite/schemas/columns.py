"""Arrow schemas, DDL and column docs, all derived from a row type's annotations.

A column is written `Annotated[type, "what it means", "SQL constraint"]`; both strings are optional.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import pyarrow as pa

_SCALARS = {
    str: (pa.string(), "VARCHAR"),
    int: (pa.int32(), "INTEGER"),
    float: (pa.float64(), "DOUBLE"),
    bool: (pa.bool_(), "BOOLEAN"),
    bytes: (pa.large_binary(), "BLOB"),
}


@dataclass(frozen=True)
class Column:
    name: str
    arrow_type: pa.DataType
    sql_type: str
    nullable: bool
    choices: tuple[str, ...]
    meaning: str = ""
    constraint: str = ""


def columns(row_type: type) -> list[Column]:
    return [_column(name, hint) for name, hint in get_type_hints(row_type, include_extras=True).items()]


def arrow_schema(row_type: type) -> pa.Schema:
    return pa.schema([(column.name, column.arrow_type) for column in columns(row_type)])


def arrow_table(row_type: type, rows: Iterable[Any]) -> pa.Table:
    """From dicts or named tuples."""
    dicts = [row._asdict() if isinstance(row, tuple) else row for row in rows]  # type: ignore[attr-defined]
    return pa.Table.from_pylist(dicts, arrow_schema(row_type))


def create_table(name: str, row_type: type) -> str:
    return f"CREATE TABLE {name} ({', '.join(_definition(column) for column in columns(row_type))})"


def _column(name: str, hint: Any) -> Column:
    hint, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    nullable = get_origin(hint) in (Union, UnionType)
    if nullable:
        (hint,) = set(get_args(hint)) - {NoneType}
    choices = get_args(hint) if get_origin(hint) is Literal else ()
    return Column(name, *_types(str if choices else hint), nullable, choices, *notes)


def _types(hint: Any) -> tuple[pa.DataType, str]:
    if hint in _SCALARS:
        return _SCALARS[hint]
    if get_origin(hint) is list:
        arrow_type, sql_type = _types(get_args(hint)[0])
        return pa.list_(arrow_type), f"{sql_type}[]"
    members = ", ".join(f"{column.name} {column.sql_type}" for column in columns(hint))
    return pa.struct(arrow_schema(hint)), f"STRUCT({members})"


def _definition(column: Column) -> str:
    parts = [column.name, column.sql_type, "" if column.nullable else "NOT NULL", column.constraint]
    if column.choices:
        parts.append(f"CHECK ({column.name} IN ({', '.join(map(repr, column.choices))}))")
    return " ".join(filter(None, parts))
