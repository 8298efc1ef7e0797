-- CREATE takes over what an earlier skip table of its name left behind, and never a user's own table.
.read tests/support/numbers.sql
CREATE TABLE t(id INTEGER PRIMARY KEY, k, line TEXT);
INSERT INTO t SELECT i, 'key' || i, 'line ' || i FROM numbers WHERE i <= 300;
CREATE VIRTUAL TABLE x USING bloom_skip(t, k, substrings(line), rows=10);
UPDATE t SET k = 'waiting' WHERE id = 5;
SELECT count(*) <= 16 FROM sqlite_master WHERE name <> 't';
--> 1

-- Frameworks replay a schema without its virtual tables, and with or without triggers and shadow tables.
.once ordinary.sql
SELECT sql || ';' FROM sqlite_master WHERE name IN ('t', 'x_boundary', 'x_waiting', 'x_columns');
.once with_triggers.sql
SELECT sql || ';' FROM sqlite_master WHERE name IN ('t', 'x_boundary', 'x_waiting', 'x_columns') OR type = 'trigger';
.once with_shadows.sql
SELECT sql || ';' FROM sqlite_master WHERE name <> 'x';
.once tables_only.sql
SELECT sql || ';' FROM sqlite_master WHERE name <> 'x' AND type = 'table';
.save whole.db

.open :memory:
.read ordinary.sql
.read tests/skip/common/take_over.sql
--> 7,100|ok|t
.open :memory:
.read with_triggers.sql
.read tests/skip/common/take_over.sql
--> 7,100|ok|t
.open :memory:
.read with_shadows.sql
.read tests/skip/common/take_over.sql
--> 7,100|ok|t
.open :memory:
.read tables_only.sql
.read tests/skip/common/take_over.sql
--> 7,100|ok|t

-- A program without bloom can remove a virtual table only from sqlite_master. The rest keeps its rows.
.open whole.db
.dbconfig defensive off
PRAGMA writable_schema = ON;
DELETE FROM sqlite_master WHERE name = 'x';
.open whole.db
.save other_columns.db
.read tests/skip/common/take_over.sql
--> 7,100|ok|t

-- The new skip table lists other columns, and takes the old one's place on the table all the same.
.open other_columns.db
.load ./bloom
CREATE VIRTUAL TABLE x USING bloom_skip(t, line, rows=10);
UPDATE t SET line = 'new' WHERE id = 7;
SELECT id, bloom_index_check('x'), json_extract(bloom_table_info('x'), '$.columns') FROM x WHERE line = 'new';
--> 7|ok|["line"]

-- The user's tables, indexes and triggers stay, even with the names and columns of ours.
.open :memory:
.load ./bloom
CREATE TABLE t(id INTEGER PRIMARY KEY, k);
CREATE TABLE a_waiting(id INTEGER PRIMARY KEY);
CREATE TABLE b_state(id INTEGER PRIMARY KEY, version INTEGER, data BLOB);
CREATE TABLE c_boundary(north, south);
CREATE VIEW d_zones AS SELECT 4;
INSERT INTO a_waiting VALUES (1);
INSERT INTO b_state VALUES (2, 2, 2);
INSERT INTO c_boundary VALUES (3, 3);
CREATE VIRTUAL TABLE a USING bloom_skip(t, k);
--> Error: bloom_skip: a needs the name a_waiting, which another table has; rename or drop that one
CREATE VIRTUAL TABLE b USING bloom_skip(t, k);
--> Error: bloom_skip: b needs the name b_state, which another table has; rename or drop that one
CREATE VIRTUAL TABLE c USING bloom_skip(t, k);
--> Error: bloom_skip: c needs the name c_boundary, which another table has; rename or drop that one
CREATE VIRTUAL TABLE d USING bloom_skip(t, k);
--> Error: bloom_skip: d needs the name d_zones, which another table has; rename or drop that one
SELECT * FROM a_waiting, b_state, c_boundary, d_zones;
--> 1|2|2|2|3|3|4

-- These have names that it does not need, or that only format 1 used.
CREATE INDEX e_columns ON t(k);
CREATE TABLE e_tail(mine);
CREATE TABLE e_seen1(mine);
CREATE TABLE e_textrows(mine);
CREATE VIEW e_inbox AS SELECT 1;
CREATE TRIGGER e_before_insert BEFORE INSERT ON t BEGIN SELECT 1; END;
INSERT INTO e_tail VALUES ('kept');
CREATE VIRTUAL TABLE e USING bloom_skip(t, k);
INSERT INTO e(bloom_command) VALUES ('rebuild');
ALTER TABLE e RENAME TO f;
ALTER TABLE f RENAME TO e;
DROP TABLE e;
SELECT group_concat(name), (SELECT mine FROM e_tail) FROM sqlite_master WHERE name GLOB '[ef]*';
--> e_columns,e_tail,e_seen1,e_textrows,e_inbox,e_before_insert|kept
