-- Sets of format 2 open whole and take writes, and the same seed and keys still give the same bytes.
PRAGMA page_size = 1024;
.read tests/support/numbers.sql
.read tests/functions/golden/keys.sql
.read tests/set/golden/sets2.sql
.backup again.db
.restore tests/set/golden/set2.db
ATTACH 'again.db' AS again;

SELECT bloom_index_check(column1) FROM (VALUES ('drawn'), ('grown'), ('strict'), ('sliding'));
--> ok
--> ok
--> ok
--> ok
SELECT count(*), (SELECT count(*) FROM added)
FROM added, main.drawn(k), main.grown(k), main.strict(k), main.sliding(k);
--> 1033|1033
SELECT bloom_table_info('sliding');
--> {"type":"bloom_set","format":2,"collation":"exact","n":10,"fp":1.0e-06,"keys":1432,"layers":1,"bytes":4707,"current_fp":6.49597495794e-08,"keep":3,"generations":[300,1032,100]}
SELECT (SELECT count(*) FROM numbers, main.grown(-i) WHERE i <= 5000), (SELECT count(*) FROM main.grown('KEY 7'));
--> 115|1

SELECT count(*), count(b.id) FROM main.sliding_blocks LEFT JOIN again.sliding_blocks AS b USING (id, data);
--> 8|8
SELECT (SELECT data FROM main.drawn_state) = (SELECT data FROM again.drawn_state),
       (SELECT data FROM main.grown_state) = (SELECT data FROM again.grown_state),
       (SELECT data FROM main.strict_state) = (SELECT data FROM again.strict_state),
       (SELECT data FROM main.sliding_state) = (SELECT data FROM again.sliding_state);
--> 0|1|1|1

INSERT INTO main.drawn SELECT i FROM numbers WHERE i <= 3000;
SELECT count(*), bloom_index_check('drawn') FROM (SELECT k FROM added UNION ALL SELECT i FROM numbers WHERE i <= 3000), main.drawn(k);
--> 4033|ok

-- Each generation expires in its turn.
CREATE TEMP VIEW held AS
SELECT (SELECT count(*) FROM numbers, main.sliding(-1000 - i) WHERE i <= 3000),
       (SELECT count(*) FROM numbers, main.sliding(1000 + i) WHERE i <= 100),
       (SELECT count(*) FROM numbers, main.sliding('Key ' || i) WHERE i <= 1200);
SELECT * FROM held;
--> 0|100|1200
INSERT INTO main.sliding(bloom_command) VALUES ('rotate');
SELECT * FROM held;
--> 0|0|1200
INSERT INTO main.sliding(bloom_command) VALUES ('rotate');
SELECT *, bloom_index_check('sliding') FROM held;
--> 0|0|300|ok
