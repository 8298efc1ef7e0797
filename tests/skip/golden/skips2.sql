-- What skip2.db has on top of skips.sql, which was run first on the same release.

-- Late rows in a scattered segment, and a rewrite that has not finished.
CREATE TABLE moving(id INTEGER PRIMARY KEY, k INTEGER, line TEXT);
INSERT INTO moving SELECT 2 * i, i, 'line ' || i || ';' FROM numbers WHERE i <= 400;
CREATE VIRTUAL TABLE by_late USING bloom_skip(moving, k, substrings(line), rows=4);
UPDATE moving SET k = -k WHERE id % 14 < 4 AND id <= 520;
UPDATE moving SET k = k + 1000 WHERE id <= 170;

-- A table with only a rowid, under a new name.
CREATE TABLE imported(code TEXT);
INSERT INTO imported SELECT 'code' || i FROM numbers WHERE i <= 100;
DELETE FROM imported WHERE rowid % 3 = 0;
CREATE VIRTUAL TABLE by_rowid USING bloom_skip(imported, code, rows=8);
ALTER TABLE imported RENAME TO codes;
