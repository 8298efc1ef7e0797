-- bloom_set beside the table that it stands in for: what inserts count, and which keys are equal.
.read tests/support/numbers.sql
CREATE VIRTUAL TABLE seen USING bloom_set(seed=1);
SELECT bloom_table_info('seen');
--> {"type":"bloom_set","format":2,"collation":"exact","n":100000,"fp":0.001,"keys":0,"layers":1,"bytes":11,"current_fp":0.0}
SELECT EXISTS (SELECT 1 FROM seen('a'));
--> 0
INSERT OR IGNORE INTO seen VALUES ('a');
SELECT changes(), EXISTS (SELECT 1 FROM seen('a')), EXISTS (SELECT 1 FROM seen('b'));
--> 1|1|0
INSERT OR IGNORE INTO seen VALUES ('a');
SELECT changes();
--> 0
INSERT OR IGNORE INTO seen(key) VALUES ('a'), ('b'), ('c'), ('b');
SELECT changes();
--> 2
SELECT *, typeof(key) FROM seen('b');
--> b|text

-- Only OR IGNORE tells repeats from new keys. A "maybe" is no reason to fail.
CREATE TEMP VIEW stored AS SELECT * FROM seen_state, seen_blocks;
CREATE TEMP TABLE before_repeats AS SELECT * FROM stored;
INSERT INTO seen VALUES ('a'), ('b');
SELECT changes();
--> 2
BEGIN;
INSERT OR REPLACE INTO seen VALUES ('a');
INSERT OR ABORT INTO seen VALUES ('a');
INSERT OR FAIL INTO seen VALUES ('a');
INSERT OR ROLLBACK INTO seen VALUES ('a');
COMMIT;
SELECT changes(), count(*) FROM (SELECT * FROM stored EXCEPT SELECT * FROM before_repeats);
--> 1|0

-- The set's own writes show in neither changes() nor last_insert_rowid().
CREATE TABLE pages(id INTEGER PRIMARY KEY, url);
INSERT INTO pages VALUES (77, 'first');
BEGIN;
INSERT OR IGNORE INTO seen SELECT i FROM numbers WHERE i <= 900;
INSERT OR IGNORE INTO seen SELECT i FROM numbers WHERE i <= 1000;
COMMIT;
SELECT changes(), last_insert_rowid();
--> 100|77
INSERT OR IGNORE INTO seen VALUES ('was ' || changes());
SELECT count(*) FROM seen('was 100');
--> 1

-- In a trigger, changes() is that of the step before.
CREATE TRIGGER once BEFORE INSERT ON pages BEGIN
  INSERT OR IGNORE INTO seen VALUES (new.url);
  SELECT RAISE(IGNORE) WHERE changes() = 0;
END;
PRAGMA trusted_schema = OFF;
INSERT INTO pages(url) VALUES ('x'), ('a'), ('y'), ('x');
SELECT changes(), last_insert_rowid(), group_concat(url) FROM pages;
--> 2|79|first,x,y

-- A statement may read the set that it writes.
INSERT INTO seen SELECT i FROM numbers WHERE i <= 1500 AND NOT EXISTS (SELECT 1 FROM seen(i));
SELECT changes(), count(*) FROM numbers, seen(i) WHERE i <= 2000;
--> 500|1500

-- A statement that fails takes its keys back, and leaves those before it.
BEGIN;
INSERT INTO seen VALUES ('kept');
INSERT INTO seen SELECT CASE WHEN i < 900 THEN -i ELSE abs(-9223372036854775807 - i / 900) END FROM numbers;
--> Error: integer overflow
COMMIT;
SELECT count(*), (SELECT count(*) FROM seen('kept')), bloom_index_check('seen') FROM numbers, seen(-i) WHERE i < 900;
--> 0|1|ok

-- So does a row that fails after its trigger has added the key.
CREATE TABLE checked(url);
CREATE TRIGGER note BEFORE INSERT ON checked BEGIN
  INSERT INTO seen VALUES (new.url);
  SELECT RAISE(ABORT, 'refused') WHERE new.url = 'bad';
END;
BEGIN;
INSERT INTO checked VALUES ('good');
INSERT INTO checked VALUES ('bad');
--> Error: refused
COMMIT;
SELECT (SELECT count(*) FROM seen('good')), (SELECT count(*) FROM seen('bad')), bloom_index_check('seen');
--> 1|0|ok

-- Clearing is part of the transaction, and gives the bytes of a new set.
BEGIN;
INSERT INTO seen(bloom_command) VALUES ('CLEAR');
SELECT count(*) FROM seen('a');
--> 0
ROLLBACK;
SELECT count(*) FROM seen('a');
--> 1
INSERT OR IGNORE INTO seen(bloom_command) VALUES ('clear');
CREATE VIRTUAL TABLE fresh USING bloom_set(seed=1);
SELECT count(*), count(fresh_state.id) FROM seen_state CROSS JOIN seen_blocks
LEFT JOIN fresh_state ON fresh_state.data = seen_state.data;
--> 1|1

-- NULL is new each time, and never found.
INSERT OR IGNORE INTO seen VALUES (NULL), (NULL);
SELECT changes(), (SELECT count(*) FROM seen(NULL)), bloom_table_info('seen') LIKE '%"keys":0,%';
--> 2|0|1

