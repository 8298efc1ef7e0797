"""What the helpers for Django and SQLAlchemy share. ext/node/search.js is the same for knex.

The application's own WHERE defines the rows. A helper puts the skip table in the base table's place
in FROM, under the same alias, and tells it which texts and JSON pattern to search for:

    SELECT ... FROM logs_fast AS logs
    WHERE logs.message LIKE '%refused%' AND logs.bloom_text1 = 'refused' ORDER BY ... LIMIT ...

The skip table has the base table's rows, and each text or pattern follows from a term that WHERE
joins by AND. So the search leaves out only rows that WHERE would reject.

A text or pattern is searched for only in FROM's first table. SQLite takes every search for a rare
one and starts a join there, which for a common text can cost a scan where the join needed none.
"""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from ._queries import fetch_all

_Value = TypeVar("_Value")
_MAX_ARGUMENTS = 4


class Definition(NamedTuple):
    """What a skip table lists. The names are folded by `fold`."""

    table: str
    keys: frozenset[str]
    substrings: str | None
    json: str | None


def fold(name: str) -> str:
    """Return a name as SQLite compares it, with A to Z in lower case."""
    return name.encode().lower().decode()


# bloom_table_info counts rows, so it is asked again only when the schema has changed. A rollback
# can use a schema's version twice, which is why the table's SQL is part of the stamp.
_STAMP_QUERY = """SELECT schema_version, sql FROM pragma_schema_version, main.sqlite_master
    WHERE type = 'table' AND name = ? COLLATE NOCASE"""
_known: dict[str, tuple[object, Definition]] = {}


def read_definition(connection: sqlite3.Connection, name: str) -> Definition | None:
    """Return what a skip table lists, or None if there is no such table. Hold a snapshot."""
    stamp = fetch_all(connection, _STAMP_QUERY, name)
    if not stamp:
        return None
    known = _known.get(name)
    if known and known[0] == stamp:
        return known[1]
    info = json.loads(fetch_all(connection, "SELECT bloom_table_info(?)", name)[0][0])
    if info["type"] != "bloom_skip":
        raise connection.OperationalError(f"sqlite_bloom: {name} is not a bloom_skip table")
    substrings, document = info["substrings"], info.get("json")
    definition = Definition(
        fold(info["table"]),
        frozenset(map(fold, info["columns"])),
        substrings and fold(substrings),
        document and fold(document),
    )
    _known[name] = stamp, definition
    return definition


def is_hidden_by_temp(connection: sqlite3.Connection, table: str, skip_table: str) -> bool:
    """Return True if a query that names either table would read a temporary one."""
    query = """SELECT 1 FROM temp.sqlite_master
        WHERE type IN ('table', 'view') AND name COLLATE NOCASE IN (?, ?)"""
    return bool(fetch_all(connection, query, table, skip_table))


def has_builtin_like(connection: sqlite3.Connection) -> bool:
    """Return False if like() or lower() is replaced, as by ICU, and so may match other texts."""
    query = "SELECT 1 FROM pragma_function_list WHERE name IN ('like', 'lower') AND NOT builtin"
    return not fetch_all(connection, query)


# LIKE reads malformed UTF-8 as these characters, so they can match other bytes than their own.
_INEXACT = re.compile("[\x80-\xbf\ufffd-\uffff]")


def like_texts(pattern: str, escape: str | None) -> list[str]:
    """Return the texts that every match of a LIKE pattern contains, the longest first."""
    texts = [""]
    is_escaped = False
    for character in pattern.partition("\0")[0]:  # LIKE stops at a NUL
        if character == escape and not is_escaped:
            is_escaped = True
            continue
        if (character in "%_" and not is_escaped) or _INEXACT.match(character):
            texts.append("")
        else:
            texts[-1] += character
        is_escaped = False
    return sorted(filter(None, texts), key=len, reverse=True)


_TOKENS = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|[();]|--|/\*|\w+""")
_CANCELLING_WORD = re.compile("or|group|having|window|order|limit|union|intersect|except")


def may_cancel_other_terms(sql: str) -> bool:
    """Return True for a term of WHERE that is more than one whole expression, or has an outer OR.

    Frameworks paste some SQL as it is written. After `a OR b`, `a ORDER BY b`, `NOT (a` or a
    comment, `AND c` need not hold for a row.
    """
    depth = 0
    for token in _TOKENS.findall(fold(sql)):
        depth += (token in ("(", "case")) - (token in (")", "end"))
        is_outer_word = depth == 0 and _CANCELLING_WORD.fullmatch(token)
        if depth < 0 or token in ("--", "/*", ";") or is_outer_word:
            return True
    return depth > 0


_IN_SUBQUERY = re.compile(r"(\)?)\s*\bin\b\s*(?:[^\s(]|[\s(]*(?:select|with)\b)", re.IGNORECASE)


def may_be_misread(sql: str) -> bool:
    """Return True for a term of WHERE that a virtual table may compare unlike an ordinary one.

    That is `(a, b) IN (SELECT ...)`, and before SQLite 3.38 every IN with a subquery. The results
    can differ where the two sides differ in type or collation.
    """
    is_old_host = sqlite3.sqlite_version_info < (3, 38)
    return any(is_old_host or parenthesis for parenthesis in _IN_SUBQUERY.findall(sql))


def search_arguments(pattern: _Value | None, texts: Sequence[_Value]) -> dict[str, _Value]:
    """Return the hidden columns that a search sets, in the order of a call's arguments."""
    arguments = {} if pattern is None else {"bloom_pattern": pattern}
    for number, text in enumerate(texts[: _MAX_ARGUMENTS - len(arguments)], 1):
        arguments[f"bloom_text{number}"] = text
    return arguments
