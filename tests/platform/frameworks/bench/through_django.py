import sqlite3

import django
import logs
from django.conf import settings
from django.db import models
from timing import take_turns

from sqlite_bloom.django import skip_table

VERSIONS = f"Django {django.__version__} on SQLite {sqlite3.sqlite_version}"

settings.configure(
    INSTALLED_APPS=["sqlite_bloom.django"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": logs.PATH}},
    USE_TZ=False,
)
django.setup()


class Columns(models.Model):
    at = models.DateTimeField()
    level = models.TextField()
    trace = models.TextField()
    message = models.TextField()
    doc = models.JSONField()

    class Meta:
        abstract = True


class PlainLog(Columns):
    class Meta:
        app_label, db_table = "bench", "plain_logs"


@skip_table("logs_fast")
class Log(Columns):
    class Meta:
        app_label, db_table = "bench", "logs"


def term(model, column, value):
    if column == "doc":
        field, value = value
        if model is PlainLog:
            return {f"doc__user__{field}": value}
        return {"doc__contains": {"user": {field: value}}}
    return {"message__icontains" if column == "message" else column: value}


def run(model, search):
    rows = model.objects.filter(**term(model, search["column"], search["value"]))
    if search["times"]:
        rows = rows.filter(at__range=search["times"])
    if search["ask"] == "count":
        return rows.count()
    return [row.id for row in rows.order_by("-" + search["ask"])[:50]]


def measure(searches):
    return take_turns(run, [PlainLog, Log], searches)
