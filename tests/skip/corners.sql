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

-- An upsert or an ignored insert that leaves the listed columns alone leaves no row waiting.
CREATE TABLE s(id INTEGER PRIMARY KEY, k, n UNIQUE);
INSERT INTO s VALUES (1, 'a', 1), (2, 'b', 2), (3, 'c', 3), (4, 'd', 4);
CREATE VIRTUAL TABLE sx USING bloom_skip(s, k);
INSERT INTO s VALUES (1, 'a', 5) ON CONFLICT (id) DO UPDATE SET n = excluded.n;
INSERT OR IGNORE INTO s VALUES (2, 'b', 6);
SELECT json_extract(bloom_table_info('sx'), '$.waiting_rows');
--> 0

-- A BEFORE trigger frees the top id after ours has run, and a conflict in an AFTER trigger stops our
-- other one. The table scans, which is no damage.
DROP TABLE sx;
CREATE TRIGGER frees BEFORE INSERT ON s BEGIN DELETE FROM s WHERE id = 4; END;
CREATE VIRTUAL TABLE sx USING bloom_skip(s, k);
CREATE TABLE once(n UNIQUE);
INSERT INTO once VALUES (1);
CREATE TEMP TRIGGER fails AFTER INSERT ON s BEGIN INSERT INTO once VALUES (1); END;
INSERT OR FAIL INTO s(k) VALUES ('new');
--> Error: UNIQUE constraint failed: once.n
SELECT id, json_extract(bloom_table_info('sx'), '$.intact'), bloom_index_check('sx') FROM sx WHERE k = 'new';
--> 4|0|ok

-- With its triggers gone, a statement does not read the rows that it inserts.
DROP TRIGGER x_before_insert;
DROP TRIGGER x_after_insert;
INSERT INTO w VALUES ('y', 'bob');
INSERT INTO t(a) SELECT a FROM w CROSS JOIN x;
SELECT count(*) FROM t;
--> 3

-- A zone of many rows is still ended by their text.
CREATE TABLE long(id INTEGER PRIMARY KEY, line TEXT);
CREATE VIRTUAL TABLE long_fast USING bloom_skip(long, substrings(line), rows=16384);
INSERT INTO long VALUES (0, 'first');
INSERT INTO long_fast(bloom_command) VALUES ('refresh');
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 3000)
INSERT INTO long SELECT i, hex(zeroblob(1500)) FROM up;
SELECT json_extract(bloom_table_info('long_fast'), '$.tail_rows') <= 1024;
--> 1

-- A cascade made by hand is no reason to scan, but a BEFORE trigger is, whatever its columns' names.
CREATE TABLE tree(id INTEGER PRIMARY KEY, parent, after);
CREATE VIRTUAL TABLE tree_fast USING bloom_skip(tree, parent);
CREATE TRIGGER cascades AFTER DELETE ON tree BEGIN DELETE FROM tree WHERE parent = old.id; END;
CREATE TRIGGER stamps AFTER UPDATE OF parent ON tree BEGIN UPDATE tree SET after = 1 WHERE id = new.id; END;
SELECT json_extract(bloom_table_info('tree_fast'), '$.intact');
--> 1
CREATE TRIGGER trims INSERT ON tree BEGIN SELECT after FROM tree; DELETE FROM tree WHERE id > 9; END;
SELECT json_extract(bloom_table_info('tree_fast'), '$.intact');
--> 0

-- Only a chain of triggers that leads back to the table counts.
CREATE TABLE posts(id INTEGER PRIMARY KEY, k, author REFERENCES authors ON DELETE SET NULL);
CREATE TABLE authors(id INTEGER PRIMARY KEY);
CREATE TABLE notes(fail);
CREATE VIRTUAL TABLE posts_fast USING bloom_skip(posts, k);
CREATE TRIGGER checks BEFORE INSERT ON posts BEGIN SELECT RAISE(FAIL, 'no') WHERE new.k IS NULL; END;
CREATE TRIGGER audits BEFORE UPDATE ON posts BEGIN INSERT INTO notes VALUES (1); END;
CREATE TRIGGER records AFTER INSERT ON posts BEGIN INSERT INTO notes(fail) VALUES (0); END;
CREATE TRIGGER leaves AFTER DELETE ON authors BEGIN DELETE FROM posts WHERE author = old.id; END;
SELECT json_extract(bloom_table_info('posts_fast'), '$.intact');
--> 1
CREATE TRIGGER closes AFTER INSERT ON notes BEGIN DELETE FROM authors; END;
SELECT json_extract(bloom_table_info('posts_fast'), '$.problem');
--> the trigger audits could hide a row from it by writing the table before a write (change that first)

-- A row that is given much text does not wait.
UPDATE long SET line = hex(zeroblob(70000)) WHERE id = 5;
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

