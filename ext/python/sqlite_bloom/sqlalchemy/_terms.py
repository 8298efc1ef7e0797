"""Finds the terms of a SELECT's WHERE that a skip table can search by."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, cast

from sqlalchemy import (
    BinaryExpression,
    BindParameter,
    BooleanClauseList,
    ClauseElement,
    ColumnClause,
    Dialect,
    Function,
    Grouping,
    ScalarSelect,
    Select,
)
from sqlalchemy.sql import operators
from sqlalchemy.sql.elements import AsBoolean, TypeCoerce

from .._search import fold, may_be_misread, may_cancel_other_terms

_EQUALITIES = {operators.eq, operators.in_op}
# Each is a LIKE of the value, with or without a % at either end.
_LIKES = {
    operators.like_op,
    operators.ilike_op,
    operators.contains_op,
    operators.icontains_op,
    operators.startswith_op,
    operators.istartswith_op,
    operators.endswith_op,
    operators.iendswith_op,
}


def _required_terms(terms: Iterable[ClauseElement]) -> Iterator[ClauseElement]:
    """Yield what the terms join by AND."""
    for term in terms:
        if isinstance(term, BooleanClauseList) and term.operator is operators.and_:
            yield from _required_terms(term.clauses)
        elif isinstance(term, Grouping) or (
            isinstance(term, AsBoolean) and term.operator is operators.is_true
        ):
            yield from _required_terms([cast(ClauseElement, term.element)])
        else:
            yield term


class Terms:
    """A SELECT's WHERE, as it bears on the table that has the name `alias` in its FROM."""

    def __init__(self, select: Select[Any], alias: str, dialect: Dialect) -> None:
        self._required = list(_required_terms(select._where_criteria))
        self._alias = alias
        self._dialect = dialect

    def _column_of(self, operand: object) -> str | None:
        """Return the operand's name, if it is a column of our table.

        This goes by the table's name, as SQLite will. SQLAlchemy makes many copies of an alias.
        """
        if not isinstance(operand, ColumnClause) or operand.is_literal or operand.table is None:
            return None
        is_ours = getattr(operand.table, "name", None) == self._alias and not operand.table.schema
        return fold(operand.name) if is_ours else None

    def has_primary_key(self) -> bool:
        """Return True if rows are looked up by their primary key, which nothing beats."""
        return any(
            self._column_of(operand) and operand.primary_key and len(operand.table.primary_key) == 1
            for term in self._required
            if isinstance(term, BinaryExpression) and term.operator in _EQUALITIES
            for operand in (term.left, term.right)
        )

    def _is_key_search(self, term: ClauseElement, keys: frozenset[str]) -> bool:
        if isinstance(term, BooleanClauseList):  # an OR
            sides = [_required_terms([side]) for side in term.clauses]
            return all(any(self._is_key_search(part, keys) for part in side) for side in sides)
        if not isinstance(term, BinaryExpression):
            return False
        return term.operator in _EQUALITIES and any(
            self._column_of(key) in keys
            and self._column_of(value) is None
            and isinstance(value, (BindParameter, ColumnClause, ScalarSelect))
            for key, value in ((term.left, term.right), (term.right, term.left))
        )

    def has_key(self, keys: frozenset[str]) -> bool:
        """Return True if each row must have one of some values in a listed column."""
        return any(self._is_key_search(term, keys) for term in self._required)

    def likes(self, column: str | None) -> Iterator[tuple[BindParameter[Any], str | None]]:
        """Yield the value and the escape character of each LIKE that the column must match."""
        for term in self._required if column else ():
            if isinstance(term, BinaryExpression) and term.operator in _LIKES:
                escape = term.modifiers.get("escape")
                # lower() or an added % would change the meaning of these.
                is_odd = escape is not None and (escape in "%_" or escape.isalpha())
                is_ours = self._column_of(term.left) == column
                if is_ours and isinstance(term.right, BindParameter) and not is_odd:
                    yield term.right, escape

    def pattern(self, column: str | None) -> ClauseElement | None:
        """Return a JSON pattern that the column must contain."""
        for term in self._required if column else ():
            if isinstance(term, Function) and term.name == "bloom_json_contains":
                document, *_, pattern = term.clauses
                value = pattern.clause if isinstance(pattern, TypeCoerce) else pattern
                if self._column_of(document) == column and isinstance(value, BindParameter):
                    return pattern
        return None

    @cached_property
    def _sql_of_terms(self) -> list[str]:
        grouped = (term.self_group(against=operators.and_) for term in self._required)
        return [str(term.compile(dialect=self._dialect)) for term in grouped]

    def are_all_required(self) -> bool:
        """Return False if one term's SQL can keep another from applying."""
        return not any(map(may_cancel_other_terms, self._sql_of_terms))

    def may_be_misread(self) -> bool:
        return any(map(may_be_misread, self._sql_of_terms))
