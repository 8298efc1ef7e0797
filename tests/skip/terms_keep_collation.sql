-- Terms whose collation or affinity SQLite does not pass on to a virtual table.
.read tests/support/numbers.sql
CREATE TABLE t(id INTEGER PRIMARY KEY, k TEXT, v);
INSERT INTO t SELECT i, 'k' || i, 0 FROM numbers WHERE i <= 3000;
UPDATE t SET k = '042' WHERE id = 9;
UPDATE t SET k = 'padded  ' WHERE id = 10;
CREATE VIRTUAL TABLE x USING bloom_skip(t, k);
CREATE TABLE o(a TEXT COLLATE NOCASE, b TEXT COLLATE NOCASE, r TEXT COLLATE RTRIM, s TEXT COLLATE RTRIM, n INTEGER);
INSERT INTO o VALUES ('K5', 'none', 'padded', 'k6 ', 42);

-- The other side's affinity or collation.
SELECT id FROM o CROSS JOIN x WHERE k = n;
--> 9
SELECT id FROM o CROSS JOIN x WHERE r = k;
--> 10

-- Before 3.38, SQLite tests the rows of an IN again, without its collation or affinity.
CREATE TEMP VIEW host AS SELECT CAST(substr(sqlite_version(), 3) AS REAL) < 38 AS is_old;

-- An OR that SQLite turns into IN.
SELECT is_old OR (SELECT id FROM o CROSS JOIN x WHERE a = k OR b = k) = 5,
       is_old OR (SELECT sum(id) FROM o CROSS JOIN x WHERE r = k OR s = k) = 6 + 10,
       is_old OR (SELECT sum(id) FROM x WHERE k = 'K5' COLLATE NOCASE OR k = 'K6' COLLATE NOCASE) = 5 + 6
FROM host;
--> 1|1|1

-- A COLLATE or an affinity inside a subquery.
SELECT is_old OR (SELECT id FROM x WHERE k IN (SELECT 'K5' COLLATE NOCASE)) = 5,
       is_old OR (SELECT id FROM x WHERE k IN (SELECT 'padded' COLLATE RTRIM)) = 10,
       is_old OR (SELECT id FROM x WHERE k IN (SELECT n FROM o)) = 9 FROM host;
--> 1|1|1

-- A row value's IN loses its affinity on every host, but a join gives those rows.
SELECT id FROM x JOIN o ON (k, v) = (n, 0);
--> 9
