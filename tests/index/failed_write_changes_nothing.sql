-- A write whose merge meets damage changes no row, and its transaction goes on.
.dbconfig defensive off
.read tests/support/numbers.sql
CREATE VIRTUAL TABLE x USING bloom_index;
CREATE TABLE earlier(n);
CREATE TABLE fill AS SELECT i, bloom_add(bloom_new(9, 1e-6), i) FROM numbers WHERE i < 100;

-- The eighth row merges all eight.
INSERT INTO x(rowid, filter) SELECT * FROM fill WHERE i BETWEEN 1 AND 7;
DELETE FROM x_stripes WHERE id = 1 << 20;
BEGIN;
INSERT INTO earlier VALUES (1);
INSERT INTO x VALUES (NULL);
--> Error: bloom_index: x is damaged: stripe 1048576 is missing or not valid
REPLACE INTO x(rowid, filter) VALUES (20, NULL);
--> Error: bloom_index: x is damaged: stripe 1048576 is missing or not valid
COMMIT;
INSERT INTO x VALUES (NULL);
--> Error: bloom_index: x is damaged: stripe 1048576 is missing or not valid
SELECT group_concat(rowid), (SELECT count(*) FROM earlier) FROM x;
--> 1,2,3,4,5,6,7|1
DELETE FROM x WHERE rowid = 1;
SELECT bloom_index_check('x');
--> ok

-- The 64th row's first merge succeeds, and the one after it fails.
DROP TABLE x;
CREATE VIRTUAL TABLE x USING bloom_index;
BEGIN;
INSERT INTO x(rowid, filter) SELECT * FROM fill WHERE i BETWEEN 1 AND 63;
CREATE TABLE kept AS SELECT * FROM x_stripes WHERE id = 9 << 20;
DELETE FROM x_stripes WHERE id = 9 << 20;
INSERT INTO x VALUES (NULL);
--> Error: bloom_index: x is damaged: stripe 9437184 is missing or not valid

-- That merge is still due, so it stops the other writes before they start.
DELETE FROM x WHERE rowid = 30;
--> Error: bloom_index: x is damaged: stripe 9437184 is missing or not valid
INSERT INTO x_stripes SELECT * FROM kept;
COMMIT;
SELECT count(*), max(rowid), bloom_index_check('x') FROM x;
--> 63|63|ok

-- The second row to leave a group of eight has it rewritten.
DROP TABLE x;
CREATE VIRTUAL TABLE x USING bloom_index;
INSERT INTO x(rowid, filter) SELECT * FROM fill WHERE i BETWEEN 1 AND 8;
DELETE FROM x WHERE rowid = 1;
DELETE FROM x_stripes;
BEGIN;
DELETE FROM x WHERE rowid = 2;
--> Error: bloom_index: x is damaged: stripe 9437184 is missing or not valid
UPDATE x SET rowid = 20, filter = NULL WHERE rowid = 2;
--> Error: bloom_index: x is damaged: stripe 9437184 is missing or not valid
REPLACE INTO x(rowid, filter) VALUES (2, NULL);
--> Error: bloom_index: x is damaged: stripe 9437184 is missing or not valid
COMMIT;
SELECT group_concat(rowid) FROM x;
--> 2,3,4,5,6,7,8

-- When the second of two rows to go meets the damage, only a rollback can bring back the first.
INSERT INTO x(rowid, filter) VALUES (20, NULL);
BEGIN;
UPDATE OR REPLACE x SET rowid = 2 WHERE rowid = 20;
--> Error: bloom_index: a write stopped midway and was rolled back: x is damaged: stripe 9437184 is missing or not valid
SELECT group_concat(rowid) FROM x;
--> 2,3,4,5,6,7,8,20
