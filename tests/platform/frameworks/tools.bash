#!/usr/bin/env bash
# The page's table of tools, as far as the shell and Python have them.
: "${root:?}" "${library:?}"

with_bloom() {
  shell -cmd ".load '${library%.*}'" "$@"
}

make_each_kind_of_table() {
  with_bloom all.db <"$root/tests/platform/install/tables.sql" >/dev/null
}

has_each_kind_of_table() {
  prints '7|1|43' with_bloom "$1" "SELECT min(id), EXISTS (SELECT 1 FROM seen('user1')),
    (SELECT rowid FROM parts('user4321')) FROM events_fast WHERE user = 'moved'"
}

test_tools_that_keep_a_virtual_table() {
  make_each_kind_of_table
  shell all.db '.backup backup.db' "VACUUM INTO 'vacuum.db'" VACUUM
  shell all.db .dump | shell dump.db
  for copy in all backup vacuum dump; do
    has_each_kind_of_table $copy.db
  done
}

test_tools_that_lose_a_virtual_table() {
  make_each_kind_of_table
  with_bloom all.db '.clone clone.db' 2>&1 | tee report
  grep 'no such module' report
  prints seen_state shell clone.db "SELECT name FROM sqlite_master WHERE name IN ('seen', 'seen_state')"
  fails_with 'no such module' /usr/bin/python3 -c "import sqlite3; list(sqlite3.connect('all.db').iterdump())"
  fails_with 'stores no keys to list' with_bloom all.db 'SELECT count(*) FROM seen'
}

test_tools_without_bloom_can_change_a_base_table() {
  make_each_kind_of_table
  shell all.db "UPDATE events SET user = 'new' WHERE id = 9; INSERT INTO events(user) VALUES ('new');
    ALTER TABLE events ADD COLUMN level; ALTER TABLE events RENAME message TO line"
  prints $'9\n5002' with_bloom all.db "SELECT id FROM events_fast WHERE user = 'new' ORDER BY id"
  fails_with 'no such module: bloom_skip' shell all.db 'DROP TABLE events_fast'
}