-- The awkward keys are equal in a set exactly when they are in a table.
.read tests/support/equal_keys.sql
CREATE TABLE exact(key PRIMARY KEY);
CREATE TEMP TABLE verdicts(id, by_table, by_set);
CREATE TEMP VIEW offers AS SELECT * FROM equal_keys;
CREATE TEMP TRIGGER offer INSTEAD OF INSERT ON offers BEGIN
  INSERT OR IGNORE INTO exact VALUES (new.v);
  INSERT INTO verdicts VALUES (new.id, changes(), NULL);
  INSERT OR IGNORE INTO seen VALUES (new.v);
  UPDATE verdicts SET by_set = changes() WHERE id = new.id;
END;
INSERT INTO offers SELECT * FROM equal_keys;
SELECT sum(by_table IS NOT by_set), sum(by_set = 0) > 5, sum(by_set = 1) > 100 FROM verdicts;
--> 0|1|1

-- With another collation, keys that are equal in a column of no type and that collation are one key.
CREATE VIRTUAL TABLE by_binary USING bloom_set(collation=binary, seed=1);
CREATE VIRTUAL TABLE by_nocase USING bloom_set(collation=nocase, seed=1);
CREATE VIRTUAL TABLE by_rtrim USING bloom_set(collation=rtrim, seed=1);
CREATE TEMP TABLE pairs(equal, found);
CREATE TEMP VIEW alone AS SELECT v FROM equal_keys;
CREATE TEMP TRIGGER add_alone INSTEAD OF INSERT ON alone BEGIN
  INSERT INTO by_binary(key, bloom_command) VALUES (NULL, 'clear'), (new.v, NULL);
  INSERT INTO by_nocase(key, bloom_command) VALUES (NULL, 'clear'), (new.v, NULL);
  INSERT INTO by_rtrim(key, bloom_command) VALUES (NULL, 'clear'), (new.v, NULL);
  INSERT INTO pairs
  SELECT 'binary', EXISTS (SELECT 1 FROM by_binary(v)) FROM equal_keys WHERE v = new.v
  UNION ALL
  SELECT 'nocase', EXISTS (SELECT 1 FROM by_nocase(v)) FROM equal_keys WHERE v = new.v COLLATE NOCASE
  UNION ALL
  SELECT 'rtrim', EXISTS (SELECT 1 FROM by_rtrim(v)) FROM equal_keys WHERE v = new.v COLLATE RTRIM;
END;
INSERT INTO alone SELECT v FROM equal_keys;
SELECT equal, min(found), count(*) > 100 FROM pairs GROUP BY equal;
--> binary|1|1
--> nocase|1|1
--> rtrim|1|1

-- They take bloom_build's rule for equal keys. Its "maybe" for numbers that may round to each other is left out, as
-- that would pass every such key.
CREATE VIRTUAL TABLE folded USING bloom_set(collation = NOCASE, seed=1);
CREATE VIRTUAL TABLE numeric USING bloom_set(collation='binary', seed=1);
CREATE TEMP TABLE asked AS SELECT column1 AS k FROM (VALUES ('Ann'), ('ANN'), ('Ann '), (7), (7.0), ('007'), (0.5), ('0.5'), ('0.25'));
INSERT INTO seen(bloom_command) VALUES ('clear');
INSERT INTO seen VALUES ('Ann'), (7), (0.5);
INSERT INTO folded VALUES ('Ann'), (7), (0.5);
INSERT INTO numeric VALUES ('Ann'), (7), (0.5);
SELECT group_concat(quote(k)) FROM asked, seen(k);
--> 'Ann',7,7.0,0.5
SELECT group_concat(quote(k)) FROM asked, numeric(k);
--> 'Ann',7,7.0,'007',0.5
SELECT group_concat(quote(k)) FROM asked, folded(k);
--> 'Ann','ANN','Ann ',7,7.0,'007',0.5
INSERT INTO numeric VALUES ('0.25');
SELECT group_concat(quote(key)) FROM (VALUES ('.250'), (0.25), ('7.0')), numeric(column1);
--> '.250','7.0'

INSERT OR IGNORE INTO seen VALUES (bloom_key('Ann', 1)), (bloom_key('Ann', 1.0)), (bloom_key('Ann')),
  (bloom_key('ann', 1)), (bloom_key('Ann', '1')), (bloom_key('Ann', NULL));
SELECT changes(), (SELECT count(*) FROM seen(bloom_key('Ann', 1))), (SELECT count(*) FROM seen(bloom_key(1, 'Ann')));
--> 4|1|0

-- n reserves nothing, and the lowest rate keeps whole hashes.
CREATE VIRTUAL TABLE huge USING bloom_set("N" = '1e15', /* one in a hundred */ fp=.01, seed=1);
CREATE VIRTUAL TABLE strict USING bloom_set(fp=1e-9, n=1e8, seed=1);
INSERT INTO huge SELECT i FROM numbers WHERE i <= 1000;
INSERT INTO strict SELECT i FROM numbers WHERE i <= 1000;
SELECT count(*), (SELECT sum(length(data)) < 8000 FROM huge_blocks) FROM numbers, huge(i), strict(i) WHERE i <= 2000;
--> 1000|1
