-- Each new set has a seed of its own unless seed= gives one, and keeps it for life.
.open seed.db
.load ./bloom
.read tests/support/numbers.sql
CREATE VIRTUAL TABLE a USING bloom_set(n=100, fp=0.1);
CREATE VIRTUAL TABLE b USING bloom_set(n=100, fp=0.1);
CREATE VIRTUAL TABLE fixed USING bloom_set(n=100, fp=0.1, seed=-9223372036854775807);
CREATE VIRTUAL TABLE same USING bloom_set(n=100, fp=0.1, SEED = '-9223372036854775807');
CREATE VIRTUAL TABLE near USING bloom_set(n=100, fp=0.1, seed=-9223372036854775808);
CREATE TABLE keys AS SELECT i AS k FROM numbers WHERE i <= 100;
INSERT INTO a SELECT k FROM keys;
INSERT INTO b SELECT k FROM keys;
INSERT INTO fixed SELECT k FROM keys;
INSERT INTO same SELECT k FROM keys;
INSERT INTO near SELECT k FROM keys;
SELECT a.data = b.data, fixed.data = same.data, fixed.data = near.data
FROM a_blocks AS a, b_blocks AS b, fixed_blocks AS fixed, same_blocks AS same, near_blocks AS near;
--> 0|1|0

-- Each set passes about one stranger in 21, and so both pass about one in 440.
SELECT (SELECT count(*) FROM numbers, a(-i) WHERE i <= 5000) > 120,
       (SELECT count(*) FROM numbers, a(-i), b(-i) WHERE i <= 5000) < 50;
--> 1|1

-- The info of an empty set is the same for every seed.
CREATE TABLE first_state AS SELECT data FROM a_state;
INSERT INTO a(bloom_command) VALUES ('clear');
INSERT INTO fixed(bloom_command) VALUES ('clear');
SELECT bloom_table_info('a') = bloom_table_info('fixed');
--> 1

-- After clearing, renaming, VACUUM and a dump, the same keys still give the same bytes.
ALTER TABLE a RENAME TO c;
VACUUM;
.once dump.sql
.dump
.open restored.db
.dbconfig defensive off
.read dump.sql
.open restored.db
.load ./bloom
INSERT INTO c SELECT k FROM keys;
SELECT c_state.data = first_state.data, count(*) FROM c_state, first_state, keys, c(k);
--> 1|100
SELECT count(*), bloom_index_check('b') FROM keys, b(k);
--> 100|ok

-- Clearing a set that has lost its state draws a new seed, and a rollback brings back the old one.
.dbconfig defensive off
BEGIN;
DELETE FROM c_state;
INSERT INTO c(bloom_command) VALUES ('clear');
INSERT INTO c SELECT k FROM keys;
SELECT c_state.data = first_state.data, count(*) FROM c_state, first_state, keys, c(k);
--> 0|100
ROLLBACK;
SELECT count(*) FROM keys, c(k);
--> 100
-- With seed=, it takes that seed again.
DELETE FROM fixed_state;
INSERT INTO fixed(bloom_command) VALUES ('clear');
INSERT INTO fixed SELECT k FROM keys;
SELECT fixed.data = same.data FROM fixed_state AS fixed, same_state AS same;
--> 1
