import datetime
import sqlite3

import logs
import sqlalchemy
from sqlalchemy import JSON, Column, DateTime, Integer, Text, create_engine, func, select
from sqlalchemy.orm import Session, declarative_base
from timing import take_turns

from sqlite_bloom.sqlalchemy import SkipTable, install, json_contains

VERSIONS = f"SQLAlchemy {sqlalchemy.__version__} on SQLite {sqlite3.sqlite_version}"
Base = declarative_base()


class Columns:
    id = Column(Integer, primary_key=True)
    at = Column(DateTime)
    level = Column(Text)
    trace = Column(Text)
    message = Column(Text)
    doc = Column(JSON)


class PlainLog(Columns, Base):
    __tablename__ = "plain_logs"


class Log(Columns, Base):
    __tablename__ = "logs"


SkipTable("logs_fast", Log.level, Log.trace, substrings=Log.message, json=Log.doc)
engine = create_engine(f"sqlite:///{logs.PATH}")
install(engine)


def term(model, column, value):
    if column == "doc":
        field, value = value
        if model is PlainLog:
            extracted = model.doc["user", field]
            return (extracted.as_integer() if field == "id" else extracted.as_string()) == value
        return json_contains(model.doc, {"user": {field: value}})
    return model.message.contains(value) if column == "message" else getattr(model, column) == value


def run(model, search):
    terms = [term(model, search["column"], search["value"])]
    if search["times"]:
        terms.append(model.at.between(*map(datetime.datetime.fromisoformat, search["times"])))
    with Session(engine) as session:
        if search["ask"] == "count":
            return session.scalar(select(func.count()).select_from(model).where(*terms))
        page = select(model).where(*terms).order_by(getattr(model, search["ask"]).desc()).limit(50)
        return [row.id for row in session.scalars(page)]


def measure(searches):
    return take_turns(run, [PlainLog, Log], searches)
