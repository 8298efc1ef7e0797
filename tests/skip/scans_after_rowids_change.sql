-- Tables with no INTEGER PRIMARY KEY. They prune after a copy that keeps their rowids. After one that
-- may not have, they scan until 'refresh'.
.open first.db
.load ./bloom
.read tests/support/numbers.sql
CREATE TABLE bare(k, line);
CREATE TABLE keyed(uuid TEXT PRIMARY KEY, k);
INSERT INTO bare SELECT 'key' || i, 'line ' || i || ' ends' FROM numbers WHERE i <= 1000;
INSERT INTO keyed SELECT 'u' || (i * 7919 % 1009), 'key' || i FROM numbers WHERE i <= 1000;
DELETE FROM bare WHERE rowid % 3 = 0;
DELETE FROM keyed WHERE rowid % 3 = 0;
CREATE VIRTUAL TABLE x USING bloom_skip(bare, k, substrings(line), rows=10);
CREATE VIRTUAL TABLE y USING bloom_skip(keyed, k, rows=10);
UPDATE bare SET k = 'key500' WHERE rowid = 700;
SELECT count(*) <= 16 FROM sqlite_master WHERE name GLOB 'x*';
--> 1
SELECT rowid, * FROM x WHERE k = 'key500' ORDER BY rowid DESC;
--> 700|key500|line 700 ends
--> 500|key500|line 500 ends

.backup backup.db
VACUUM INTO 'vacuumed.db';
.once dump.sql
.dump
.once preserved.sql
.dump --preserve-rowids
VACUUM;
.read tests/skip/common/use_rowids.sql
--> 2|1|1|[true,"filters"]|[true,"filters"]
--> 3|1|ok|ok
.open backup.db
.read tests/skip/common/use_rowids.sql
--> 2|1|1|[true,"filters"]|[true,"filters"]
--> 3|1|ok|ok
.open vacuumed.db
.read tests/skip/common/use_rowids.sql
--> 2|1|1|[true,"filters"]|[true,"filters"]
--> 3|1|ok|ok
.open :memory:
.dbconfig defensive off
.read preserved.sql
.save preserved.db
.open preserved.db
.read tests/skip/common/use_rowids.sql
--> 2|1|1|[true,"filters"]|[true,"filters"]
--> 3|1|ok|ok
.open :memory:
.dbconfig defensive off
.read dump.sql
.save restored.db
.open restored.db
.load ./bloom
SELECT bloom_index_check('x');
--> x scans until it is sent 'refresh', as the database was copied in a way that changes rowids
.read tests/skip/common/use_rowids.sql
--> 2|1|1|[false,"scan"]|[false,"scan"]
--> 3|1|ok|ok

-- With no index, VACUUM renumbers a table. Putting the index back does not hide that.
.open :memory:
.load ./bloom
.read tests/support/numbers.sql
CREATE TABLE t(k);
INSERT INTO t SELECT i FROM numbers WHERE i <= 1000;
DELETE FROM t WHERE k <= 500;
CREATE VIRTUAL TABLE x USING bloom_skip(t, k, rows=10);
.once index.sql
SELECT sql || ';' FROM sqlite_master WHERE name = 'x_columns';
DROP INDEX x_columns;
VACUUM;
.read index.sql
SELECT rowid, json_extract(bloom_table_info('x'), '$.intact') FROM x WHERE k = 600;
--> 100|0
VACUUM;
SELECT rowid, json_extract(bloom_table_info('x'), '$.intact') FROM x WHERE k = 600;
--> 100|0
INSERT INTO x(bloom_command) VALUES ('refresh');
DELETE FROM t WHERE k <= 550;
VACUUM;
SELECT rowid, bloom_index_check('x') FROM x WHERE k = 600;
--> 100|ok

