-- bloom_set through the life of a database: odd names, ATTACH, rename, VACUUM, backup, dump and drop.
.open first.db
.load ./bloom
.read tests/support/numbers.sql
ATTACH 'second.db' AS "o'dd ""%s";
PRAGMA "o'dd ""%s".page_size = 512;
CREATE VIRTUAL TABLE "o'dd ""%s"."a""; DROP TABLE t; --%d {state}" USING bloom_set(n=10, fp=1e-6, seed=1);
INSERT INTO "a""; DROP TABLE t; --%d {state}" SELECT i FROM numbers WHERE i <= 1000;
BEGIN;
ALTER TABLE "a""; DROP TABLE t; --%d {state}" RENAME TO never;
ROLLBACK;
ALTER TABLE "a""; DROP TABLE t; --%d {state}" RENAME TO "é 'x'";
INSERT INTO "é 'x'" VALUES (1001);
SELECT count(*), bloom_index_check('é ''x''', 'o''dd "%s') FROM numbers, "é 'x'"(i) WHERE i <= 2000;
--> 1001|ok
SELECT name FROM "o'dd ""%s".sqlite_master ORDER BY name;
--> é 'x'
--> é 'x'_blocks
--> é 'x'_state

-- The same name in another schema is another set.
CREATE VIRTUAL TABLE temp.seen USING bloom_set(seed=1);
CREATE VIRTUAL TABLE main.seen USING bloom_set(n=10, fp=1e-6, collation=nocase, seed=1);
INSERT INTO main.seen SELECT 'Key ' || i FROM numbers WHERE i <= 3000;
SELECT (SELECT count(*) FROM temp.seen('Key 1')), (SELECT count(*) FROM main.seen('Key 1'));
--> 0|1
DROP TABLE temp.seen;

CREATE TABLE taken_state(x);
CREATE VIRTUAL TABLE taken USING bloom_set(seed=1);
--> Error: bloom_set: table "taken_state" already exists
DROP TABLE taken_state;
SELECT count(*) FROM main.sqlite_master;
--> 3

CREATE VIEW found AS
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 4000)
SELECT count(*) FROM up, seen('KEY ' || i);
PRAGMA main.page_size = 1024;
VACUUM;
SELECT *, bloom_index_check('seen') FROM found;
--> 3000|ok
.backup copy.db
.open --readonly copy.db
.load ./bloom
SELECT *, bloom_index_check('seen') FROM found;
--> 3000|ok
INSERT OR IGNORE INTO seen VALUES ('more');
--> Error: attempt to write a readonly database

.once dump.sql
.dump
.open restored.db
.dbconfig defensive off
.read dump.sql
.open restored.db
.load ./bloom
INSERT OR IGNORE INTO seen VALUES ('key 3000'), ('key 3001');
SELECT changes(), *, bloom_index_check('seen') FROM found;
--> 1|3001|ok
DROP VIEW found;
DROP TABLE seen;
SELECT count(*) FROM sqlite_master;
--> 0

-- A set of a later format, or with later options, is refused, and can be dropped.
.open first.db
.load ./bloom
.dbconfig defensive off
UPDATE seen_state SET version = 3;
UPDATE seen_blocks SET data = x'03';
SELECT * FROM found;
--> Error: bloom_set: seen is damaged or from a newer bloom: this one reads set formats 1 and 2, got format 3
PRAGMA writable_schema = ON;
UPDATE sqlite_master SET sql = replace(sql, 'n=10', 'ttl=10') WHERE name = 'seen';
.open first.db
.load ./bloom
SELECT * FROM found;
--> Error: bloom_set: the options are fp=, n=, collation=, keep= and seed=
INSERT INTO seen VALUES (1);
--> Error: bloom_set: the options are fp=, n=, collation=, keep= and seed=
DROP TABLE seen;
SELECT name FROM sqlite_master;
--> found
