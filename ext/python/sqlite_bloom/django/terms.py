"""Finds the terms of a query's WHERE that a skip table can search by."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from django.core.exceptions import EmptyResultSet, FullResultSet
from django.db.models.expressions import Col
from django.db.models.lookups import Exact, IExact, In, Lookup, PatternLookup
from django.db.models.sql import Query
from django.db.models.sql.compiler import SQLCompiler
from django.db.models.sql.where import AND, OR, WhereNode

from .._search import fold, like_texts, may_be_misread, may_cancel_other_terms
from .models import JsonContains

# A WhereNode, a Lookup or any other condition. Django has no types.
_Node = Any


def _required_terms(node: _Node) -> Iterator[_Node]:
    """Yield the terms that the node joins by AND."""
    is_group = isinstance(node, WhereNode) and not node.negated
    if is_group and (node.connector == AND or len(node.children) == 1):
        for child in node.children:
            yield from _required_terms(child)
    else:
        yield node


class Terms:
    """A query's WHERE, as it bears on one table of its FROM."""

    def __init__(self, compiler: SQLCompiler, alias: str) -> None:
        self._compiler = compiler
        self._alias = alias
        self._where = compiler.where or WhereNode()

    def _column_of(self, term: object) -> str | None:
        """Return the column of our table that a lookup tests, if it tests one as it is stored."""
        column = term.lhs if isinstance(term, Lookup) else None
        if isinstance(column, Col) and column.alias == self._alias:
            return fold(column.target.column)
        return None

    def _lookups_with_values(self, column: str | None, *kinds: type[Lookup]) -> Iterator[Lookup]:
        for term in _required_terms(self._where) if column else ():
            is_on_column = isinstance(term, kinds) and self._column_of(term) == column
            if is_on_column and term.rhs_is_direct_value():
                yield term

    def may_use_skip_table(self) -> bool:
        """A quick test, before the database is asked. Nothing beats a lookup by primary key."""
        return any(map(self._column_of, self._where.leaves())) and not any(
            isinstance(term, (Exact, In)) and self._column_of(term) and term.lhs.target.primary_key
            for term in _required_terms(self._where)
        )

    def _is_key_search(self, node: object, keys: frozenset[str]) -> bool:
        if isinstance(node, WhereNode):
            if node.negated or not node.children or node.connector not in (AND, OR):
                return False
            enough = any if node.connector == AND else all
            return enough(self._is_key_search(child, keys) for child in node.children)
        if not isinstance(node, (Exact, In)) or self._column_of(node) not in keys:
            return False
        is_other_table = isinstance(node.rhs, Col) and node.rhs.alias != self._alias
        return node.rhs_is_direct_value() or is_other_table or isinstance(node.rhs, Query)

    def has_key(self, keys: frozenset[str]) -> bool:
        """Return True if each row must have one of some values in a listed column."""
        return self._is_key_search(self._where, keys)

    def texts(self, column: str | None) -> list[str]:
        """Return the texts that the column must contain, the longest first."""
        texts = []
        for term in self._lookups_with_values(column, PatternLookup, IExact):
            # The SQL is what counts: a field or an application can change a lookup.
            sql, params = self._compiler.compile(term)
            like = rf"{self._compiler.compile(term.lhs)[0]} LIKE %s ESCAPE '\'"
            if sql == like and isinstance(params[0], str):
                texts += like_texts(params[0], "\\")
        return sorted(texts, key=len, reverse=True)

    def pattern(self, column: str | None) -> object:
        """Return the parameter of a JSON pattern that the column must contain, or None."""
        for term in self._lookups_with_values(column, JsonContains):
            sql, params = self._compiler.compile(term)
            if sql == f"bloom_json_contains({self._compiler.compile(term.lhs)[0]}, %s)":
                return params[0]
        return None

    @cached_property
    def _sql_of_terms(self) -> list[str]:
        compiled = []
        for term in _required_terms(self._where):
            with suppress(EmptyResultSet, FullResultSet):
                compiled.append(self._compiler.compile(term)[0])
        return compiled

    def are_all_required(self) -> bool:
        """Return False if one term's SQL can keep another from applying."""
        return not any(map(may_cancel_other_terms, self._sql_of_terms))

    def may_be_misread(self) -> bool:
        return any(map(may_be_misread, self._sql_of_terms))
