#!/usr/bin/env bash
# The packages' load connects skip tables, so that a transaction's first write waits for a lock.
: "${root:?}"

test_python_first_write_waits_after_load() {
  install_wheel
  timeout 120 python3 "$root/tests/platform/install/load_waits.py"
}

test_node_first_write_waits_after_load() {
  install_archive
  cp "$root/tests/platform/install/load_waits.cjs" .
  # Node's drivers can add a collation only from an extension.
  cc -shared -fPIC -o collation.so -x c - <<'END'
#include <sqlite3ext.h>
static int same(void *data, int a_size, const void *a, int b_size, const void *b) { return 0; }
int sqlite3_collation_init(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
  return api->create_collation(db, "later", SQLITE_UTF8, 0, same);
}
END
  for driver in node:sqlite better-sqlite3; do
    timeout 120 node load_waits.cjs $driver
  done
}
