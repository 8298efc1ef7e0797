-- Writes t among the leftovers of a skip table x, creates x again, searches it, and drops it.
.load ./bloom
.read tests/support/numbers.sql
REPLACE INTO t SELECT i, 'other' || i, 'other' FROM numbers WHERE i <= 300;
UPDATE t SET k = 'new' WHERE id = 7;
CREATE VIRTUAL TABLE x USING bloom_skip(t, k, substrings(line), rows=10);
UPDATE t SET k = 'new' WHERE id = 100;
CREATE TEMP TABLE found AS SELECT group_concat(id), bloom_index_check('x') FROM x WHERE k = 'new';
DROP TABLE x;
SELECT *, (SELECT group_concat(name) FROM main.sqlite_master) FROM found;
