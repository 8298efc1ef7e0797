"""Times the same searches through each framework, on a table with a skip table and on its twin.

A framework's module has `measure(searches)`. For each search it gives the plain table's result and
processor time, and then ours.
"""

import importlib
import json
import random
import statistics
import sys

import logs

ROUNDS = 7
FRAMEWORKS = ["django", "sqlalchemy", "knex"]

# Each has a name, a column, and the value to search for, given a random row of the time range.
# A JSON value is a field of doc's user. The plain query finds it by the framework's JSON path.
RARE = [
    ("a rare key", "trace", lambda row: row["trace"]),
    ("a rare text: 12 hex digits", "message", lambda row: row["message"][-14:-2]),
    ("a rare text: words and a number", "message", lambda row: row["message"][:32]),
    ("a rare JSON value", "doc", lambda row: ["id", json.loads(row["doc"])["user"]["id"]]),
]
COMMON = [
    ("a text in 0.2% of rows", "message", lambda row: "connection refused"),
    ("a key in 67%", "level", lambda row: "INFO"),
    ("a text in 33%", "message", lambda row: "returned 20"),
    ("a JSON value in 67%", "doc", lambda row: ["plan", "free"]),
]
# Each has a name, what it asks for, and its time range as shares of the table.
QUERIES = [
    ("newest 50 by id", "id", None),
    ("newest 50 by time", "at", None),
    ("the same in a time range of half the rows", "at", (0.25, 0.75)),
    ("the same in a time range of 1% of the rows", "at", (0.5, 0.51)),
    ("count", "count", None),
]


def make_searches(db, column, value_of, ask, shares):
    rng = random.Random(2)
    first, last = (int(share * logs.ROWS) for share in shares or (0, 1))
    times = shares and [logs.time_of(share) for share in shares]
    for _ in range(ROUNDS):
        row = db.execute("SELECT * FROM logs WHERE id = ?", [rng.randrange(first + 1, last)])
        yield {"column": column, "value": value_of(row.fetchone()), "ask": ask, "times": times}


def report(measure, searches, name, is_rare):
    results = measure(searches)
    for search, (plain_rows, _, our_rows, _) in zip(searches, results):
        if our_rows != plain_rows or (is_rare and not plain_rows):
            sys.exit(f"{search} gave {our_rows}, and the plain table {plain_rows}")
    plain, ours = (1000 * statistics.median(result[i] for result in results) for i in (1, 3))
    is_met = ours * 50 <= plain if is_rare else ours <= 2 * plain + 1
    missed = "  misses 50x" if is_rare else "  misses 2x + 1 ms"
    note = "" if is_met or searches[0]["ask"] == "count" else missed
    print(f"    {name:34}{plain:9.2f} ms{ours:9.2f} ms{plain / ours:9.2f}x{note}", flush=True)


def main():
    db = logs.create()
    for framework in sys.argv[1:] or FRAMEWORKS:
        if framework not in FRAMEWORKS:
            sys.exit(f"There is no framework {framework}. ONLY may name: {' '.join(FRAMEWORKS)}")
        module = importlib.import_module(f"through_{framework}")
        print(f"\n{module.VERSIONS}, {logs.ROWS:,} rows: plain, with the helper, times faster")
        for query, ask, shares in QUERIES:
            print(f"  {query}")
            for case in RARE + COMMON:
                name, column, value_of = case
                searches = list(make_searches(db, column, value_of, ask, shares))
                report(module.measure, searches, name, case in RARE)


main()
