"""Loads bloom on each SQLite connection, and refreshes the skip tables after migrations."""

from __future__ import annotations

from django.apps import AppConfig
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.models.signals import post_migrate

from .. import load, refresh


def _load(connection: BaseDatabaseWrapper, **kwargs: object) -> None:
    if connection.vendor == "sqlite":
        load(connection.connection)


def _refresh(using: str, **kwargs: object) -> None:
    connection = connections[using]
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with connection.wrap_database_errors:
            refresh(connection.connection)


class BloomConfig(AppConfig):
    name = "sqlite_bloom.django"
    label = "sqlite_bloom"
    verbose_name = "bloom"

    def ready(self) -> None:
        DatabaseWrapper.ops_class.compiler_module = f"{self.name}.compiler"
        connection_created.connect(_load)
        post_migrate.connect(_refresh, sender=self)
        # An earlier app may have run a query already.
        for connection in connections.all(initialized_only=True):
            connection.ops._cache = None  # the module of compilers that it found then
            if connection.connection is not None:
                _load(connection)
