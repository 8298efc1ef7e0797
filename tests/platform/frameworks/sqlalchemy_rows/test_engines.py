"""Each kind of engine works, and a skip table that is not as declared is an error."""

import asyncio
import time

from sqlalchemy import Column, MetaData, Table, Text, func, inspect, select
from sqlalchemy.exc import ArgumentError, InvalidRequestError, OperationalError
from sqlalchemy.ext.asyncio import create_async_engine

from sqlite_bloom.sqlalchemy import SkipTable, install

from .common import LOGS_FAST, Base, Host, Log, Rows

FIND = select(Log.id).where(Log.message.contains("order 777 "))


class Engines(Rows):
    def test_an_asyncio_engine_prunes(self):
        async def search():
            engine = create_async_engine(f"sqlite+aiosqlite:///{self.path}")
            install(engine)
            try:
                async with engine.connect() as connection:
                    found = (await connection.scalars(FIND)).all()
                    return found, await connection.scalar(
                        select(func.bloom_table_info("logs_fast"))
                    )
            finally:
                await engine.dispose()

        found, info = asyncio.run(search())
        self.assertEqual(found, [777])
        self.assertIn('"last_search":"filters"', info)

    def test_a_first_write_waits_also_where_a_transaction_is_always_open(self):
        engine = self.make_engine(autocommit=False, timeout=0.3)
        install(engine)
        with engine.connect() as connection:
            self.assertIs(connection.connection.dbapi_connection.autocommit, False)
            self.connect_rival().execute("BEGIN IMMEDIATE")
            start = time.monotonic()
            with self.assertRaisesRegex(OperationalError, "database is locked"):
                connection.exec_driver_sql(
                    "DELETE FROM logs WHERE id IN (SELECT id FROM logs_fast)"
                )
            self.assertGreater(time.monotonic() - start, 0.27)

    def test_a_search_leaves_no_lock(self):
        with self.engine.connect() as connection:
            connection.scalars(FIND).all()
            self.connect_rival().execute("BEGIN EXCLUSIVE")

    def test_a_replaced_lower_decides(self):
        search = select(Log.id).where(Log.message.icontains("привет мир"))
        self.assertEqual(self.same_rows(search), [])
        for engine in self.engine, self.plain:
            with engine.connect() as connection:
                connection.connection.create_function(
                    "lower", 1, lambda text: text and text.lower()
                )
        self.same_rows(search, uses=True)

    def test_a_translated_schema_is_read_as_it_is(self):
        with self.engine.connect() as connection:
            connection.exec_driver_sql("ATTACH ':memory:' AS other")
            connection.exec_driver_sql(
                "CREATE TABLE other.logs AS SELECT 1 id, 'order 777 ' message"
            )
            connection.execution_options(schema_translate_map={None: "other"})
            self.assertEqual(connection.scalars(FIND).all(), [1])

    def test_drop_all_leaves_nothing(self):
        Base.metadata.drop_all(self.engine)
        self.assertEqual(inspect(self.engine).get_table_names(), [])


class Mistakes(Rows):
    def test_a_missing_skip_table_is_an_error_that_shows_how_to_create_it(self):
        with self.engine.begin() as connection:
            LOGS_FAST.drop(connection)
            with self.assertRaisesRegex(InvalidRequestError, "logs_fast does not exist") as caught:
                connection.execute(FIND)
            connection.exec_driver_sql(str(caught.exception).partition("ends with: ")[2])
        self.assert_prunes(FIND)

    def test_a_temporary_table_with_the_base_tables_name_is_an_error(self):
        with self.engine.connect() as connection:
            connection.exec_driver_sql("CREATE TEMP TABLE logs AS SELECT * FROM main.logs LIMIT 9")
            with self.assertRaisesRegex(InvalidRequestError, "temporary table hides logs"):
                connection.execute(select(Log).where(Log.trace == "t7"))

    def test_a_text_is_never_searched_for_in_another_column_or_table(self):
        self.assert_prunes(FIND)
        rival = self.connect_rival()
        for listed in "logs, substrings(trace)", "hosts, substrings(name)":
            rival.executescript(
                f"DROP TABLE logs_fast; CREATE VIRTUAL TABLE logs_fast USING bloom_skip({listed})"
            )
            with self.assertRaisesRegex(InvalidRequestError, "is not as its SkipTable says"):
                self.same_rows(FIND)

    def test_a_migration_between_the_check_and_the_search_changes_no_row(self):
        rival = self.connect_rival()
        rival.execute("PRAGMA journal_mode = WAL")
        migration = """DROP TABLE logs_fast;
            CREATE VIRTUAL TABLE logs_fast USING bloom_skip(logs, substrings(trace))"""

        def migrate_before_like_is_checked(sql):
            if "pragma_function_list" in sql:
                rival.executescript(migration)

        with self.engine.connect() as connection:
            connection.connection.set_trace_callback(migrate_before_like_is_checked)
            self.assertEqual(connection.scalars(FIND).all(), [777])
        self.assertRaises(InvalidRequestError, self.same_rows, FIND)

    def test_installing_twice_is_harmless_and_installing_late_is_an_error(self):
        install(self.engine)
        self.assert_prunes(FIND)
        self.plain.connect().close()
        install(self.plain)
        with self.assertRaisesRegex(InvalidRequestError, "before the engine first connects"):
            self.same_rows(FIND)

    def test_a_declaration_needs_columns_of_one_table_in_the_main_database(self):
        attached = Table("t", MetaData(), Column("k", Text), schema="other")
        for columns, why in (
            ([], "one or more columns"),
            ([Log.trace, Host.name], "all of one table"),
            (["trace"], "needs a table's column"),
            ([func.lower(Log.trace)], "needs a table's column"),
            ([attached.c.k], "of the main database"),
        ):
            self.assertRaisesRegex(ArgumentError, why, SkipTable, "x", *columns)
