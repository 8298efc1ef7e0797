-- What made skip2_rowids.db, on a release of skip format 2: tables with only a rowid, of which one
-- has a CHECK, and a table with a listed generated column.
CREATE TABLE plain(k TEXT);
CREATE TABLE checked(k TEXT CHECK (k <> ''));
CREATE TABLE computed(id INTEGER PRIMARY KEY, k TEXT, g AS (upper(k)));
INSERT INTO plain SELECT 'k' || i FROM numbers WHERE i <= 90;
INSERT INTO checked SELECT k FROM plain;
INSERT INTO computed(k) SELECT k FROM plain;
DELETE FROM plain WHERE rowid <= 30;
DELETE FROM checked WHERE rowid <= 30;
CREATE VIRTUAL TABLE by_plain USING bloom_skip(plain, k, rows=8);
CREATE VIRTUAL TABLE by_checked USING bloom_skip(checked, k, rows=8);
CREATE VIRTUAL TABLE by_computed USING bloom_skip(computed, g, rows=8);
