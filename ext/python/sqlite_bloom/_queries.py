"""Running our own queries on an application's connection."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def fetch_all(connection: sqlite3.Connection, sql: str, *values: object) -> list[tuple[Any, ...]]:
    """Return a query's rows as tuples with str for text, whatever the connection's factories."""
    cursor = connection.cursor()
    cursor.row_factory = None
    text_factory, connection.text_factory = connection.text_factory, str
    try:
        return cursor.execute(sql, values).fetchall()
    finally:
        connection.text_factory = text_factory


@contextmanager
def snapshot(connection: sqlite3.Connection, schema: str = "main") -> Iterator[None]:
    """Hold a read lock, so that the block's queries all see one state of the database.

    An unfinished SELECT holds the lock. Unlike BEGIN, it leaves the application's transactions
    alone.
    """
    with closing(connection.cursor()) as cursor:
        cursor.execute(f"SELECT 1 FROM {quote(schema)}.sqlite_master")
        yield
