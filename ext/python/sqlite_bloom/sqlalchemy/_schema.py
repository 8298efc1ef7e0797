"""What an application declares: its skip tables, and JSON patterns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Union
from weakref import WeakKeyDictionary

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Table,
    event,
    func,
    type_coerce,
)
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import QueryableAttribute

from .._queries import quote
from .._search import Definition, fold

_AnyColumn = Union[ColumnElement[Any], QueryableAttribute[Any]]

# Table.info will not do: Alembic writes it into migrations.
_declared: WeakKeyDictionary[Table, list[SkipTable]] = WeakKeyDictionary()


def _column(given: _AnyColumn) -> Column[Any]:
    column = getattr(given, "expression", None)
    if not isinstance(column, Column) or not isinstance(column.table, Table):
        raise ArgumentError(f"SkipTable needs a table's column, such as Log.trace, got {given!r}")
    return column


class SkipTable:
    """Declares a skip table. Queries on its base table then use it where it helps.

    Like an Index, it is created and dropped with its table. `keys` are the columns that you search
    with `==` or `in_`, and `options` are those of bloom_skip, such as ["rows=256"].
    """

    def __init__(
        self,
        name: str,
        *keys: _AnyColumn,
        substrings: _AnyColumn | None = None,
        json: _AnyColumn | None = None,
        options: Sequence[str] = (),
    ) -> None:
        kinds = [("{}", key) for key in keys] + [("substrings({})", substrings), ("json({})", json)]
        listed = [(form, _column(given)) for form, given in kinds if given is not None]
        tables = {column.table for _, column in listed}
        if len(tables) != 1:
            raise ArgumentError(f"SkipTable {name} needs one or more columns, all of one table")
        table = listed[0][1].table._deannotate()
        if table.schema:
            raise ArgumentError(f"SkipTable {name} needs a table of the main database")

        self.name = name
        self.definition = Definition(
            fold(table.name),
            frozenset(fold(_column(key).name) for key in keys),
            None if substrings is None else fold(_column(substrings).name),
            None if json is None else fold(_column(json).name),
        )
        columns = [form.format(quote(column.name)) for form, column in listed]
        self._arguments = ", ".join([quote(table.name), *columns, *options])
        _declared.setdefault(table, []).append(self)
        event.listen(table, "after_create", lambda _, connection, **kw: self.create(connection))
        event.listen(table, "before_drop", lambda _, connection, **kw: self.drop(connection))

    def __str__(self) -> str:
        return f"{quote(self.name)} USING bloom_skip({self._arguments})"

    def create(self, connection: Connection) -> None:
        """Create the skip table, unless it exists or the database is not SQLite."""
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql(f"CREATE VIRTUAL TABLE IF NOT EXISTS {self}")

    def drop(self, connection: Connection) -> None:
        """Drop the skip table, if it exists."""
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql(f"DROP TABLE IF EXISTS {quote(self.name)}")


def skip_tables_of(table: Table) -> list[SkipTable]:
    return _declared.get(table._deannotate(), [])


def json_contains(document: _AnyColumn, pattern: object) -> ColumnElement[bool]:
    """A condition: the JSON column contains the pattern, as by PostgreSQL's `@>`."""
    return func.bloom_json_contains(document, type_coerce(pattern, JSON), type_=Boolean)
