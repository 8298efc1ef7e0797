#!/usr/bin/env bash
# The page's examples for sqlite-utils, and Datasette on the database that they make.

run_sqlite_utils_commands() {
  use_python
  {
    echo host,trace,message
    seq 20000 | sed 's/.*/web,t&,order & paid/'
    echo 'db,7f3a,Connection refused'
  } >logs.csv
  example sqlite-utils sh >commands.sh
  sh -e commands.sh >output
}

test_sqlite_utils_prunes_after_a_transform() {
  run_sqlite_utils_commands
  local row='[{"trace": "7f3a", "message": "Connection refused"}]'
  prints "$row" tail -n 1 output
  prints $'7f3a\nfilters pruned' shell logs.db '.load site/sqlite_bloom/bloom' \
    "SELECT trace FROM logs_fast('connection refused')" "$LAST_SEARCH"

  save_examples sqlite-utils python
  prints "$row filters pruned" python3 -c "import json, os
from page.search import db, rows
print(json.dumps(rows), db.execute(os.environ['LAST_SEARCH']).fetchone()[0])"
}

# --get answers one request without opening a port.
datasette_get() {
  sh -e -c "$(example Datasette sh) --get '$1'"
}

test_datasette_searches_and_hides_blooms_tables() {
  run_sqlite_utils_commands
  save_examples Datasette yaml
  cp page/metadata.yml .
  fails_with 'no such module: bloom_skip' datasette logs.db --get /

  local row='[{"trace": "7f3a", "message": "Connection refused"}]'
  prints "$row" datasette_get '/logs/with_trace.json?trace=7f3a&_shape=array'
  prints "$row" datasette_get '/logs/containing.json?text=refused&_shape=array'
  datasette_get '/logs.json?sql=EXPLAIN+QUERY+PLAN+SELECT+*+FROM+logs_fast(:text)&text=refused' | grep 'prune by'
  datasette_get /logs.json >tables.json
  prints logs shell :memory: "SELECT json_extract(value, '$.name') FROM json_each(CAST(readfile('tables.json') AS TEXT), '$.tables')
    WHERE NOT json_extract(value, '$.hidden')"
}
