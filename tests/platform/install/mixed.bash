#!/usr/bin/env bash
# A database that mixes bloom's objects with an application's, for the packages' helpers.
: "${root:?}" "${library:?}"

on_mixed() {
  shell -bail mixed.db ".load '${library%.*}'" "$@"
}

# Writes mixed.db, and lists bloom's objects in the file `blooms`. It starts from skip tables of
# format 1. The application's objects have names like bloom's, and every skip table needs a refresh.
make_mixed_database() {
  cp "$root/tests/skip/golden/skip.db" mixed.db
  chmod u+w mixed.db
  on_mixed "
    INSERT INTO by_trace(bloom_command) VALUES ('refresh');
    CREATE TABLE by_hand_seen2(bloom_witness);
    CREATE TABLE notes(body TEXT, tag TEXT);
    CREATE TABLE old(id INTEGER PRIMARY KEY, k);
    CREATE VIRTUAL TABLE bloom_set USING bloom_skip(old, k);
    CREATE VIRTUAL TABLE fast USING bloom_skip(notes, tag);
    ALTER TABLE fast RENAME TO \"z (\"\"é\"\") using\";
    CREATE VIRTUAL TABLE IF NOT EXISTS main.Text1 /* using fts5( */ using \"BLOOM_SKIP\" (notes, substrings(body));
    CREATE VIRTUAL TABLE seen USING bloom_set;
    CREATE VIRTUAL TABLE bloom_skip_seen USING bloom_set;
    CREATE VIRTUAL TABLE parts USING bloom_index;

    CREATE TABLE text1_tail(id INTEGER PRIMARY KEY, line TEXT);
    CREATE TABLE text1_seen1(id INTEGER PRIMARY KEY);
    CREATE TABLE bloom_skip_seen_waiting(id INTEGER PRIMARY KEY);
    CREATE TABLE seen_rows(id INTEGER PRIMARY KEY, group_id INTEGER);
    CREATE TABLE notes_state(id INTEGER PRIMARY KEY, version INTEGER, data BLOB);
    CREATE INDEX notes_columns ON notes(body, tag);
    CREATE VIEW text1_inbox AS SELECT * FROM notes;
    CREATE TRIGGER text1_before_insert AFTER INSERT ON notes BEGIN SELECT 1; END;
    CREATE VIRTUAL TABLE words USING fts5(bloom_skip)"
  on_mixed "SELECT type || ' ' || name FROM sqlite_master WHERE name NOT GLOB 'words*' AND name NOT IN
    ('golden_keys', 'sqlite_autoindex_golden_keys_1', 'things', 'traces', 'notes', 'old', 'text1_tail',
     'text1_seen1', 'seen_rows', 'notes_state', 'notes_columns', 'text1_inbox', 'text1_before_insert',
     'bloom_skip_seen_waiting')" |
    sort >blooms
}

mixed_skip_tables() {
  echo 'Text1,bloom_set,by_hand,by_itself,by_trace,z ("é") using'
}

skip_tables_are_intact() {
  prints 1,1,1,1,1 on_mixed "SELECT group_concat(json_extract(bloom_table_info(column1), '$.intact'))
    FROM (VALUES ('Text1'), ('by_hand'), ('by_itself'), ('by_trace'), ('z (\"é\") using'))"
}

# Removes the column of a skip table that is refreshed before by_trace, which needs a refresh again.
break_early_skip_table() {
  shell mixed.db 'DROP TABLE old; CREATE TABLE old(id INTEGER PRIMARY KEY); DROP TRIGGER by_trace_after_insert'
}
