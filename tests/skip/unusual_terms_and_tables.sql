-- Places where SQLite tells a virtual table less than it seems to, and tables of unusual shapes.
.read tests/support/numbers.sql

-- Each column of a row value has its own collation, though SQLite reports only the first one's.
CREATE TABLE t(id INTEGER PRIMARY KEY, a TEXT, b TEXT COLLATE NOCASE);
INSERT INTO t VALUES (1, 'x', 'Ann');
CREATE VIRTUAL TABLE x USING bloom_skip(t, a, b);
CREATE TABLE w(p, q);
INSERT INTO w VALUES ('x', 'ann');
SELECT count(*) FROM x WHERE (a, b) IN (SELECT p, q FROM w);
--> 1

-- A whole REAL that SQLite holds as an integer.
CREATE TABLE r(id INTEGER PRIMARY KEY, a, g REAL AS (a % 100) STORED);
INSERT INTO r(a) VALUES (1);
CREATE VIRTUAL TABLE rx USING bloom_skip(r, a, g);
SELECT count(*) FROM rx AS one JOIN rx AS other ON other.a = one.g WHERE one.g = 1.0;
--> 1

-- Our triggers do not make SQLite compute a generated column from NULLs, which would fail here. An
-- UPDATE of another column leaves no row waiting, and one of an input does.
CREATE TABLE g(id INTEGER PRIMARY KEY, "the name" TEXT NOT NULL, v, n, j AS (json_object("the name", v)));
INSERT INTO g VALUES (1, 'a', 1, 1);
CREATE TRIGGER skips AFTER UPDATE ON g BEGIN SELECT RAISE(IGNORE); END;
CREATE VIRTUAL TABLE gx USING bloom_skip(g, j, refresh=manual);
UPDATE g SET n = 3;
SELECT n, json_extract(bloom_table_info('gx'), '$.waiting_rows') FROM gx;
--> 3|0
UPDATE g SET v = 2;
SELECT n, json_extract(bloom_table_info('gx'), '$.waiting_rows') FROM gx WHERE j = '{"a":2}';
--> 3|1

-- Nor does such a column that is added later make a write fail.
ALTER TABLE t ADD COLUMN doc NOT NULL DEFAULT 'a';
ALTER TABLE t ADD COLUMN g AS (json_object(doc, 1));
UPDATE t SET a = 'y';
SELECT g, bloom_index_check('x') FROM x WHERE a = 'y';
--> {"a":1}|ok

-- The same columns, with another of them as the id.
CREATE TABLE m(a INTEGER PRIMARY KEY, b INTEGER, k);
CREATE VIRTUAL TABLE mx USING bloom_skip(m, k);
DROP TABLE m;
CREATE TABLE m(a INTEGER, b INTEGER PRIMARY KEY, k);
INSERT INTO m VALUES (1, 2, 3);
SELECT rowid FROM mx WHERE a = 1;
--> 2
INSERT INTO mx(bloom_command) VALUES ('refresh');
SELECT rowid, bloom_index_check('mx') FROM mx WHERE a = 1;
--> 2|ok

-- Other columns, with no ALTER TABLE to make SQLite ask for them.
DROP TABLE m;
CREATE TABLE m(k, id INTEGER PRIMARY KEY);
INSERT INTO m VALUES (3, 4);
SELECT * FROM mx;
--> Error: bloom_skip: m now has other columns; send mx the command 'refresh', or open the database again
INSERT INTO mx(bloom_command) VALUES ('refresh');
SELECT * FROM mx;
--> 3|4

-- Names stay text in the info.
CREATE TABLE odd(id INTEGER PRIMARY KEY, "q""\	t");
CREATE VIRTUAL TABLE odd_fast USING bloom_skip(odd, "q""\	t");
SELECT json_extract(bloom_table_info('odd_fast'), '$.columns[0]') = 'q"\' || char(9) || 't';
--> 1

-- Names that the triggers use themselves.
CREATE TABLE new(bloom_start INTEGER PRIMARY KEY, old, bloom_token, id);
INSERT INTO new SELECT i, i, i, i FROM numbers WHERE i <= 100;
CREATE VIRTUAL TABLE old USING bloom_skip(new, old, bloom_token, id, rows=10);
UPDATE new SET old = 'changed' WHERE bloom_start = 7;
SELECT bloom_start, bloom_index_check('old') FROM old WHERE old = 'changed';
--> 7|ok

-- A zone of many rows is still ended by their text.
CREATE TABLE long(id INTEGER PRIMARY KEY, line TEXT);
CREATE VIRTUAL TABLE long_fast USING bloom_skip(long, substrings(line), rows=16384);
INSERT INTO long VALUES (0, 'first');
INSERT INTO long_fast(bloom_command) VALUES ('refresh');
INSERT INTO long SELECT i, hex(zeroblob(1500)) FROM numbers WHERE i <= 3000;
SELECT json_extract(bloom_table_info('long_fast'), '$.tail_rows') <= 1024;
--> 1

-- A row that is given much text waits only until the next write.
UPDATE long SET line = hex(zeroblob(70000)) WHERE id = 5;
INSERT INTO long(line) VALUES ('next');
SELECT json_extract(bloom_table_info('long_fast'), '$.waiting_rows'), bloom_index_check('long_fast');
--> 0|ok

-- After ANALYZE, a table of keys with no statistics still drives the join.
ANALYZE;
CREATE TEMP TABLE texts AS SELECT 'first' AS text;
CREATE VIRTUAL TABLE long_keys USING bloom_skip(long, line, rows=100);
SELECT id FROM texts JOIN long_keys ON line = text;
--> 0
SELECT json_extract(bloom_table_info('long_keys'), '$.zones_read');
--> 1

-- A type whose name is empty has NUMERIC affinity.
CREATE TABLE unnamed(id INTEGER PRIMARY KEY, k, c "");
INSERT INTO unnamed VALUES (1, 'a', 5);
CREATE VIRTUAL TABLE unnamed_fast USING bloom_skip(unnamed, k);
SELECT count(*) FROM unnamed_fast WHERE c = '5';
--> 1

-- An equality under a numeric affinity leaves a TEXT column several values, which must be sorted.
CREATE TABLE spelled(k, a TEXT, n INTEGER);
INSERT INTO spelled VALUES (0, '1', 1), (0, '01', 1), (0, '1.0', 1), (0, '01', 1);
CREATE VIRTUAL TABLE spelled_fast USING bloom_skip(spelled, k);
SELECT group_concat(a) FROM (SELECT a FROM spelled_fast WHERE a = (SELECT n FROM spelled) GROUP BY a);
--> 01,1,1.0

-- A refresh that declares a new column changes no other table or view.
CREATE TABLE people(id INTEGER PRIMARY KEY, "name" TEXT, shout AS (upper("name")) STORED);
DROP TABLE spelled;
CREATE TABLE spelled(k, a TEXT, n INTEGER, other);
INSERT INTO spelled_fast(bloom_command) VALUES ('refresh');
INSERT INTO people(name) VALUES ('Bob');
SELECT shout, (SELECT count(other) FROM spelled_fast) FROM people;
--> BOB|0
