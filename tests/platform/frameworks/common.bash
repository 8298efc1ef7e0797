#!/usr/bin/env bash
# What the tests of sql/FRAMEWORKS.md share: the frameworks, and the page's examples as files.
: "${root:?}" "${build:?}" "${packages:?}"

# Gives "filters pruned" if the connection's last search of logs_fast read few of its zones.
export LAST_SEARCH="SELECT json_extract(info, '\$.last_search') || CASE
  WHEN json_extract(info, '\$.zones_read') * 4 < json_extract(info, '\$.zones') THEN ' pruned' ELSE ' all' END
  AS how FROM (SELECT bloom_table_info('logs_fast') AS info)"

# Puts the frameworks on the path, and installs our wheel for this test alone.
use_python() {
  local prefix
  prefix=$(flock "$build/conda.lock" "$root/tests/support/conda-package" "$build" python 3.13 \
    pip django=6 sqlalchemy=2 aiosqlite greenlet alembic=1 sqlite-utils=3 datasette=0.65)
  PATH=$prefix/bin:$PATH
  export PYTHONPATH=$PWD/site:$PWD
  python3 -m pip install --quiet --no-index --no-cache-dir --root-user-action ignore \
    --target site "$packages"/*.whl
}

# use_knex DIRECTORY: enters a project that has our archive installed, and knex above it.
use_knex() {
  use_node
  ln -s "$(flock "$build/npm.lock" "$root/tests/support/npm-packages" "$build" frameworks \
    better-sqlite3@13 knex@3 @types/node@24 typescript@7)" node_modules
  mkdir -p "$1"
  cd "$1" || return
  echo '{}' >package.json
  npm install --offline --no-audit --cache cache "$packages"/*.tgz
}

example() {
  snippet "$1" "$2" sql/FRAMEWORKS.md
}

# save_examples HEADING LANGUAGE: saves each example in the directory page, in the file that its
# first line names.
save_examples() {
  example "$1" "$2" | awk '
    /^(#|\/\/) [^ ]+\.(py|js|yml)$/ { file = "page/" $2; system("mkdir -p $(dirname " file ")") }
    { print >file }'
}
