-- The shell's .clone writes to a connection without bloom, so the copy has all but the skip tables
-- themselves. It takes writes, and CREATE takes over what is there.
.open first.db
.load ./bloom
.read tests/support/numbers.sql
CREATE TABLE t(id INTEGER PRIMARY KEY, k, line);
CREATE TABLE bare(k);
INSERT INTO t SELECT i, 'key' || i, 'line ' || i || ' ends' FROM numbers WHERE i <= 1000;
INSERT INTO bare SELECT k FROM t;
DELETE FROM bare WHERE rowid % 3 = 0;
CREATE VIRTUAL TABLE x USING bloom_skip(t, k, substrings(line), rows=10);
CREATE VIRTUAL TABLE y USING bloom_skip(bare, k, rows=10);
UPDATE t SET k = 'key500' WHERE id = 700;
.shell sqlite3 -init /dev/null -cmd '.load ./bloom' first.db '.clone cloned.db' >/dev/null 2>&1 || true
.open cloned.db
UPDATE t SET k = 'key500' WHERE id = 9;
.load ./bloom
INSERT INTO t(k) SELECT k FROM t;
UPDATE bare SET k = 'key500' WHERE k = 'key10';
SELECT name FROM sqlite_master WHERE name IN ('x', 'x_guard');
--> x_guard
CREATE VIRTUAL TABLE x USING bloom_skip(t, k, substrings(line), rows=10);
CREATE VIRTUAL TABLE y USING bloom_skip(bare, k, rows=10);
SELECT group_concat(id), bloom_index_check('x') FROM x WHERE k = 'key500';
--> 9,500,700,1009,1500,1700|ok
SELECT group_concat(rowid), bloom_index_check('y') FROM y WHERE k = 'key500';
--> 7,334|ok
DROP TABLE x;
DROP TABLE y;
SELECT group_concat(name) FROM sqlite_master;
--> t,bare
