#!/usr/bin/env bash
# The page's SQLAlchemy models, with migrations that Alembic generates.
: "${root:?}"

run_sqlalchemy() {
  python3 -c "import os
from sqlalchemy import orm, text
from models import *
from search import *
session = orm.Session(engine)
def show(query):
    ids = [row.id for row in session.scalars(query)]
    print(*ids, session.scalar(text(os.environ['LAST_SEARCH'])))
$1
session.commit()"
}

sqlalchemy_searches_prune() {
  prints $'6 20001 filters pruned\n20001 filters pruned' run_sqlalchemy "
show(with_trace.order_by(Log.id)); show(newest_refused)"
}

test_alembic_keeps_blooms_tables_and_prunes_after_migrating() {
  use_python
  save_examples 'SQLAlchemy and Alembic' python
  cp page/*.py .
  alembic init migrations
  sed -i '/^if context.is_offline_mode/e cat page/migrations/env.py' migrations/env.py
  alembic revision --autogenerate -m logs
  alembic upgrade head
  alembic revision -m logs_fast
  cat page/migrations/versions/..._logs_fast.py >>"$(echo migrations/versions/*_logs_fast.py)"
  alembic upgrade head
  run_sqlalchemy "
session.add_all(Log(trace=f't{i}', message=f'order {i} paid') for i in range(20000))
session.add(Log(trace='7f3a', message='db: 100% Connection refused'))
session.get(Log, 6).trace = '7f3a'"
  sqlalchemy_searches_prune

  sqlite-utils query logs.db --load-extension site/sqlite_bloom/bloom 'CREATE VIRTUAL TABLE seen USING bloom_set'
  sed -i 's/trace = Column(Text)/trace = Column(Text, nullable=False)/' models.py
  alembic revision --autogenerate -m not_null
  prints 0 awk '/logs_fast|seen/ { n++ } END { print n + 0 }' migrations/versions/*_not_null.py
  alembic upgrade head
  shell logs.db '.schema logs' | grep 'trace TEXT NOT NULL'
  sqlalchemy_searches_prune
  alembic check

  alembic downgrade -1
  sqlalchemy_searches_prune
  alembic downgrade base
  prints 0 shell logs.db "SELECT count(*) FROM sqlite_master WHERE name LIKE 'logs%'"
}

test_sqlalchemy_gives_the_same_rows_with_a_skip_table() {
  use_python
  cp -R "$root"/tests/platform/frameworks/{sqlalchemy_rows,rows.json} .
  LIST_JSON=no python3 -W error -m unittest
  LIST_JSON=yes python3 -W error -m unittest
}
