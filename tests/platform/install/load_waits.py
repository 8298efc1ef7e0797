"""After `load`, a transaction's first write waits for a rival, and `load` itself does no harm."""

import contextlib
import sqlite3
import tempfile
import time
import unittest
from pathlib import Path

import sqlite_bloom

SCHEMA = """
CREATE TABLE t(id INTEGER PRIMARY KEY, k TEXT COLLATE NOCASE, n);
INSERT INTO t VALUES (1, 'a', 0), (2, 'b', 0);
CREATE VIRTUAL TABLE "t ""fast" USING BLOOM_SKIP(t, k);
CREATE VIRTUAL TABLE seen USING bloom_set;
CREATE VIRTUAL TABLE parts USING bloom_index"""
UPDATE = """UPDATE t SET n = 1 WHERE id IN (SELECT id FROM "t ""fast" WHERE k = 'a')"""
TIMEOUT = 0.3


class WithRollbackJournal(unittest.TestCase):
    journal_mode = "DELETE"

    def setUp(self):
        self.path = Path(self.enterContext(tempfile.TemporaryDirectory()), "test.db")
        self.rival = self.connect_and_load()
        self.rival.executescript(f"PRAGMA journal_mode = {self.journal_mode}; {SCHEMA}")

    def connect(self, path=None, timeout=TIMEOUT):
        db = sqlite3.connect(path or self.path, timeout=timeout, isolation_level=None)
        return self.enterContext(contextlib.closing(db))

    def connect_and_load(self, **options):
        db = self.connect(**options)
        sqlite_bloom.load(db)
        self.assertFalse(db.in_transaction)
        return db

    def assert_waits(self, db, write=UPDATE):
        self.rival.execute("BEGIN IMMEDIATE")
        db.execute("BEGIN")
        start = time.monotonic()
        with self.assertRaisesRegex(sqlite3.OperationalError, "database is locked"):
            db.execute(write)
        self.assertGreaterEqual(time.monotonic() - start, TIMEOUT * 0.9)
        self.rival.execute("COMMIT")
        db.execute(write)
        db.execute("COMMIT")

    def test_the_first_write_waits_with_each_kind_of_table(self):
        for write in UPDATE, "INSERT INTO seen VALUES (1)", "DELETE FROM parts WHERE rowid = 1":
            self.assert_waits(self.connect_and_load(), write)
        self.assertEqual(self.rival.execute("SELECT n FROM t").fetchall(), [(1,), (0,)])

    def test_it_waits_whatever_the_connections_factories(self):
        db = self.connect()
        db.row_factory, db.text_factory = lambda cursor, row: None, bytes
        sqlite_bloom.load(db)
        self.assertIs(db.text_factory, bytes)
        self.assert_waits(db)

    def test_it_waits_in_an_attached_database(self):
        db = self.connect(":memory:")
        db.execute('ATTACH ? AS "an ""other"', [str(self.path)])
        sqlite_bloom.load(db)
        self.assert_waits(db)

    def test_it_waits_right_after_another_connection_changed_the_schema(self):
        db = self.connect_and_load()
        self.rival.execute("ALTER TABLE t ADD COLUMN extra")
        self.assert_waits(db)

    def test_it_waits_when_loaded_again_after_the_schema_was_read_anew(self):
        db = self.connect_and_load()
        self.rival.execute("ALTER TABLE t ADD COLUMN extra")
        db.execute("SELECT * FROM t").fetchall()
        sqlite_bloom.load(db)
        self.assert_waits(db)

    def test_it_waits_beside_broken_tables(self):
        self.rival.executescript("""
            CREATE TABLE gone(k); CREATE VIRTUAL TABLE orphan USING bloom_skip(gone, k);
            DROP TABLE gone; DROP TABLE orphan_state;
            PRAGMA writable_schema = ON;
            INSERT INTO sqlite_master(rowid, type, name, tbl_name, rootpage, sql) VALUES
              (0, 'table', 'x', 'x', 0, 'CREATE VIRTUAL TABLE x USING not_bloom_skip')""")
        self.assert_waits(self.connect_and_load())

    def test_load_inside_a_transaction_takes_no_lock(self):
        db = self.connect()
        db.execute("BEGIN")
        sqlite_bloom.load(db)
        self.rival.execute("UPDATE t SET n = 2")
        self.assertEqual(db.execute("UPDATE t SET n = 3 WHERE n = 2").rowcount, 2)

    def test_load_gives_up_on_a_locked_database_and_keeps_the_timeout(self):
        self.rival.executescript("PRAGMA locking_mode = EXCLUSIVE; UPDATE t SET n = 2")
        db = self.connect_and_load(timeout=86400)
        self.assertEqual(db.execute("PRAGMA busy_timeout").fetchone(), (86400000,))
        self.rival.close()
        self.assertEqual(db.execute(UPDATE).rowcount, 1)

    def test_a_collation_can_be_added_after_load(self):
        self.rival.create_collation("same", lambda a, b: 0)
        self.rival.execute("ALTER TABLE t ADD COLUMN extra COLLATE same")
        db = self.connect_and_load()
        db.create_collation("same", lambda a, b: 0)
        self.assertEqual(db.execute(UPDATE).rowcount, 1)

    def test_a_new_database_can_still_be_set_up(self):
        path = self.path.with_name("new.db")
        db = self.connect_and_load(path=path)
        self.assertEqual(path.stat().st_size, 0)
        settings = {"encoding": "UTF-16le", "page_size": 512, "auto_vacuum": 1}
        for name, value in settings.items():
            db.execute(f"PRAGMA {name} = {value!r}")
        db.execute("CREATE TABLE t(k)")
        for name, value in settings.items():
            self.assertEqual(db.execute(f"PRAGMA {name}").fetchone(), (value,))

    def test_load_works_on_a_file_that_it_cannot_read_as_before_a_key_is_given(self):
        path = self.path.with_name("encrypted.db")
        path.write_bytes(bytes(range(256)) * 32)
        db = self.connect_and_load(path=path)
        self.assertIn("bloom_check", [row[0] for row in db.execute("PRAGMA function_list")])

    def test_load_works_under_an_authorizer_that_denies_pragmas(self):
        db = self.connect()
        db.set_authorizer(lambda action, *names: action == sqlite3.SQLITE_PRAGMA)
        sqlite_bloom.load(db)
        db.set_authorizer(None)
        self.assertEqual(db.execute(UPDATE).rowcount, 1)


class WithWal(WithRollbackJournal):
    journal_mode = "WAL"


unittest.main()
