"""Loads bloom on an engine's connections, and checks a skip table before each search of it."""

from __future__ import annotations

import sqlite3
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Callable

from sqlalchemy import AdaptedConnection, Engine, event
from sqlalchemy.engine.default import DefaultExecutionContext
from sqlalchemy.engine.interfaces import DBAPIConnection, DBAPICursor
from sqlalchemy.exc import InvalidRequestError
from sqlalchemy.pool import ConnectionPoolEntry

from .. import load
from .._queries import snapshot
from .._search import has_builtin_like, is_hidden_by_temp, like_texts, read_definition
from ._compiler import LIKE_TEXT, Compiler

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncEngine


class _LikeText:
    """One connection's SQL function LIKE_TEXT. Its empty text is in every row."""

    is_like_builtin = False

    def __call__(self, pattern: object, escape: str, rank: int) -> str:
        texts = like_texts(pattern, escape) if isinstance(pattern, str) else []
        return texts[rank] if self.is_like_builtin and rank < len(texts) else ""


def _with_sqlite3(connection: Any, work: Callable[[sqlite3.Connection], object]) -> None:
    """Run `work` on a driver's sqlite3 connection. aiosqlite keeps that in a thread of its own."""
    if isinstance(connection, AdaptedConnection):
        connection.run_async(lambda aiosqlite: aiosqlite._execute(work, aiosqlite._conn))
    else:
        work(connection)


def _load(db: Any) -> None:
    # With autocommit=False even a new connection is in a transaction, where load connects no table.
    if getattr(db, "autocommit", None) is False:
        db.autocommit = True
        load(db)
        db.autocommit = False
    else:
        load(db)


def _connect(connection: DBAPIConnection, record: ConnectionPoolEntry) -> None:
    _with_sqlite3(connection, _load)
    record.info[LIKE_TEXT] = like_text = _LikeText()
    connection.create_function(LIKE_TEXT, 3, like_text, deterministic=True)


def _check_skip_tables(db: sqlite3.Connection, statement: Compiler) -> None:
    """Raise unless each is as declared. A search of another column would give other rows."""
    for skip in statement.skip_tables:
        found = read_definition(db, skip.name)
        if found is None or found._replace(keys=skip.definition.keys) != skip.definition:
            problem = "does not exist" if found is None else "is not as its SkipTable says"
            raise InvalidRequestError(
                f"The skip table {skip.name} {problem}. Add a migration that ends with: "
                f"CREATE VIRTUAL TABLE {skip}"
            )
        if is_hidden_by_temp(db, found.table, skip.name):
            raise InvalidRequestError(
                f"A temporary table hides {found.table} or {skip.name}. Give it another name."
            )


def _execute(
    cursor: DBAPICursor, sql: str, parameters: Any, context: DefaultExecutionContext
) -> bool:
    """Run a statement that searches a skip table, on the schema that was checked for it."""
    statement = context.compiled
    if not isinstance(statement, Compiler) or not statement.skip_tables:
        return False
    pooled = context.root_connection.connection
    if LIKE_TEXT not in pooled.info:
        raise InvalidRequestError("Call sqlite_bloom's install before the engine first connects.")
    held = ExitStack()

    def prepare(db: sqlite3.Connection) -> None:
        held.enter_context(snapshot(db))
        _check_skip_tables(db, statement)
        if statement.has_texts:
            pooled.info[LIKE_TEXT].is_like_builtin = has_builtin_like(db)

    try:
        _with_sqlite3(pooled.dbapi_connection, prepare)
        cursor.execute(sql, parameters)
    finally:
        _with_sqlite3(pooled.dbapi_connection, lambda _: held.close())
    return True


def install(engine: Engine | AsyncEngine) -> None:
    """Load bloom on each of an engine's connections, and let its queries use the skip tables.

    Call it before the engine first connects. It does nothing for a database other than SQLite.
    """
    sync_engine = engine if isinstance(engine, Engine) else engine.sync_engine
    dialect = sync_engine.dialect
    if dialect.name == "sqlite" and dialect.statement_compiler is not Compiler:
        dialect.statement_compiler = Compiler
        sync_engine.clear_compiled_cache()
        event.listen(sync_engine, "connect", _connect)
        event.listen(sync_engine, "do_execute", _execute)
