"""Bloom filters for SQLite. `load(connection)` adds them to a connection."""

from __future__ import annotations

import sqlite3
import sys
from pathlib import Path
from typing import Protocol, cast

from ._connect import connect_skip_tables, short_busy_timeout
from ._queries import fetch_all, quote

__all__ = ["load", "loadable_path", "own_objects", "refresh"]

_SUFFIX = {"darwin": ".dylib", "win32": ".dll"}.get(sys.platform, ".so")
_LIBRARY = Path(__file__).resolve().with_name("bloom" + _SUFFIX)
_OBJECTS_QUERY = _LIBRARY.with_name("objects.sql")


class _Connection(Protocol):
    def enable_load_extension(self, enable: bool, /) -> None: ...
    def load_extension(self, path: str, /) -> None: ...


def loadable_path() -> str:
    """Return the path of the extension's library, for a driver that loads it itself."""
    return str(_LIBRARY)


def _load_library(connection: _Connection) -> None:
    connection.enable_load_extension(True)
    try:
        # SQLite adds the suffix. Given one, some versions hide why a load failed.
        connection.load_extension(_LIBRARY.with_suffix("").as_posix())
    finally:
        connection.enable_load_extension(False)


def load(connection: _Connection) -> None:
    """Add bloom to one connection, and leave the loading of extensions switched off.

    It also connects the skip tables, so that a transaction that starts with a write that names one
    waits for other writers. Call it again after ATTACH or a change of schema to renew that.

    Raises sqlite3.NotSupportedError on a Python that was built unable to load extensions.
    """
    if not hasattr(connection, "enable_load_extension"):
        if isinstance(connection, sqlite3.Connection):
            raise sqlite3.NotSupportedError(
                f"sqlite_bloom: this Python ({sys.executable}) cannot load SQLite extensions. "
                "Use one that can, such as Debian's or conda-forge's, or build it again with "
                "--enable-loadable-sqlite-extensions (in PYTHON_CONFIGURE_OPTS for pyenv)."
            )
        raise TypeError(
            f"sqlite_bloom.load needs a sqlite3.Connection, got {type(connection).__name__}"
        )
    if not hasattr(connection, "text_factory"):  # a driver unlike sqlite3, such as APSW
        _load_library(connection)
        return
    db = cast(sqlite3.Connection, connection)
    with short_busy_timeout(db):
        _load_library(db)
        connect_skip_tables(db)


def _list_objects(connection: sqlite3.Connection) -> list[tuple[str, str, str | None]]:
    """Return the type, the name and the module of each of bloom's objects."""
    return fetch_all(connection, _OBJECTS_QUERY.read_text("utf-8"))


def own_objects(connection: sqlite3.Connection) -> set[tuple[str, str]]:
    """Return the (type, name) of everything in the main database that belongs to bloom.

    That is its virtual tables, and the tables, views, indexes and triggers that they keep. The
    types are those of sqlite_master. The connection need not have bloom loaded.
    """
    return {(type_, name) for type_, name, _ in _list_objects(connection)}


def _refresh_table(connection: sqlite3.Connection, name: str) -> None:
    command = f"INSERT INTO main.{quote(name)}(bloom_command) VALUES ('refresh')"
    if connection.in_transaction:
        connection.execute(command)
    else:
        with connection:  # ends the transaction that sqlite3 opens for an INSERT
            connection.execute(command)


def refresh(connection: sqlite3.Connection) -> list[str]:
    """Refresh every skip table of the main database, and return their names.

    Call it after migrations. Inside a transaction the work is part of that transaction; otherwise
    it is committed. If a table fails, the rest are still refreshed, and the first error is raised.
    """
    names = [name for _, name, module in _list_objects(connection) if module == "bloom_skip"]
    was_in_transaction = connection.in_transaction
    errors = []
    for name in names:
        try:
            _refresh_table(connection, name)
        except sqlite3.Error as error:
            errors.append(error)
            if was_in_transaction and not connection.in_transaction:
                raise  # SQLite rolled back the caller's transaction
    if errors:
        raise errors[0]
    return names
