"""Django's SQL compilers, with a skip table in FROM where it helps. _search.py has the idea.

Only a statement that reads is changed. An UPDATE or a DELETE, with its subqueries, is Django's own.
"""

from __future__ import annotations

import sqlite3
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from contextvars import ContextVar
from functools import cached_property

from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.sql import compiler
from django.db.models.sql.compiler import SQLDeleteCompiler, SQLInsertCompiler, SQLUpdateCompiler
from django.db.models.sql.constants import LOUTER
from django.db.models.sql.datastructures import BaseTable, Join
from django.db.models.sql.where import ExtraWhere, WhereNode

from .._queries import quote, snapshot
from .._search import (
    Definition,
    fold,
    has_builtin_like,
    is_hidden_by_temp,
    read_definition,
    search_arguments,
)
from . import _skip_tables
from .terms import Terms

__all__ = [
    "SQLAggregateCompiler",
    "SQLCompiler",
    "SQLDeleteCompiler",
    "SQLInsertCompiler",
    "SQLUpdateCompiler",
]

# A shorter text does not prune.
_MIN_TEXT_BYTES = 4


class _Read(ExitStack):
    """One running SELECT. It sees the same schema from our first question until it has run."""

    def __init__(self, connection: BaseDatabaseWrapper) -> None:
        super().__init__()
        self._connection = connection

    @cached_property
    def db(self) -> sqlite3.Connection:
        self._connection.ensure_connection()
        self._connection.validate_thread_sharing()
        db: sqlite3.Connection = self._connection.connection
        self.enter_context(snapshot(db))
        return db

    def definition(self, name: str, table: str) -> Definition | None:
        definition = read_definition(self.db, name)
        if definition is None:
            message = f"{name} does not exist, so a query reads all of {table}. Is a migration due?"
            warnings.warn(message, RuntimeWarning, stacklevel=1)
        elif definition.table != fold(table):
            raise ImproperlyConfigured(f"{name} is a skip table of {definition.table}, not {table}")
        return definition


_running: ContextVar[_Read | None] = ContextVar("sqlite_bloom_read", default=None)


def _plan_search(
    read: _Read, definition: Definition, terms: Terms, is_joined: bool
) -> dict[str, object] | None:
    """Return the values for a skip table's hidden columns, or None if it would not prune."""
    by_key: dict[str, object] | None = {} if terms.has_key(definition.keys) else None
    if is_joined:
        return by_key
    texts = [t for t in terms.texts(definition.substrings) if len(t.encode()) >= _MIN_TEXT_BYTES]
    if texts and not has_builtin_like(read.db):
        texts = []
    arguments = search_arguments(terms.pattern(definition.json), texts)
    return arguments if arguments and terms.are_all_required() else by_key


class _Reading(compiler.SQLCompiler):
    def execute_sql(self, *args: object, **kwargs: object) -> object:
        with _Read(self.connection) as read:
            token = _running.set(read)
            try:
                return super().execute_sql(*args, **kwargs)
            finally:
                _running.reset(token)


class SQLAggregateCompiler(_Reading, compiler.SQLAggregateCompiler):
    pass


class SQLCompiler(_Reading):
    where: WhereNode | None

    def compile(self, node: object) -> tuple[str, Sequence[object]]:
        sql, params = super().compile(node)
        if isinstance(node, (BaseTable, Join)) and node.table_name in _skip_tables:
            sql = self._with_skip_table(node, sql)
        return sql, params

    def _with_skip_table(self, table: BaseTable | Join, sql: str) -> str:
        """Return an item of FROM with a skip table for its table, if one helps."""
        join = f"{table.join_type} " if table.join_type else ""
        quoted = self.connection.ops.quote_name(table.table_name)
        search = self._choose_search(table) if sql.startswith(join + quoted) else None
        if search is None:
            return sql
        name, arguments = search
        # Django compiles this compiler's `where` after FROM. The query's own is not changed.
        tests = [f"{quote(table.table_alias)}.{column} = %s" for column in arguments]
        if tests:
            self.where = WhereNode([self.where, ExtraWhere(tests, list(arguments.values()))])
        alias = f" {quoted}" if table.table_alias == table.table_name else ""
        return join + quote(name).replace("%", "%%") + alias + sql.removeprefix(join + quoted)

    def _choose_search(self, table: BaseTable | Join) -> tuple[str, dict[str, object]] | None:
        read = _running.get()
        # A migration's models have their own registry, and its skip tables may be out of step.
        if read is None or self.query.get_meta().apps is not apps:
            return None
        terms = Terms(self, table.table_alias)
        if table.join_type == LOUTER or not terms.may_use_skip_table():
            return None
        with self.connection.wrap_database_errors:
            for name in _skip_tables[table.table_name]:
                definition = read.definition(name, table.table_name)
                if definition is None:
                    continue
                arguments = _plan_search(read, definition, terms, isinstance(table, Join))
                if arguments is None or terms.may_be_misread():
                    continue
                if not is_hidden_by_temp(read.db, table.table_name, name):
                    return name, arguments
        return None
