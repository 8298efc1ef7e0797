"""Seeded rows, and running a query with and without the skip table."""

import contextlib
import datetime
import json
import random
import uuid
from pathlib import Path
from unittest import mock

from django.db import connection, transaction
from django.test import TestCase
from django.test.utils import CaptureQueriesContext

import sqlite_bloom.django

from .models import Alert, Host, Log, Note

DATA = json.loads(Path(__file__).parent.with_name("rows.json").read_text("utf-8"))
ROWS = 1500
START = datetime.datetime(2025, 1, 1, tzinfo=datetime.timezone.utc)


def at(i):
    return START + datetime.timedelta(minutes=17 * i, microseconds=i % 3)


def request(i):
    return uuid.UUID(int=(i // 2 * 0x9E3779B97F4A7C15F39CC0605CEDC835) % 2**128)


def run_sql(sql):
    with connection.cursor() as cursor:
        return cursor.execute(sql).fetchall()


def without_skip_tables():
    return mock.patch.dict(sqlite_bloom.django._skip_tables, clear=True)


@contextlib.contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def make_log(rng, i):
    words = f"{rng.choice(DATA['words'])} order {i} {rng.choice(DATA['words'])}"
    return Log(
        id=i,
        host_id=rng.choice([None, 1, 2, 3]),
        parent_id=rng.choice([None, rng.randint(1, i)]),
        at=at(i),
        day=at(i).date(),
        request=request(i),
        trace=None if i % 50 == 0 else f"t{rng.randrange(300)}",
        message=None if i % 41 == 0 else words,
        level=rng.randrange(4),
        doc={"n": i} if i % 2 else rng.choice(DATA["documents"]),
    )


class Rows(TestCase):
    @classmethod
    def setUpTestData(cls):
        rng = random.Random(1)
        listed = "host_id, day, at, request, trace, json(doc), substrings(message)"
        arguments = f"{Log._meta.db_table}, {listed}, rows=32"
        run_sql(f"CREATE VIRTUAL TABLE logs_fast USING bloom_skip({arguments})")
        Host.objects.bulk_create(Host(id=i, name=f"web{i}") for i in range(1, 5))
        Log.objects.bulk_create(make_log(rng, i) for i in range(1, ROWS + 1))
        Note.objects.bulk_create(
            Note(log_id=rng.choice([None, rng.randint(1, ROWS)]), message=rng.choice(DATA["words"]))
            for _ in range(600)
        )
        for i in range(10):
            Alert.objects.create(
                at=at(i), day=at(i).date(), request=request(i), trace="t7", level=0,
                message=f"alert {i}: connection refused", severity=i,
            )  # fmt: skip

    def same(self, query, uses=None):
        """Return what `query` gives, which must be what Django alone gives."""
        with CaptureQueriesContext(connection) as captured:
            found = query()
        used = any("logs_fast" in statement["sql"] for statement in captured)
        with without_skip_tables():
            self.assertEqual(found, query())
        if uses is not None:
            self.assertEqual(used, uses, captured.captured_queries)
            self.assertTrue(found, "this query is meant to find something")
        return found

    def same_rows(self, queryset, uses=None):
        return self.same(lambda: list(queryset.order_by("pk").values_list()), uses)

    def assert_prunes(self, queryset):
        self.same_rows(queryset, uses=True)
        info = json.loads(run_sql("SELECT bloom_table_info('logs_fast')")[0][0])
        self.assertEqual(info["last_search"], "filters")
        self.assertLess(info["zones_read"] * 4, info["zones"])

    def same_write(self, write):
        """Return what `write` gives. It must leave the tables as Django alone leaves them."""

        def outcome():
            with undone():
                result = write()
                return result, [run_sql(f"SELECT * FROM {m._meta.db_table}") for m in (Log, Note)]

        return self.same(outcome)[0]
