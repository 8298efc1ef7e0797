import uuid

from django.db import models

from sqlite_bloom.django import skip_table


class Host(models.Model):
    name = models.TextField()


@skip_table("logs_fast")
class Log(models.Model):
    host = models.ForeignKey(Host, models.CASCADE, null=True, related_name="logs")
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="children")
    at = models.DateTimeField(db_index=True)
    day = models.DateField()
    request = models.UUIDField()
    trace = models.TextField(null=True, db_column="Trace")
    message = models.TextField(null=True)
    level = models.IntegerField()
    doc = models.JSONField(null=True)


class Note(models.Model):
    log = models.ForeignKey(Log, models.CASCADE, null=True, related_name="notes")
    message = models.TextField()


class Alert(Log):
    severity = models.IntegerField()


class ProxyLog(Log):
    class Meta:
        proxy = True


@skip_table("by_name")
@skip_table("by_title")
class Page(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    name = models.TextField()
    title = models.TextField()
