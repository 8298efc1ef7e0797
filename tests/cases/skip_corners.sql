-- Places where SQLite tells a virtual table less than it seems to, or does more around a trigger.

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

-- Our BEFORE triggers do not make SQLite compute a generated column from NULLs, which would fail
-- here. An UPDATE of another column leaves no row waiting, and one of an input does.
CREATE TABLE g(id INTEGER PRIMARY KEY, "the name" TEXT NOT NULL, v, n, j AS (json_object("the name", v)));
INSERT INTO g VALUES (1, 'a', 1, 1);
CREATE VIRTUAL TABLE gx USING bloom_skip(g, j);
CREATE TRIGGER skips AFTER UPDATE ON g BEGIN SELECT RAISE(IGNORE); END;
UPDATE g SET n = 3;
SELECT n, json_extract(bloom_table_info('gx'), '$.waiting_rows') FROM gx;
--> 3|0
UPDATE g SET v = 2;
SELECT n, json_extract(bloom_table_info('gx'), '$.waiting_rows') FROM gx WHERE j = '{"a":2}';
--> 3|1

-- The same columns, with another of them as the id.
CREATE TABLE m(a INTEGER PRIMARY KEY, b INTEGER, k);
CREATE VIRTUAL TABLE mx USING bloom_skip(m, k);
DROP TABLE m;
CREATE TABLE m(a INTEGER, b INTEGER PRIMARY KEY, k);
INSERT INTO m VALUES (1, 2, 3);
SELECT count(*) FROM mx WHERE a = 1;
--> Error: bloom_skip: m now has other columns; send mx the command 'rebuild', or open the database again
INSERT INTO mx(bloom_command) VALUES ('rebuild');
SELECT count(*) FROM mx WHERE a = 1;
--> 1

-- Names stay text in the info.
CREATE TABLE odd(id INTEGER PRIMARY KEY, "q""\	t");
CREATE VIRTUAL TABLE odd_fast USING bloom_skip(odd, "q""\	t");
SELECT json_extract(bloom_table_info('odd_fast'), '$.columns[0]') = 'q"\' || char(9) || 't';
--> 1
