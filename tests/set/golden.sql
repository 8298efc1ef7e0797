-- Sets of format 1 open whole and take writes, and the same keys still give the same bytes.
PRAGMA page_size = 1024;
.read tests/support/numbers.sql
.read tests/functions/golden/keys.sql
.read tests/set/golden/sets.sql
.backup keys.db
.restore tests/set/golden/set.db
.backup again.db
ATTACH 'keys.db' AS keys;
ATTACH 'again.db' AS again;

-- A cleared set keeps its format, so the copy can be filled again as the frozen sets were.
INSERT INTO again.defaults(bloom_command) VALUES ('clear');
INSERT INTO again.grown(bloom_command) VALUES ('clear');
INSERT INTO again.strict(bloom_command) VALUES ('clear');
SELECT count(*) FROM added, again.defaults(k);
--> 0
INSERT INTO again.defaults SELECT k FROM added ORDER BY rowid;
INSERT INTO again.grown SELECT k FROM added ORDER BY rowid;
INSERT INTO again.strict SELECT k FROM added ORDER BY rowid;

SELECT bloom_index_check('defaults'), bloom_index_check('grown'), bloom_index_check('strict');
--> ok|ok|ok
SELECT count(*), (SELECT count(*) FROM added) FROM added, main.defaults(k), main.grown(k), main.strict(k);
--> 1033|1033
SELECT bloom_table_info('grown');
--> {"type":"bloom_set","format":1,"collation":"nocase","n":3,"fp":0.05,"keys":1000,"layers":6,"bytes":1655,"current_fp":0.027569770813}
SELECT (SELECT count(*) FROM numbers, main.grown(-i) WHERE i <= 5000), (SELECT count(*) FROM main.grown('KEY 7'));
--> 146|1

SELECT count(*), count(b.id) FROM main.defaults_blocks LEFT JOIN again.defaults_blocks AS b USING (id, data);
--> 4|4
SELECT (SELECT data FROM main.defaults_state) = (SELECT data FROM again.defaults_state),
       (SELECT data FROM main.grown_state) = (SELECT data FROM again.grown_state),
       (SELECT data FROM main.strict_state) = (SELECT data FROM again.strict_state);
--> 1|1|1

INSERT INTO main.grown SELECT i FROM numbers WHERE i <= 3000;
SELECT count(*), bloom_index_check('grown') FROM (SELECT k FROM added UNION ALL SELECT i FROM numbers WHERE i <= 3000), main.grown(k);
--> 4033|ok
INSERT INTO main.grown(bloom_command) VALUES ('rotate');
--> Error: bloom_set: grown has no generations to rotate, since it was created without keep=
