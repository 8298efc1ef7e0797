"""Gives JSONField its `contains` lookup on SQLite.

This file must have this name: Django sends post_migrate only to an app that has a `models` module.
"""

from __future__ import annotations

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import JSONField
from django.db.models.fields.json import DataContains, KeyTransform
from django.db.models.sql.compiler import SQLCompiler
from django.db.utils import NotSupportedError


class JsonContains(DataContains):
    """PostgreSQL's containment. On other databases it is Django's own lookup."""

    def as_sqlite(
        self, compiler: SQLCompiler, connection: BaseDatabaseWrapper
    ) -> tuple[str, tuple[object, ...]]:
        # SQLite gives a key's value as SQL, where the JSON "7" and 7 or true and 1 look alike.
        if isinstance(self.lhs, KeyTransform) or isinstance(self.rhs, KeyTransform):
            raise NotSupportedError(
                "On SQLite, contains takes a whole JSONField: in place of doc__tags__contains=[1], "
                'write doc__contains={"tags": [1]}.'
            )
        document, document_params = self.process_lhs(compiler, connection)
        pattern, pattern_params = self.process_rhs(compiler, connection)
        return f"bloom_json_contains({document}, {pattern})", (*document_params, *pattern_params)


JSONField.register_lookup(JsonContains)
