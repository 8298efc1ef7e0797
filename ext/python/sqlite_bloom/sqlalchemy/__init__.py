"""bloom for SQLAlchemy 2. Declare a `SkipTable` beside the model, and `install` on the engine."""

from ._engine import install
from ._schema import SkipTable, json_contains

__all__ = ["SkipTable", "install", "json_contains"]