-- SQLite computes an id twice, so only our AFTER trigger sees the one that counts.
CREATE TABLE dice(id INTEGER PRIMARY KEY, k, c "");
INSERT INTO dice VALUES (0, 'low', 5), (1 << 62, 'high', 5);
CREATE VIRTUAL TABLE dice_fast USING bloom_skip(dice, k);
CREATE TRIGGER ignores AFTER INSERT ON dice BEGIN SELECT RAISE(IGNORE); END;
INSERT INTO dice(id, k) VALUES (1 + abs(random() >> 2), 'new');
SELECT count(*) FROM dice_fast WHERE k = 'new';
--> 1
-- A type whose name is empty has NUMERIC affinity.
SELECT count(*) FROM dice_fast WHERE c = '5';
--> 2

-- A REPLACE runs a foreign key's action between our BEFORE trigger and its own write.
PRAGMA foreign_keys = ON;
CREATE TABLE kin(id INTEGER PRIMARY KEY, k REFERENCES kin ON DELETE SET NULL, name UNIQUE);
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 200)
INSERT INTO kin SELECT i, 2, i FROM up;
CREATE VIRTUAL TABLE kin_fast USING bloom_skip(kin, k);
CREATE TRIGGER hides AFTER UPDATE OF name ON kin BEGIN SELECT RAISE(IGNORE); END;
UPDATE OR REPLACE kin SET name = 2, k = 7 WHERE id = 5;
SELECT (SELECT count(*) FROM kin WHERE k = 7), count(*), json_extract(bloom_table_info('kin_fast'), '$.intact')
FROM kin_fast WHERE k = 7;
--> 1|1|0

-- Under OR FAIL, a conflict in the user's AFTER trigger keeps the row and stops our AFTER trigger.
-- The BEFORE triggers then stand alone: for a late id, a changed key, an id that SQLite uses again,
-- and one that it picks at random.
CREATE TABLE f(id INTEGER PRIMARY KEY, k);
INSERT INTO f VALUES (1, 'a'), (3, 'b'), (4, 'c'), (5, 'd');
CREATE VIRTUAL TABLE fx USING bloom_skip(f, k, refresh=manual);
CREATE TRIGGER f_inserted AFTER INSERT ON f WHEN new.k <> 'top' BEGIN INSERT INTO once VALUES (1); END;
CREATE TRIGGER f_updated AFTER UPDATE ON f BEGIN INSERT INTO once VALUES (1); END;
DELETE FROM f WHERE id = 5;
INSERT OR FAIL INTO f VALUES (2, 'late');
--> Error: UNIQUE constraint failed: once.n
UPDATE OR FAIL f SET k = 'changed' WHERE id = 3;
--> Error: UNIQUE constraint failed: once.n
INSERT OR FAIL INTO f(k) VALUES ('reused');
--> Error: UNIQUE constraint failed: once.n
SELECT count(*), json_extract(bloom_table_info('fx'), '$.intact') FROM fx WHERE k IN ('late', 'changed', 'reused');
--> 3|1
INSERT INTO f VALUES (9223372036854775806, 'top'), (9223372036854775807, 'top');
INSERT INTO fx(bloom_command) VALUES ('refresh');
INSERT OR FAIL INTO f(k) VALUES ('random');
--> Error: UNIQUE constraint failed: once.n
SELECT count(*) FROM fx WHERE k = 'random';
--> 1

-- The action changes the very row that is being updated, which then gets its old key back.
CREATE TABLE own(id INTEGER PRIMARY KEY, name UNIQUE, k REFERENCES own(name) ON DELETE SET NULL);
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 3000)
INSERT INTO own SELECT i, i, 1 FROM up;
CREATE VIRTUAL TABLE own_fast USING bloom_skip(own, k);
UPDATE OR REPLACE own SET name = 1 WHERE id = 5;
SELECT (SELECT count(*) FROM own WHERE k = 1), count(*) FROM own_fast WHERE k = 1;
--> 1|1

-- A foreign key is a link in a chain, a keyword can name a table, and a view can raise.
CREATE TABLE kids(id INTEGER PRIMARY KEY, k REFERENCES fail ON DELETE SET NULL);
CREATE TABLE fail(id INTEGER PRIMARY KEY);
CREATE VIRTUAL TABLE kids_fast USING bloom_skip(kids, k);
CREATE TRIGGER renews BEFORE UPDATE ON kids BEGIN INSERT OR REPLACE INTO fail VALUES (new.k); END;
SELECT json_extract(bloom_table_info('kids_fast'), '$.problem');
--> the trigger renews could hide a row from it by writing the table before a write (change that first)
DROP TRIGGER renews;
CREATE VIEW stop AS SELECT RAISE(IGNORE);
SELECT json_extract(bloom_table_info('kids_fast'), '$.problem');
--> the view stop could hide a row from it by raising IGNORE or FAIL after a write (change that first)
