"""Runs the SQL on standard input through the installed package, and prints its answers."""

import sqlite3
import sys

import sqlite_bloom

db = sqlite3.connect("python.db")
sqlite_bloom.load(db)
db.executescript(sys.stdin.read())
for (answer,) in db.execute("SELECT answer FROM answers"):
    print(answer)
