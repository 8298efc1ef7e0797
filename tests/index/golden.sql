-- An index of format 1 opens whole, answers lookups and takes writes.
.restore tests/index/golden/index.db
.read tests/support/numbers.sql
.read tests/index/golden/index_rows.sql
CREATE TABLE plain AS SELECT * FROM golden_rows WHERE (id + 30) / 3 % 17 <> 0;
SELECT bloom_index_check('parts'), count(*), sum(filter IS f) FROM parts LEFT JOIN plain ON id = parts.rowid;
--> ok|142|142

CREATE TABLE keys AS SELECT printf('key %d/1', i) AS k FROM numbers WHERE i <= 150;
CREATE VIEW found AS SELECT k, parts.rowid AS id FROM keys CROSS JOIN parts(k);
CREATE VIEW expected AS SELECT k, id FROM keys CROSS JOIN plain WHERE bloom_check(f, k);
SELECT (SELECT count(*) FROM found), (SELECT count(*) FROM (SELECT * FROM found INTERSECT SELECT * FROM expected)),
       (SELECT count(*) FROM expected);
--> 1002|1002|1002

INSERT INTO parts(filter) SELECT f FROM plain;
DELETE FROM parts WHERE rowid < 100;
SELECT bloom_index_check('parts'), count(*) FROM parts;
--> ok|243
