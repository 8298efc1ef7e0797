-- An UPDATE reads its row, runs triggers or foreign key actions, and only then writes. Those can
-- change the same row and have it summarized. The UPDATE then puts back a key that looks unchanged.
.read tests/support/numbers.sql
PRAGMA foreign_keys = ON;

-- By a BEFORE trigger, which changes enough rows for their zones to be built again.
CREATE TABLE t(id INTEGER PRIMARY KEY, k, line TEXT, n);
INSERT INTO t SELECT i, 'key' || i, 'line ' || i || ' ends', 0 FROM numbers WHERE i <= 300;
CREATE TRIGGER churns BEFORE UPDATE OF n ON t WHEN new.n = 1 BEGIN
  UPDATE t SET k = 'other', line = 'other';
  UPDATE t SET k = 'again', line = 'again' WHERE id <> new.id;
END;
CREATE VIRTUAL TABLE x USING bloom_skip(t, k, substrings(line), rows=8);
UPDATE t SET n = 1, k = k, line = line WHERE id = 5;
SELECT (SELECT id FROM x WHERE k = 'key5'), (SELECT id FROM x('line 5 ends')), bloom_index_check('x');
--> 5|5|ok

-- By a trigger that sends a command.
CREATE TRIGGER refreshes BEFORE UPDATE OF n ON t WHEN new.n = 2 BEGIN
  UPDATE t SET k = 'other', line = 'other' WHERE id = new.id;
  INSERT INTO x(bloom_command) VALUES ('refresh');
END;
UPDATE t SET n = 2, k = k, line = line WHERE id = 5;
SELECT (SELECT id FROM x WHERE k = 'key5'), (SELECT id FROM x('line 5 ends')), bloom_index_check('x');
--> 5|5|ok

-- By a TEMP trigger, while the row is in the tail. An upsert's UPDATE is no different.
DROP TRIGGER churns;
DROP TRIGGER refreshes;
INSERT INTO t VALUES (1000, 'last', 'the last line', 0);
CREATE TEMP TRIGGER appends BEFORE UPDATE OF n ON t BEGIN
  UPDATE t SET k = 'other', line = 'other' WHERE id = new.id;
  INSERT INTO t(k) SELECT i FROM numbers WHERE i <= 100;
END;
INSERT INTO t(id) VALUES (1000) ON CONFLICT (id) DO UPDATE SET n = 3, k = k, line = line;
SELECT (SELECT id FROM x WHERE k = 'last'), (SELECT id FROM x('the last line')), bloom_index_check('x');
--> 1000|1000|ok
DROP TRIGGER appends;

-- By a foreign key's action, which a REPLACE runs before its own write.
CREATE TABLE own(id INTEGER PRIMARY KEY, name UNIQUE, k REFERENCES own(name) ON DELETE SET NULL);
INSERT INTO own SELECT i, i, 1 FROM numbers WHERE i <= 3000;
CREATE VIRTUAL TABLE own_fast USING bloom_skip(own, k, rows=16);
UPDATE OR REPLACE own SET name = 1 WHERE id = 5;
SELECT (SELECT count(*) FROM own WHERE k = 1), count(*), bloom_index_check('own_fast') FROM own_fast WHERE k = 1;
--> 1|1|ok

-- The same with a new key, and a trigger that raises afterwards.
CREATE TABLE kin(id INTEGER PRIMARY KEY, k REFERENCES kin ON DELETE SET NULL, name UNIQUE);
INSERT INTO kin SELECT i, 2, i FROM numbers WHERE i <= 200;
CREATE TRIGGER hides AFTER UPDATE OF name ON kin BEGIN SELECT RAISE(IGNORE); END;
CREATE VIRTUAL TABLE kin_fast USING bloom_skip(kin, k, rows=16);
UPDATE OR REPLACE kin SET name = 2, k = 7 WHERE id = 5;
SELECT (SELECT count(*) FROM kin WHERE k = 7), count(*), bloom_index_check('kin_fast') FROM kin_fast WHERE k = 7;
--> 1|1|ok

-- Once the transaction is over, an UPDATE that changes no key leaves no row waiting.
INSERT INTO own_fast(bloom_command) VALUES ('refresh');
UPDATE own SET k = k WHERE id = 6;
SELECT json_extract(bloom_table_info('own_fast'), '$.waiting_rows');
--> 0

-- Within the transaction, only the rows that were summarized in it count as changed.
CREATE TABLE hits(id INTEGER PRIMARY KEY, k, n);
INSERT INTO hits SELECT i, i, 0 FROM numbers WHERE i <= 300;
CREATE VIRTUAL TABLE hits_fast USING bloom_skip(hits, k, refresh=manual);
BEGIN;
UPDATE hits SET k = -k WHERE id IN (1, 300);
INSERT INTO hits_fast(bloom_command) VALUES ('refresh');
UPDATE hits SET n = 1;
SELECT json_extract(bloom_table_info('hits_fast'), '$.waiting_rows');
--> 2
COMMIT;
