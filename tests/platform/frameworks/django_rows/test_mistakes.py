"""A skip table that is not what the model says gives the right rows or an error that says why."""

import sqlite3

from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError, connection, models
from django.test import TransactionTestCase

import sqlite_bloom
from sqlite_bloom.django import skip_table

from .common import Rows, run_sql, undone
from .models import Log, Page


def replace_skip_table(module):
    run_sql("DROP TABLE logs_fast")
    run_sql(f"CREATE VIRTUAL TABLE logs_fast USING {module}")


class Mistakes(Rows):
    query = Log.objects.filter(message__contains="refused")

    def test_a_missing_skip_table_gives_a_warning_and_the_rows(self):
        run_sql("DROP TABLE logs_fast")
        with self.assertWarnsRegex(RuntimeWarning, "logs_fast does not exist"):
            self.same_rows(self.query, uses=False)

    def test_a_text_is_never_searched_for_in_another_column(self):
        for column in "message", "trace", "message":
            with undone():  # so each has the same version of the schema
                replace_skip_table(f"bloom_skip(django_rows_log, substrings({column}))")
                self.same_rows(self.query, uses=column == "message")

    def test_a_temporary_table_with_the_base_tables_name_is_what_a_query_reads(self):
        table = Log._meta.db_table
        run_sql(f"CREATE TEMP TABLE {table} AS SELECT * FROM main.{table} LIMIT 300")
        self.same_rows(Log.objects.filter(message__contains="refused"), uses=False)

    def test_the_skip_table_of_another_table_is_refused(self):
        replace_skip_table("bloom_skip(django_rows_note, substrings(message))")
        with self.assertRaisesRegex(ImproperlyConfigured, "is a skip table of django_rows_note"):
            self.query.count()

    def test_another_kind_of_table_is_refused(self):
        replace_skip_table("bloom_set")
        with self.assertRaisesRegex(OperationalError, "logs_fast is not a bloom_skip table"):
            self.query.count()

    def test_the_decorator_explains_its_misuse(self):
        class Abstract(models.Model):
            class Meta:
                abstract = True

        with self.assertRaisesRegex(TypeError, "needs the name of a skip table"):
            skip_table(Log)
        with self.assertRaisesRegex(ImproperlyConfigured, "abstract Abstract has no table"):
            skip_table("x")(Abstract)
        with self.modify_settings(INSTALLED_APPS={"remove": "sqlite_bloom.django"}):
            self.assertRaisesRegex(ImproperlyConfigured, "INSTALLED_APPS", skip_table("x"), Log)


class Migrating(TransactionTestCase):
    def test_a_migration_between_planning_and_running_a_search_changes_no_row(self):
        run_sql("PRAGMA journal_mode = WAL")
        Page.objects.create(name="home", title="Welcome")
        other = sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)
        self.addCleanup(other.close)
        sqlite_bloom.load(other)
        create = "CREATE VIRTUAL TABLE by_title USING bloom_skip(django_rows_page, substrings({}))"
        other.execute(create.format("title"))
        self.addCleanup(other.execute, "DROP TABLE by_title")

        def migrate_first(execute, sql, *rest):
            self.assertIn("by_title", sql)
            other.executescript(f"DROP TABLE by_title; {create.format('name')}")
            return execute(sql, *rest)

        with connection.execute_wrapper(migrate_first):
            self.assertEqual(Page.objects.filter(title__contains="welcome").count(), 1)
