#!/usr/bin/env bash
# The npm archive, installed by npm with no registry to fetch from.
: "${root:?}" "${build:?}"

# Also gives the project a second driver, and the tools to check types with.
install_archive() {
  use_node
  local tools
  tools=$(flock "$build/npm.lock" "$root/tests/support/npm-packages" "$build" install \
    better-sqlite3@13 @types/better-sqlite3@9 @types/node@24 typescript@7)
  ln -s "$tools" node_modules
  mkdir 'a project é'
  cd 'a project é' || return
  echo '{}' >package.json
  link_packages
  snippet Node sh | sed 's|/path/to/bloom|.|' >install.sh
  npm_config_offline=true npm_config_audit=false npm_config_cache=$PWD/cache sh -e install.sh
}

test_node_archive_runs_the_tables_and_the_examples() {
  install_archive
  cp "$root/tests/platform/install/use_package.cjs" .
  for driver in node:sqlite better-sqlite3; do
    prints "$(expected_answers)" node use_package.cjs $driver <"$root/tests/platform/install/tables.sql"
  done
  snippet sqlite-bloom js ext/node/README.md >readme.mjs
  prints "$(promised_by readme.mjs)" node readme.mjs
  build_shop
  snippet 'Keys across languages' js >example.mjs
  prints "$(promised_by example.mjs)" node example.mjs
  prints 'real integer' node -p "
    const type = new (require('node:sqlite').DatabaseSync)(':memory:').prepare('SELECT typeof(?) t');
    type.get(42).t + ' ' + type.get(42n).t"
}

test_node_archive_has_the_version_the_notice_and_types() {
  install_archive
  cp "$(node -p "require('sqlite-bloom').getLoadablePath()")" bloom.so
  prints "$(shell :memory: '.load ./bloom' 'SELECT bloom_version()')" \
    node -p "require('sqlite-bloom/package.json').version"
  has_the_notice node_modules/sqlite-bloom/NOTICE

  tee imported.mts >required.cts <<'END'
import { DatabaseSync } from 'node:sqlite';
import Database from 'better-sqlite3';
import { getLoadablePath, load, ownObjects, refresh } from 'sqlite-bloom';
load(new DatabaseSync(':memory:'));
load(new Database(':memory:'));
getLoadablePath() satisfies string;
refresh(new DatabaseSync(':memory:')) satisfies string[];
ownObjects(new Database(':memory:'))[0].name satisfies string;
// @ts-expect-error a file's name is not a database
load('shop.db');
END
  ../node_modules/.bin/tsc --noEmit --strict --module nodenext --types node imported.mts required.cts
}

test_node_load_explains_mistakes() {
  install_archive
  local load="require('sqlite-bloom').load" db="new (require('node:sqlite').DatabaseSync)(':memory:')"
  fails_with 'Open the database with { allowExtension: true }' node -e "$load($db)"
  fails_with 'load needs a database' node -e "$load('shop.db')"
  fails_with "has no library for linux-mips, only for $(ls node_modules/sqlite-bloom/lib)." \
    node -e "Object.defineProperty(process, 'arch', { value: 'mips' }); $load($db)"
  fails_with 'has no library for linux-musl-' \
    node -e "process.report.getReport = () => ({ header: {} }); $load($db)"
  rm -r node_modules/sqlite-bloom/lib
  fails_with 'keep sqlite-bloom out of the bundle' node -e "$load($db)"
}

test_node_lists_blooms_objects_and_refreshes_skip_tables() {
  install_archive
  cat >helpers.cjs <<'END'
const bloom = require('sqlite-bloom');
const db = process.argv[2] === 'better-sqlite3'
  ? new (require('better-sqlite3'))('mixed.db')
  : new (require('node:sqlite').DatabaseSync)('mixed.db', { allowExtension: true });
require('node:fs').writeFileSync('listed', bloom.ownObjects(db).map((o) => `${o.type} ${o.name}\n`).join(''));
bloom.load(db);
console.log(bloom.refresh(db).join());
END
  for driver in node:sqlite better-sqlite3; do
    make_mixed_database
    prints "$(mixed_skip_tables)" node helpers.cjs $driver
    diff -u blooms <(sort listed)
    skip_tables_are_intact

    break_early_skip_table
    fails_with 'bloom_set must be dropped and created again' node helpers.cjs $driver
    skip_tables_are_intact
  done
  fails_with 'expected a database of' node -e "require('sqlite-bloom').refresh('mixed.db')"
}
