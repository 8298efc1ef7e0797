-- bloom_index through the life of a database: odd names, ATTACH, rename, VACUUM, dump and drop.
.open first.db
.load ./bloom
.read tests/support/numbers.sql
ATTACH 'second.db' AS "o'dd ""%s";
PRAGMA "o'dd ""%s".page_size = 512;
CREATE VIRTUAL TABLE "o'dd ""%s"."a""; DROP TABLE t; --%d" USING bloom_index;
INSERT INTO "a""; DROP TABLE t; --%d"(rowid, filter)
SELECT i / 10, bloom_build(i, 5000, 0.01) FROM numbers WHERE i < 1000 GROUP BY 1;
BEGIN;
ALTER TABLE "a""; DROP TABLE t; --%d" RENAME TO "never";
ROLLBACK;
ALTER TABLE "a""; DROP TABLE t; --%d" RENAME TO "é 'x'";
INSERT INTO "é 'x'"(rowid, filter) VALUES (500, bloom_add(bloom_new(1, 0.01), 567));
SELECT group_concat(rowid), bloom_index_check('é ''x''', 'o''dd "%s') FROM "é 'x'"(567);
--> 56,500|ok
SELECT name FROM "o'dd ""%s".sqlite_master ORDER BY name;
--> é 'x'
--> é 'x'_groups
--> é 'x'_rows
--> é 'x'_state
--> é 'x'_stripes

-- The same name in another schema is another index.
CREATE VIRTUAL TABLE temp.parts USING bloom_index;
CREATE VIRTUAL TABLE main.parts USING bloom_index;
INSERT INTO main.parts(rowid, filter) SELECT rowid, filter FROM "é 'x'";
SELECT count(*), (SELECT count(*) FROM main.parts), bloom_index_check('parts', 'temp') FROM temp.parts;
--> 0|101|ok

-- A name that is taken stops a create or a rename, and leaves nothing behind.
CREATE TABLE taken_stripes(x);
CREATE VIRTUAL TABLE taken USING bloom_index;
--> Error: bloom_index: table "taken_stripes" already exists
ALTER TABLE main.parts RENAME TO taken;
--> Error: bloom_index: there is already another table or index with this name: taken_stripes
DROP TABLE taken_stripes;
SELECT count(*), bloom_index_check('parts') FROM main.sqlite_master;
--> 5|ok

-- Space from deleted filters is used again, and VACUUM gives it back.
CREATE TEMP TABLE sizes AS SELECT page_count AS at_first FROM pragma_page_count;
UPDATE main.parts SET filter = bloom_add(filter, -1);
UPDATE main.parts SET filter = bloom_add(filter, -2);
UPDATE main.parts SET filter = bloom_add(filter, -3);
SELECT page_count < at_first * 1.3 FROM pragma_page_count, sizes;
--> 1
DELETE FROM main.parts WHERE rowid % 4 <> 0;
PRAGMA main.page_size = 4096;
VACUUM;
SELECT page_count < at_first * 0.4 FROM pragma_page_count, sizes;
--> 1

.open first.db
.load ./bloom
.once dump.sql
.dump
.open restored.db
.dbconfig defensive off
.read dump.sql
.open restored.db
.load ./bloom
INSERT INTO parts(rowid, filter) VALUES (501, NULL);
SELECT group_concat(rowid), bloom_index_check('parts') FROM parts(567);
--> 56,500,501|ok
DROP TABLE parts;
SELECT count(*) FROM sqlite_master;
--> 0

-- An index of a later format is refused, not misread.
.open second.db
.load ./bloom
.dbconfig defensive off
UPDATE "é 'x'_state" SET version = 2;
SELECT count(*) FROM "é 'x'";
--> Error: bloom_index: é 'x' is from a newer bloom: this one reads index format 1, got format 2
