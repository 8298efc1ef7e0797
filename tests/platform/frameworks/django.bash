#!/usr/bin/env bash
# The page's Django project, made and migrated by Django's own commands.
: "${root:?}"

manage() {
  python3 manage.py "$@"
}

start_django_project() {
  use_python
  python3 -m django startproject site_config .
  manage startapp logs
  echo 'INSTALLED_APPS += ["logs"]' >>site_config/settings.py
  save_examples Django python
  cat page/settings.py >>site_config/settings.py
  cp page/search.py .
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
from search import *
def show(rows):
    ids = [row.id for row in rows]
    print(*ids, connection.connection.execute(os.environ['LAST_SEARCH']).fetchone()[0])
$1"
}

django_searches_prune() {
  prints $'6 20001 filters pruned\n20001 filters pruned' run_django "
show(with_trace.order_by('id')); show(newest_refused)"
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

# A skip table can be out of step with a migration's models.
test_django_migrations_read_the_base_table() {
  start_django_project
  add_django_migration 0003_data 0002_logs_fast '
    migrations.AddField("log", "level", models.IntegerField(default=0)),
    migrations.RunPython(lambda apps, editor: print(
      apps.get_model("logs", "Log").objects.filter(trace="7f3a").explain()))'
  manage migrate | grep 'SCAN logs_log$'
}

test_django_renames_a_listed_column_as_the_page_says() {
  start_django_project
  add_django_migration 0003_rename 0002_logs_fast '
    migrations.RunSQL("DROP TABLE logs_fast"),
    migrations.RenameField("log", "message", "line"),
    migrations.AlterField("log", "line", models.CharField(max_length=200)),
    migrations.RunSQL("CREATE VIRTUAL TABLE logs_fast USING bloom_skip(logs_log, trace, substrings(line))")'
  sed -i 's/^    message = .*/    line = models.CharField(max_length=200)/' logs/models.py
  sed -i 's/message__/line__/' search.py
  manage migrate
  django_searches_prune
}

# Django's test runner migrates a database in memory, and empties it by rollbacks and by flush.
test_django_runs_an_applications_own_tests() {
  start_django_project
  cat >logs/tests.py <<'END'
from django.test import TestCase, TransactionTestCase
from logs.models import Log

class Searches:
    def test_first(self):
        self.assertFalse(Log.objects.filter(trace="t7"))
        Log.objects.bulk_create(Log(trace=f"t{i}", message=f"order {i} paid") for i in range(3000))
        self.assertEqual(Log.objects.get(trace="t7"), Log.objects.get(message__contains="ORDER 7 "))
        self.assertIn("prune by trace", Log.objects.filter(trace="t7").explain())
    test_again = test_first

class RolledBack(Searches, TestCase): pass
class Flushed(Searches, TransactionTestCase): pass
END
  manage test logs 2>&1 | tee report
  grep 'Ran 4 tests' report
}

test_django_gives_the_same_rows_with_a_skip_table() {
  use_python
  cp -R "$root"/tests/platform/frameworks/{django_rows,rows.json} .
  python3 -m django test --noinput --settings django_rows.settings django_rows
}
