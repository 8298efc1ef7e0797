-- VACUUM INTO from a read-only connection renumbers a table that has a CHECK, before SQLite 3.45.
-- The copy must find every row, before and after a 'refresh'.
.open source.db
.load ./bloom
.read tests/support/numbers.sql
CREATE TABLE e(k TEXT CHECK (k <> ''));
CREATE TABLE later(k TEXT);
INSERT INTO e SELECT 'k' || i FROM numbers WHERE i <= 900;
INSERT INTO later SELECT k FROM e;
DELETE FROM e WHERE rowid <= 300;
DELETE FROM later WHERE rowid <= 300;
CREATE VIRTUAL TABLE f USING bloom_skip(e, k, rows=10);
CREATE VIRTUAL TABLE g USING bloom_skip(later, k, rows=10);
ALTER TABLE later ADD n CHECK (n > 0);
.open --readonly source.db
VACUUM INTO 'copy.db';
.open copy.db
.load ./bloom
SELECT (SELECT count(*) FROM f WHERE k = 'k700'), (SELECT count(*) FROM g WHERE k = 'k700');
--> 1|1
INSERT INTO f(bloom_command) VALUES ('refresh');
INSERT INTO g(bloom_command) VALUES ('refresh');
SELECT count(*), bloom_index_check('f'), bloom_index_check('g') FROM f JOIN g USING (k) WHERE k = 'k700';
--> 1|ok|ok
