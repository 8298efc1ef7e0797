-- The user's triggers and foreign keys. Those that were there first hide no row and are no reason to
-- scan. An AFTER trigger that is newer than ours is one, until 'refresh'.
.read tests/support/numbers.sql
PRAGMA foreign_keys = ON;
CREATE TABLE once(n UNIQUE);
INSERT INTO once VALUES (1);

-- Harmless ones, also those that lead back to the table.
CREATE TABLE users(id INTEGER PRIMARY KEY);
CREATE TABLE posts(id INTEGER PRIMARY KEY, k, user REFERENCES users ON DELETE CASCADE, after);
CREATE TRIGGER ensures BEFORE INSERT ON posts BEGIN INSERT OR IGNORE INTO users VALUES (new.user); END;
CREATE TRIGGER stamps AFTER UPDATE OF k ON posts BEGIN UPDATE posts SET after = 1 WHERE id = new.id; END;
CREATE VIRTUAL TABLE fast USING bloom_skip(posts, k, rows=10);
INSERT INTO posts(k, user) SELECT i, i % 7 FROM numbers WHERE i <= 500;
UPDATE posts SET k = 'new' WHERE id IN (8, 9);
DELETE FROM users WHERE id = 1;
SELECT id FROM fast WHERE k = 'new';
--> 9
SELECT json_extract(bloom_table_info('fast'), '$.problem', '$.last_search');
--> [null,"filters"]

-- Newer triggers that cannot run before ours, whatever their names and columns.
CREATE TRIGGER cascades AFTER DELETE ON posts BEGIN DELETE FROM posts WHERE k = -old.id; END;
CREATE TRIGGER trims INSERT ON posts BEGIN SELECT after FROM posts; DELETE FROM posts WHERE id > 500; END;
CREATE TRIGGER checks BEFORE UPDATE ON posts BEGIN SELECT RAISE(FAIL, 'no') WHERE new.k IS NULL; END;
CREATE TRIGGER elsewhere AFTER INSERT ON users BEGIN SELECT RAISE(IGNORE); END;
CREATE VIRTUAL TABLE second USING bloom_skip(posts, user);
SELECT bloom_index_check('fast');
--> ok

-- One that does.
CREATE TRIGGER audits AFTER UPDATE ON posts BEGIN SELECT 1; END;
SELECT bloom_index_check('fast');
--> fast scans until it is sent 'refresh', as the trigger audits is newer than its own, and so could stop them
INSERT INTO fast(bloom_command) VALUES ('refresh');
SELECT bloom_index_check('fast'), json_extract(bloom_table_info('second'), '$.intact');
--> ok|0
CREATE TRIGGER hides AFTER UPDATE ON posts BEGIN SELECT RAISE(IGNORE); END;
UPDATE posts SET k = 'hidden' WHERE id = 20;
SELECT id FROM fast WHERE k = 'hidden';
--> 20
INSERT INTO fast(bloom_command) VALUES ('refresh');
UPDATE posts SET k = 'hidden' WHERE id = 30;
SELECT group_concat(id), bloom_index_check('fast') FROM fast WHERE k = 'hidden';
--> 20,30|ok

-- An id that is drawn at random, and then a RAISE(IGNORE).
CREATE TABLE dice(id INTEGER PRIMARY KEY, k);
INSERT INTO dice VALUES (0, 'low'), (1 << 62, 'high');
CREATE TRIGGER ignores AFTER INSERT ON dice BEGIN SELECT RAISE(IGNORE); END;
CREATE VIRTUAL TABLE dice_fast USING bloom_skip(dice, k);
INSERT INTO dice(id, k) VALUES (1 + abs(random() >> 2), 'new');
SELECT count(*), bloom_index_check('dice_fast') FROM dice_fast WHERE k = 'new';
--> 1|ok

-- Under OR FAIL, a conflict in the user's trigger keeps the row: with a late id, a changed key, an id
-- that SQLite uses again, one that a BEFORE trigger frees, and one that SQLite picks at random.
CREATE TABLE f(id INTEGER PRIMARY KEY, k);
INSERT INTO f VALUES (1, 'a'), (3, 'b'), (4, 'c'), (5, 'd');
CREATE TRIGGER f_frees BEFORE INSERT ON f WHEN new.k = 'freed' BEGIN DELETE FROM f WHERE id = 6; END;
CREATE TRIGGER f_inserted AFTER INSERT ON f WHEN new.k <> 'top' BEGIN INSERT INTO once VALUES (1); END;
CREATE TRIGGER f_updated AFTER UPDATE ON f BEGIN INSERT INTO once VALUES (1); END;
CREATE VIRTUAL TABLE fx USING bloom_skip(f, k, refresh=manual);
DELETE FROM f WHERE id = 5;
INSERT OR FAIL INTO f VALUES (2, 'late');
--> Error: UNIQUE constraint failed: once.n
UPDATE OR FAIL f SET k = 'changed' WHERE id = 3;
--> Error: UNIQUE constraint failed: once.n
INSERT OR FAIL INTO f(k) VALUES ('reused');
--> Error: UNIQUE constraint failed: once.n
SELECT count(*), bloom_index_check('fx') FROM fx WHERE k IN ('late', 'changed', 'reused');
--> 3|ok
INSERT INTO f(k) VALUES ('top');
INSERT INTO fx(bloom_command) VALUES ('refresh');
INSERT OR FAIL INTO f(k) VALUES ('freed');
--> Error: UNIQUE constraint failed: once.n
INSERT INTO f VALUES (9223372036854775806, 'top'), (9223372036854775807, 'top');
SELECT id FROM fx WHERE k = 'freed';
--> 6
INSERT INTO fx(bloom_command) VALUES ('refresh');
INSERT OR FAIL INTO f(k) VALUES ('random');
--> Error: UNIQUE constraint failed: once.n
SELECT count(*), bloom_index_check('fx') FROM fx WHERE k = 'random';
--> 1|ok
