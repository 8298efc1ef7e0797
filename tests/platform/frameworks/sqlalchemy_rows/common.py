"""Seeded rows, and running a statement on an engine with the helper and on one without."""

import datetime
import json
import os
import random
import sqlite3
import tempfile
import unittest
import uuid
from pathlib import Path

from sqlalchemy import (
    JSON,
    Column,
    Date,
    DateTime,
    ForeignKey,
    Integer,
    Text,
    TypeDecorator,
    Uuid,
    create_engine,
    event,
    insert,
)
from sqlalchemy.orm import Session, declarative_base, relationship

import sqlite_bloom
from sqlite_bloom.sqlalchemy import SkipTable, install

DATA = json.loads(Path(__file__).parent.with_name("rows.json").read_text("utf-8"))
ROWS = 1500
Base = declarative_base()


class Reversed(TypeDecorator):
    """Stores another text than the application's."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value, dialect):
        return value and value[::-1]


class Host(Base):
    __tablename__ = "hosts"
    id = Column(Integer, primary_key=True)
    name = Column(Reversed)
    logs = relationship("Log", back_populates="host", order_by="Log.id")


class Log(Base):
    __tablename__ = "logs"
    id = Column(Integer, primary_key=True)
    host_id = Column(ForeignKey(Host.id))
    parent_id = Column(ForeignKey("logs.id"))
    at = Column(DateTime, index=True)
    day = Column(Date)
    request = Column(Uuid)
    trace = Column("Trace", Text)
    message = Column(Text)
    level = Column(Integer)
    doc = Column(JSON(none_as_null=True))
    host = relationship(Host, back_populates="logs")


KEYS = Log.host_id, Log.at, Log.day, Log.request, Log.trace
# A search for texts has other SQL on a skip table with json(), so the tests are run both ways.
DOC = Log.doc if os.environ["LIST_JSON"] == "yes" else None
LOGS_FAST = SkipTable("logs_fast", *KEYS, substrings=Log.message, json=DOC, options=["rows=32"])
SkipTable("hosts_fast", substrings=Host.__table__.c.name)


def at(i):
    return datetime.datetime(2025, 1, 1) + datetime.timedelta(minutes=17 * i, microseconds=i % 3)


def request(i):
    return uuid.UUID(int=(i // 2 * 0x9E3779B97F4A7C15F39CC0605CEDC835) % 2**128)


def make_log(rng, i):
    words = f"{rng.choice(DATA['words'])} order {i} {rng.choice(DATA['words'])}"
    return {
        "id": i,
        "host_id": rng.choice([None, 1, 2, 3]),
        "parent_id": rng.choice([None, rng.randint(1, i)]),
        "at": at(i),
        "day": at(i).date(),
        "request": request(i),
        "trace": None if i % 50 == 0 else "07" if i == 7 else f"t{rng.randrange(300)}",
        "message": None if i % 41 == 0 else words,
        "level": rng.randrange(4),
        "doc": {"n": i} if i % 2 else rng.choice(DATA["documents"]),
    }


class Rows(unittest.TestCase):
    def setUp(self):
        self.path = Path(self.enterContext(tempfile.TemporaryDirectory()), "test.db")
        self.engine, self.plain = self.make_engine(), self.make_engine()
        install(self.engine)
        event.listen(self.plain, "connect", lambda db, record: sqlite_bloom.load(db))
        self.sent = []
        event.listen(self.engine, "before_cursor_execute", lambda *a: self.sent.append(a[2]))
        Base.metadata.create_all(self.engine)
        rng = random.Random(1)
        with Session(self.engine) as session, session.begin():
            session.add_all(Host(id=i, name=f"web server {i}") for i in range(1, 5))
            session.execute(insert(Log), [make_log(rng, i) for i in range(1, ROWS + 1)])

    def make_engine(self, **connect_args):
        engine = create_engine(f"sqlite:///{self.path}", connect_args=connect_args)
        self.addCleanup(engine.dispose)
        return engine

    def connect_rival(self):
        rival = sqlite3.connect(self.path, isolation_level=None)
        self.addCleanup(rival.close)
        sqlite_bloom.load(rival)
        return rival

    def same(self, work, uses=None):
        """Return what `work(session)` gives, which must be what SQLAlchemy alone gives."""
        self.sent.clear()
        with Session(self.engine) as session:
            found = work(session)
        with Session(self.plain) as session:
            self.assertEqual(found, work(session))
        if uses is not None:
            self.assertEqual(any("_fast" in sql for sql in self.sent), uses, self.sent)
            self.assertTrue(found, "this statement is meant to find something")
        return found

    def same_rows(self, statement, uses=None, **values):
        def rows(session):
            return sorted(map(repr, session.connection().execute(statement, values)))

        return self.same(rows, uses)

    def assert_prunes(self, statement, **values):
        self.same_rows(statement, uses=True, **values)
        with self.engine.connect() as connection:
            info = json.loads(
                connection.exec_driver_sql("SELECT bloom_table_info('logs_fast')").scalar()
            )
        self.assertEqual(info["last_search"], "filters")
        self.assertLess(info["zones_read"] * 4, info["zones"])
