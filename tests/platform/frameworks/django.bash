#!/usr/bin/env bash
# The page's Django project, made and migrated by Django's own commands.

manage() {
  python3 manage.py "$@"
}

start_django_project() {
  use_python
  python3 -m django startproject site_config .
  manage startapp logs
  echo 'INSTALLED_APPS += ["logs"]' >>site_config/settings.py
  save_examples Django python
  cp page/logs/*.py logs
  manage makemigrations logs
  cp page/logs/migrations/*.py logs/migrations
  manage migrate
  run_django "
Log.objects.bulk_create(Log(trace=f't{i}', message=f'order {i} paid') for i in range(20000))
Log.objects.create(trace='7f3a', message='db: 100% Connection refused')
Log.objects.filter(trace='t5').update(trace='7f3a')"
}

run_django() {
  DJANGO_SETTINGS_MODULE=site_config.settings python3 -c "import django, os; django.setup()
from django.db import connection, migrations
from logs.models import *
def show(rows):
    ids = [row.id for row in rows.order_by('id')]
    print(*ids, connection.connection.execute(os.environ['LAST_SEARCH']).fetchone()[0])
$1"
}

django_searches_prune() {
  prints $'6 20001 filters pruned\n20001 filters pruned' run_django "
show(with_trace('7f3a')); show(containing('100% connection'))"
}

# add_django_migration NAME PREVIOUS OPERATIONS
add_django_migration() {
  cat >"logs/migrations/$1.py" <<END
from django.db import migrations, models
class Migration(migrations.Migration):
    dependencies = [("logs", "$2")]
    operations = [$3]
END
}

test_django_prunes_after_migrating_forwards_and_back() {
  start_django_project
  django_searches_prune

  sed -i 's/^    message = .*/&\n    level = models.IntegerField(default=0)/' logs/models.py
  manage makemigrations logs --name level
  manage sqlmigrate logs 0003 | grep 'DROP TABLE "logs_log"'
  manage migrate
  django_searches_prune
  manage makemigrations --check

  manage migrate logs zero
  prints 0 shell db.sqlite3 "SELECT count(*) FROM sqlite_master WHERE name LIKE 'logs%'"
}

test_django_renames_a_listed_column_as_the_page_says() {
  start_django_project
  add_django_migration 0003_rename 0002_logs_fast '
    migrations.RunSQL("DROP TABLE logs_fast"),
    migrations.RenameField("log", "message", "line"),
    migrations.AlterField("log", "line", models.CharField(max_length=200)),
    migrations.RunSQL("CREATE VIRTUAL TABLE logs_fast USING bloom_skip(logs_log, trace, substrings(line))")'
  sed -i 's/^    message = .*/    line = models.CharField(max_length=200)/' logs/models.py
  manage migrate
  django_searches_prune
}

# Django's test runner migrates a database in memory, and empties it by rollbacks and by flush.
test_django_runs_an_applications_own_tests() {
  start_django_project
  cat >logs/tests.py <<'END'
from django.test import TestCase, TransactionTestCase
from logs.models import Log, containing, with_trace

class Searches:
    def test_first(self):
        self.assertFalse(with_trace("t7"))
        Log.objects.bulk_create(Log(trace=f"t{i}", message=f"order {i} paid") for i in range(3000))
        self.assertEqual(with_trace("t7").get(), containing("ORDER 7 ").get())
    test_again = test_first

class RolledBack(Searches, TestCase): pass
class Flushed(Searches, TransactionTestCase): pass
END
  manage test logs 2>&1 | tee report
  grep 'Ran 4 tests' report
}
