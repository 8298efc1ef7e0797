-- bloom_skip in files: ATTACH, odd names, TEMP, VACUUM, backup and dump.
.open first.db
.load ./bloom
.read tests/support/numbers.sql
ATTACH 'second.db' AS "o'dd ""%s";
CREATE TABLE "o'dd ""%s"."a""; DROP TABLE t; --%d"("the id" INTEGER PRIMARY KEY, "é 'x'", "a,b)" TEXT);
INSERT INTO "a""; DROP TABLE t; --%d" SELECT i, 'key' || i, 'text ' || i || ' ends' FROM numbers WHERE i <= 1000;
CREATE VIRTUAL TABLE "o'dd ""%s"."[x] %s"
USING bloom_skip("a""; DROP TABLE t; --%d", 'é ''x''', substrings(`a,b)`), rows=50);
UPDATE "a""; DROP TABLE t; --%d" SET "é 'x'" = 'key7' WHERE "the id" = 900;
SELECT group_concat("the id"), bloom_index_check('[x] %s', 'o''dd "%s') FROM "[x] %s" WHERE "é 'x'" = 'key7';
--> 7,900|ok
SELECT json_extract(bloom_table_info('[x] %s', 'o''dd "%s'), '$.table', '$.columns', '$.substrings');
--> ["a\"; DROP TABLE t; --%d",["é 'x'"],"a,b)"]
SELECT count(*) FROM main.sqlite_master;
--> 0

-- The same names in three schemas are three tables.
ATTACH 'third.db' AS third;
CREATE TABLE main.t(id INTEGER PRIMARY KEY, k, m);
CREATE TABLE temp.t(id INTEGER PRIMARY KEY, k);
CREATE TABLE third.t(k, id INTEGER PRIMARY KEY);
CREATE VIRTUAL TABLE temp.x USING bloom_skip(t, k, rows=10);
CREATE VIRTUAL TABLE main.x USING bloom_skip(t, k, substrings(m), rows=10);
CREATE VIRTUAL TABLE third.x USING bloom_skip(t, k, rows=10, refresh=manual);
INSERT INTO main.t SELECT i * 3, i, 'row ' || i || ' ends' FROM numbers WHERE i <= 1000;
INSERT INTO temp.t SELECT i * 5, i FROM numbers WHERE i <= 1000;
INSERT INTO third.t SELECT i, i * 7 FROM numbers WHERE i <= 1000;
INSERT INTO main.x(bloom_command) VALUES ('refresh');
INSERT INTO temp.x(bloom_command) VALUES ('refresh');
INSERT INTO third.x(bloom_command) VALUES ('refresh');
UPDATE main.t SET k = 'new' WHERE k = 10;
UPDATE temp.t SET k = 'new' WHERE k = 10;
UPDATE third.t SET k = 'new' WHERE k = 10;
SELECT a.id, b.id, c.id FROM main.x AS a, temp.x AS b, third.x AS c WHERE a.k = 'new' AND b.k = a.k AND c.k = a.k;
--> 30|50|70
SELECT name, bloom_index_check('x', name), json_extract(j, '$.intact'), json_extract(j, '$.zones') > 90
FROM (SELECT name, bloom_table_info('x', name) AS j FROM pragma_database_list WHERE name NOT LIKE 'o%');
--> main|ok|1|1
--> temp|ok|1|1
--> third|ok|1|1
ALTER TABLE temp.x RENAME TO y;
INSERT INTO y(bloom_command) VALUES ('rebuild');
DROP TABLE y;
DROP TABLE third.x;
SELECT group_concat(name) FROM (SELECT name FROM sqlite_temp_master UNION ALL SELECT name FROM third.sqlite_master);
--> numbers,t,t
DROP TABLE temp.t;

-- A file works under any schema name.
.open second.db
.load ./bloom
ATTACH 'first.db' AS other;
INSERT INTO other.t VALUES (1, 'new', 'row 1 begins');
UPDATE "a""; DROP TABLE t; --%d" SET "a,b)" = 'TEXT 77 ENDS' WHERE "the id" = 3;
SELECT group_concat(id) FROM other.x WHERE k = 'new';
--> 1,30
SELECT group_concat("the id") FROM "[x] %s"('text 77 ends');
--> 3,77

-- Every kind of copy is intact, with its waiting rows and its tail, and goes on working.
.open first.db
.load ./bloom
CREATE VIRTUAL TABLE by_hand USING bloom_skip(t, k, rows=10, refresh=manual);
DELETE FROM t WHERE id % 4 = 0;
INSERT INTO t VALUES (2, 'new', NULL), (5000, 'new', NULL);
.backup backup.db
VACUUM INTO 'vacuumed.db';
.once dump.sql
.dump
PRAGMA page_size = 512;
VACUUM;
.read tests/skip/common/use_copy.sql
--> 1,2,30,600,5000,5001|1,2,30,600,5000,5001|1503
--> x|ok|1|1
--> by_hand|ok|1|1
.open backup.db
.read tests/skip/common/use_copy.sql
--> 1,2,30,600,5000,5001|1,2,30,600,5000,5001|1503
--> x|ok|1|1
--> by_hand|ok|1|1
.open vacuumed.db
.read tests/skip/common/use_copy.sql
--> 1,2,30,600,5000,5001|1,2,30,600,5000,5001|1503
--> x|ok|1|1
--> by_hand|ok|1|1
.open restored.db
.dbconfig defensive off
.read dump.sql
.open restored.db
.read tests/skip/common/use_copy.sql
--> 1,2,30,600,5000,5001|1,2,30,600,5000,5001|1503
--> x|ok|1|1
--> by_hand|ok|1|1
DROP TABLE x;
DROP TABLE by_hand;
SELECT name FROM sqlite_master;
--> t
