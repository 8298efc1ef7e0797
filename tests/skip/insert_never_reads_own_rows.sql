-- An INSERT into the base table that reads the skip table never sees its own rows. Without triggers
-- SQLite would let it, so it then gives the rows from before the statement, or is refused.
CREATE TABLE e(id INTEGER PRIMARY KEY, k TEXT);
INSERT INTO e VALUES (10, 'a'), (20, 'b'), (30, 'c');
CREATE VIRTUAL TABLE f USING bloom_skip(e, k);
CREATE TABLE copy(id INTEGER PRIMARY KEY, k TEXT);
INSERT INTO copy SELECT * FROM e;
DROP TABLE e;
ALTER TABLE copy RENAME TO e;
CREATE TABLE wanted(k);
INSERT INTO wanted VALUES ('d'), ('d');

INSERT OR IGNORE INTO e SELECT id + 1, k FROM f;
SELECT group_concat(id) FROM e;
--> 10,11,20,21,30,31
INSERT INTO e(k) SELECT w.k FROM wanted w CROSS JOIN main.f WHERE NOT EXISTS (SELECT 1 FROM f g WHERE g.k = w.k);
SELECT count(*) FROM e;
--> 18
DELETE FROM e WHERE id NOT IN (10, 20, 30);
INSERT INTO e(k) SELECT 'c' FROM f WHERE k = 'a' OR id > 25;
SELECT count(*) FROM e;
--> 5
DELETE FROM e WHERE id NOT IN (10, 20, 30);

REPLACE INTO e SELECT id + 10, k FROM f;
--> Error: bloom_skip: f has lost its triggers, so this INSERT into e could read its own rows; send f 'refresh' first
INSERT INTO e SELECT 5, 'first' UNION ALL SELECT id + 1, k FROM f;
--> Error: bloom_skip: f has lost its triggers, so this INSERT into e could read its own rows; send f 'refresh' first
WITH w AS (SELECT k FROM wanted) INSERT INTO main."E"(k) SELECT k FROM w WHERE NOT EXISTS (SELECT 1 FROM f WHERE f.k = w.k);
--> Error: bloom_skip: f has lost its triggers, so this INSERT into e could read its own rows; send f 'refresh' first
INSERT INTO e(k) VALUES ('first'), ((SELECT count(*) FROM f));
--> Error: bloom_skip: f has lost its triggers, so this INSERT into e could read its own rows; send f 'refresh' first
CREATE TEMP TRIGGER copies AFTER DELETE ON wanted BEGIN INSERT INTO e SELECT id + 1, k FROM f; END;
DELETE FROM wanted;
--> Error: bloom_skip: f has lost its triggers, so this INSERT into e could read its own rows; send f 'refresh' first
DROP TRIGGER copies;
CREATE TEMP TRIGGER unrelated AFTER DELETE ON wanted BEGIN INSERT INTO e(k) SELECT k FROM wanted; END;
DELETE FROM e WHERE id IN (SELECT id FROM f WHERE k = 'none');
DROP TRIGGER unrelated;
ATTACH ':memory:' AS archive;
CREATE TABLE archive.e(k);
INSERT INTO archive.e SELECT k FROM wanted WHERE EXISTS (SELECT 1 FROM f);
SELECT count(*) FROM e;
--> 3

-- One row, and any other table, can be written.
INSERT INTO e(id, k) VALUES (40, (SELECT count(*) FROM f));
INSERT INTO e(id, k) SELECT 50, 'z' WHERE NOT EXISTS (SELECT 1 FROM f WHERE k = 'z');
INSERT INTO wanted SELECT k FROM f WHERE k <> 'INTO e';
SELECT group_concat(k), (SELECT count(*) FROM wanted) FROM e;
--> a,b,c,3,z|7
DELETE FROM e WHERE id > 30;

INSERT INTO f(bloom_command) VALUES ('refresh');
INSERT OR IGNORE INTO e SELECT id + 1, k FROM f;
SELECT count(*) FROM e;
--> 6
INSERT INTO e(k) SELECT k FROM wanted w WHERE k = 'd' AND NOT EXISTS (SELECT 1 FROM f WHERE f.k = w.k);
SELECT count(*) FROM e;
--> 8
