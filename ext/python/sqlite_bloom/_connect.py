"""Connecting skip tables when bloom is loaded, so that a transaction's first write can wait.

SQLite connects a virtual table when it first prepares a statement that names it, and a skip table
then reads the database. After BEGIN that read keeps its lock, and SQLite never waits to turn a read
lock into a write lock. So `BEGIN; UPDATE ... (SELECT ... FROM logs_fast)` would fail at once beside
another writer, whatever the busy timeout. ext/node/connect.js does the same for Node.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ._queries import fetch_all, quote, snapshot

# Long enough to outlast an ordinary commit. In WAL mode readers do not wait at all.
_LONGEST_WAIT_MS = 250


def _list_tables(connection: sqlite3.Connection, schema: str, condition: str) -> list[str]:
    query = f"SELECT name FROM {quote(schema)}.sqlite_master WHERE type = 'table' AND {condition}"
    return [quote(name) for (name,) in fetch_all(connection, query)]


def _connect_schema(connection: sqlite3.Connection, schema: str) -> None:
    skip_tables = _list_tables(connection, schema, "rootpage = 0 AND sql LIKE '%bloom_skip%'")
    if not skip_tables:
        return
    # A skip table that connects without a collation of its base table stays unusable, and the
    # application may be about to add one. DISTINCT needs them all, so this query then raises.
    for table in _list_tables(connection, schema, "rootpage > 0 AND sql LIKE '%collate%'"):
        fetch_all(connection, f"SELECT DISTINCT * FROM {quote(schema)}.{table} LIMIT 0")
    for table in skip_tables:
        with suppress(connection.Error):
            fetch_all(connection, f"PRAGMA {quote(schema)}.table_info({table})")


def connect_skip_tables(connection: sqlite3.Connection) -> None:
    """Connect the skip tables of every attached database, where that can be done now.

    Errors are ignored: a table that is left out connects, or says why it cannot, at its first use.
    """
    if connection.in_transaction:
        return  # our own read would keep its lock
    with suppress(connection.Error):
        for _, schema, _ in fetch_all(connection, "PRAGMA database_list"):
            with suppress(connection.Error), snapshot(connection, schema):
                _connect_schema(connection, schema)


@contextmanager
def short_busy_timeout(connection: sqlite3.Connection) -> Iterator[None]:
    """Keep the block from waiting long for a lock. Loading bloom reads the schema on new hosts."""
    timeout = 0
    with suppress(connection.Error):  # an authorizer may deny pragmas
        for (timeout,) in fetch_all(connection, "PRAGMA busy_timeout"):
            fetch_all(connection, f"PRAGMA busy_timeout = {min(timeout, _LONGEST_WAIT_MS)}")
    try:
        yield
    finally:
        if timeout > _LONGEST_WAIT_MS:
            fetch_all(connection, f"PRAGMA busy_timeout = {timeout}")
