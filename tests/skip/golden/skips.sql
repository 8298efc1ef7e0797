-- How skip.db was made. It needs keys.sql and support/numbers.sql.
CREATE TABLE things(id INTEGER PRIMARY KEY, k, name TEXT COLLATE NOCASE, note);
INSERT INTO things(k, name, note) SELECT k, name, k FROM golden_keys ORDER BY rowid;
INSERT INTO things SELECT 100 + 3 * i, i, 'Name ' || i, 'Note number ' || (i * 7919) FROM numbers WHERE i <= 300;
CREATE VIRTUAL TABLE by_itself USING bloom_skip(things, k, name, substrings(note), rows=16);
CREATE VIRTUAL TABLE by_hand USING bloom_skip(things, name, rows=50, fp=0.01, refresh=manual);
UPDATE things SET name = 'Changed' WHERE id IN (130, 400);
INSERT INTO things(name) VALUES ('Last');

-- Text that is full of ids, for grams of five bytes.
CREATE TABLE traces(id INTEGER PRIMARY KEY, line TEXT, half TEXT AS (substr(line, 1, 8)));
WITH RECURSIVE random(i, r) AS (SELECT 0, 1 UNION ALL SELECT i + 1, r * 48271 % 2147483647 FROM random WHERE i < 7999)
INSERT INTO traces(line) SELECT group_concat(printf('%07x', r % 268435456), '') FROM random GROUP BY i / 500;
CREATE VIRTUAL TABLE by_trace USING bloom_skip(traces, half, substrings(line), rows=8);
