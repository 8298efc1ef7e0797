"""The table of logs, twice: `logs` has a skip table, and `plain_logs` has none."""

import datetime
import json
import os
import random
import sqlite3

import sqlite_bloom

PATH = "bench.db"
ROWS = int(1_000_000 * float(os.environ.get("BENCH_SCALE", "1")))

EVENTS = [
    ("INFO", "gateway: GET /api/orders/{} returned 200 in {} ms"),
    ("INFO", "gateway: POST /api/carts/{}/items returned 201 in {} ms"),
    ("INFO", "accounts: user {} signed in from 10.0.4.{}"),
    ("INFO", "billing: invoice {} sent for {}.00 EUR"),
    ("DEBUG", "catalog: cache miss for product {}, loaded in {} ms"),
    ("WARN", "search: slow query {} read {} pages"),
]
FAILURE = "ERROR", "billing: job {}: connection refused by 10.0.9.{}"


def time_of(share):
    """The time at that share of the table, as Django and SQLAlchemy both store it."""
    step = datetime.timedelta(seconds=int(share * ROWS), microseconds=1)
    return str(datetime.datetime(2025, 1, 1) + step)


def make_row(rng, i):
    level, event = FAILURE if rng.randrange(500) == 0 else rng.choice(EVENTS)
    trace = f"{rng.getrandbits(128):032x}"
    message = (
        f"{event.format(rng.randrange(10**6), rng.randrange(250))} span={rng.getrandbits(64):016x}"
    )
    user = {"id": rng.randrange(ROWS), "plan": rng.choice(["free", "free", "pro"])}
    return i, time_of((i + 0.5) / ROWS), level, trace, message, json.dumps({"user": user})


def create():
    """Return a connection to the new database. The skip table is there from the first row."""
    db = sqlite3.connect(PATH)
    db.row_factory = sqlite3.Row
    sqlite_bloom.load(db)
    db.execute("PRAGMA journal_mode = WAL")
    for table in "logs", "plain_logs":
        db.executescript(f"""
            CREATE TABLE {table}(id INTEGER PRIMARY KEY, at DATETIME, level TEXT, trace TEXT,
                                 message TEXT, doc TEXT);
            CREATE INDEX {table}_by_time ON {table}(at)""")
    listed = "level, trace, json(doc), substrings(message)"
    db.execute(f"CREATE VIRTUAL TABLE logs_fast USING bloom_skip(logs, {listed})")
    rng = random.Random(1)
    with db:
        rows = (make_row(rng, i) for i in range(1, ROWS + 1))
        db.executemany("INSERT INTO logs VALUES (?, ?, ?, ?, ?, ?)", rows)
        db.execute("INSERT INTO plain_logs SELECT * FROM logs")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return db
