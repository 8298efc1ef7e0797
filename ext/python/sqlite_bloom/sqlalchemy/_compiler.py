"""SQLite's compiler, with a skip table in FROM where it helps. _search.py has the idea.

SQLAlchemy keeps a statement's SQL, and runs it again with other values and on other connections. So
nothing here looks at a value or at the database. _engine.py does that for each run.
"""

# SQLAlchemy's visit methods have no types.
# mypy: allow-untyped-calls

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from sqlalchemy import CTE, Alias, FromClause, Join, Select, String, Table, TextClause
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler
from sqlalchemy.sql.selectable import NamedFromClause

from .._search import fold, search_arguments
from ._schema import SkipTable, skip_tables_of
from ._terms import Terms

# The SQL function (pattern, escape, rank) that gives a LIKE pattern's longest text for rank 0.
LIKE_TEXT = "bloom_like_text"
_TEXTS_OF_A_LIKE = 2
_ROWID = re.compile(r"rowid|\boid\b", re.IGNORECASE)


def _names(items: Iterable[FromClause]) -> set[str]:
    return {item.name for item in items if isinstance(item, NamedFromClause)}


def _selects_rowid_as_text(select: Select[Any]) -> bool:
    """SQLite names that result after the base table's primary key, but a virtual table's rowid."""
    return any(isinstance(c, TextClause) and _ROWID.search(c.text) for c in select._raw_columns)


class _PlainCompiler(SQLiteCompiler):
    """Compiles the whole statement without skip tables."""

    @cached_property
    def with_names(self) -> set[str]:
        """The names that WITH clauses give. SQLAlchemy's own list lacks the nested ones."""
        return set()

    def visit_cte(self, cte: CTE, *args: Any, **kw: Any) -> str | None:
        self.with_names.add(fold(cte.name))
        return super().visit_cte(cte, *args, **kw)


class Compiler(SQLiteCompiler):
    has_texts = False

    @cached_property
    def skip_tables(self) -> set[SkipTable]:
        """Those that the statement searches."""
        return set()

    def visit_alias(self, alias: Alias, *args: Any, **kw: Any) -> str:
        # An alias of an alias gives the table the outer name, so it is left as it is.
        is_inner = getattr(kw.get("enclosing_alias"), "element", None) is alias
        if isinstance(alias.element, Table) and not is_inner:
            kw["bloom_alias"] = alias.name
        sql: str = super().visit_alias(alias, *args, **kw)
        return sql

    def visit_table(self, table: Table, *args: Any, **kw: Any) -> str:
        sql: str = super().visit_table(table, *args, **kw)
        if not (kw.get("asfrom") and isinstance(table, Table) and skip_tables_of(table)):
            return sql
        if sql != self.preparer.quote(table.name):  # it has a schema or a hint
            return sql
        is_aliased = getattr(kw.get("enclosing_alias"), "element", None) is table
        alias = kw.get("bloom_alias") if is_aliased else table.name
        search = alias and self._choose_search(table, alias, kw.get("literal_binds", False))
        if not search:
            return sql
        return search if is_aliased else f"{search} AS {sql}"

    def _is_only_reading(self) -> bool:
        is_write = self.isinsert or self.isupdate or self.isdelete
        return getattr(self.statement, "is_select", False) and not is_write

    def _joins(self) -> list[Join]:
        return [item for item in self.stack[-1]["asfrom_froms"] if isinstance(item, Join)]

    def _is_outer_joined(self, alias: str) -> bool:
        """SQLite would search such a table once for each row, and without WHERE's terms."""
        return any(
            join.full or (join.isouter and alias in _names(join.right._from_objects))
            for join in self._joins()
        )

    def _is_first_table(self, alias: str) -> bool:
        joined = _names(item for join in self._joins() for item in join.right._from_objects)
        return _names(self.stack[-1]["asfrom_froms"]) - joined == {alias}

    def _choose_search(self, table: Table, alias: str, literal_binds: bool) -> str | None:
        select = self.stack[-1]["selectable"] if self._is_only_reading() else None
        if not isinstance(select, Select) or select._hints or self._is_outer_joined(alias):
            return None
        if _selects_rowid_as_text(select):
            return None
        terms = Terms(select, alias, self.dialect)
        for skip in () if terms.has_primary_key() else skip_tables_of(table):
            is_first = self._is_first_table(alias)
            arguments = self._arguments(skip, terms, literal_binds) if is_first else {}
            search = self._search(skip, terms, arguments)
            if search and not terms.may_be_misread() and not self._is_hidden_by_with(skip):
                self.skip_tables.add(skip)
                return search
        return None

    @cached_property
    def _plain(self) -> _PlainCompiler:
        return _PlainCompiler(self.dialect, self.statement)

    def _is_hidden_by_with(self, skip: SkipTable) -> bool:
        return not self._plain.with_names.isdisjoint((skip.definition.table, fold(skip.name)))

    def _arguments(self, skip: SkipTable, terms: Terms, literal_binds: bool) -> dict[str, str]:
        """Return the SQL of the value for each of the skip table's hidden columns."""
        pattern = terms.pattern(skip.definition.json)
        likes = list(terms.likes(skip.definition.substrings))
        if (pattern is None and not likes) or not terms.are_all_required():
            return {}
        self.has_texts |= bool(likes)
        texts = [
            f"{LIKE_TEXT}({self.process(value, literal_binds=literal_binds)}, "
            f"{self.render_literal_value(escape or '', String())}, {rank})"
            for rank in range(_TEXTS_OF_A_LIKE)
            for value, escape in likes
        ]
        if pattern is None:
            return search_arguments(None, texts)
        return search_arguments(self.process(pattern, literal_binds=literal_binds), texts)

    def _search(self, skip: SkipTable, terms: Terms, arguments: dict[str, str]) -> str | None:
        """Return the skip table as an item of FROM, or None if it would not prune."""
        name = self.preparer.quote(skip.name)
        if arguments and (skip.definition.json is None or "bloom_pattern" in arguments):
            return f"{name}({', '.join(arguments.values())})"
        # With json(), a call must start with a pattern. A subquery need not, but has no rowid.
        if arguments and not _ROWID.search(self._plain.string):
            tests = " AND ".join(f"{column} = {value}" for column, value in arguments.items())
            return f"(SELECT * FROM {name} WHERE {tests})"
        return name if terms.has_key(skip.definition.keys) else None