-- Nor does putting back all indexes, as a bulk load does.
.once indexes.sql
SELECT sql || ';' FROM sqlite_master WHERE type = 'index';
.once drops.sql
SELECT 'DROP INDEX ' || name || ';' FROM sqlite_master WHERE type = 'index';
.read drops.sql
VACUUM;
.read indexes.sql
SELECT rowid, json_extract(bloom_table_info('x'), '$.intact') FROM x WHERE k = 600;
--> 50|0
INSERT INTO x(bloom_command) VALUES ('refresh');
SELECT bloom_index_check('x');
--> ok
DROP TABLE x;
SELECT group_concat(name) FROM sqlite_master;
--> t

-- Columns can have the rowid's names, from the start or later.
CREATE TABLE named(rowid TEXT, oid, k);
INSERT INTO named SELECT 'r' || (i % 10), -i, i FROM numbers WHERE i <= 100;
CREATE VIRTUAL TABLE n USING bloom_skip(named, rowid, k, rows=10);
UPDATE named SET rowid = 'new' WHERE k = 7;
UPDATE named SET _rowid_ = -5 WHERE k = 8;
SELECT _rowid_, rowid, oid FROM n WHERE rowid = 'new' UNION ALL SELECT _rowid_, rowid, oid FROM n WHERE k = 8;
--> 7|new|-7
--> -5|r8|-8
SELECT k, bloom_index_check('n') FROM n ORDER BY oid LIMIT 1;
--> 100|ok
CREATE VIRTUAL TABLE x USING bloom_skip(t, k, rows=10);
ALTER TABLE t ADD _rowid_ DEFAULT 'text';
INSERT INTO t(oid, k, _rowid_) VALUES (-1, 'new', NULL), (-2, 'new', 'a'), (-3, 'new', 1.5), (-4, 'new', x'00');
UPDATE t SET k = 'new' WHERE k = 600;
SELECT count(*), json_extract(bloom_table_info('x'), '$.intact') FROM x WHERE k = 'new';
--> 5|0
INSERT INTO x(bloom_command) VALUES ('refresh');
SELECT count(*), bloom_index_check('x') FROM x WHERE k = 'new';
--> 5|ok

-- A column that hides the rowid only for a while.
CREATE TABLE brief(k, other);
INSERT INTO brief SELECT i, NULL FROM numbers WHERE i <= 100;
CREATE VIRTUAL TABLE b USING bloom_skip(brief, k, rows=10);
ALTER TABLE brief RENAME other TO _rowid_;
UPDATE brief SET k = 'new' WHERE k = 50;
ALTER TABLE brief RENAME _rowid_ TO other;
SELECT count(*) FROM b WHERE k = 'new';
--> 1

-- With all three names taken, writes go on, and a search says what to do.
ALTER TABLE named ADD _rowid_;
INSERT INTO named(k) VALUES ('new');
SELECT count(*) FROM n WHERE k = 'new';
--> Error: bloom_skip: n must be dropped: named has columns named rowid, _rowid_ and oid, which hide its rowid; rename one, or give it an INTEGER PRIMARY KEY
DROP TABLE n;

-- Primary keys that are not the rowid.
CREATE TABLE int_key(id INT PRIMARY KEY, k);
CREATE TABLE descending(id INTEGER PRIMARY KEY DESC, k);
CREATE TABLE two_keys(id INTEGER, k, PRIMARY KEY (id, k));
INSERT INTO int_key VALUES (9, 'a');
INSERT INTO descending VALUES (9, 'a');
INSERT INTO two_keys VALUES (9, 'a');
CREATE VIRTUAL TABLE p USING bloom_skip(int_key, k);
CREATE VIRTUAL TABLE q USING bloom_skip(descending, k);
CREATE VIRTUAL TABLE r USING bloom_skip(two_keys, k);
SELECT p.rowid, q.rowid, r.rowid FROM p, q, r WHERE p.id = 9 AND q.id = 9 AND r.id = 9 AND p.k = 'a';
--> 1|1|1
