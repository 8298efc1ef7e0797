"""bloom for Django. Add "sqlite_bloom.django" to INSTALLED_APPS, and `@skip_table` to a model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Callable, TypeVar

from django.apps import apps as registry  # `apps` is a module of this package
from django.core.exceptions import ImproperlyConfigured

if TYPE_CHECKING:
    from django.db.models import Model

__all__ = ["skip_table"]

_ModelClass = TypeVar("_ModelClass", bound="type[Model]")

# The names of each base table's skip tables.
_skip_tables: dict[str, list[str]] = {}


def skip_table(name: str) -> Callable[[_ModelClass], _ModelClass]:
    """Name a skip table of a model's table. The model's queries then use it where it helps."""
    if not isinstance(name, str):
        raise TypeError('skip_table needs the name of a skip table, as in @skip_table("logs_fast")')

    def register(model: _ModelClass) -> _ModelClass:
        if not registry.is_installed(__name__):
            raise ImproperlyConfigured(f'@skip_table needs "{__name__}" in INSTALLED_APPS')
        if model._meta.abstract:
            raise ImproperlyConfigured(f"@skip_table: the abstract {model.__name__} has no table")
        _skip_tables.setdefault(model._meta.db_table, []).append(name)
        return model

    return register
