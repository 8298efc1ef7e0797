-- What made skip3.db, on the release that brought skip format 3.

-- All three kinds of summary, with late rows, waiting rows, a tail and a rewrite that has not finished.
CREATE TABLE events(id INTEGER PRIMARY KEY, k INTEGER, line TEXT, doc, g AS (k + 1));
INSERT INTO events SELECT 2 * i, i, 'line ' || i || ';',
  CASE i % 50 WHEN 0 THEN NULL WHEN 1 THEN '{"cut": ' WHEN 2 THEN '{}'
  ELSE json_object('n', i, 'tags', json_array('t' || (i % 3), 2.5), 'user', json_object('name', 'é' || (i % 7))) END
FROM numbers WHERE i <= 400;
CREATE VIRTUAL TABLE by_all USING bloom_skip(events, k, g, substrings(line), json(doc), rows=16);
CREATE VIRTUAL TABLE by_doc USING bloom_skip(events, json(doc), refresh=manual);
UPDATE events SET line = 'changed ' || id || ';', doc = json_object('changed', id) WHERE id % 14 = 0;
INSERT INTO events(k, line, doc) VALUES (1000, 'the tail;', '{"n": 1000}');

-- A table with only a rowid.
CREATE TABLE codes(code TEXT CHECK (code <> ''));
INSERT INTO codes SELECT 'code' || i FROM numbers WHERE i <= 100;
DELETE FROM codes WHERE rowid % 3 = 0;
CREATE VIRTUAL TABLE by_rowid USING bloom_skip(codes, code, rows=8);
