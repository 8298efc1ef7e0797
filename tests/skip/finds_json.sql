-- A call on a table with json(column) gives exactly the rows for which bloom_json_contains is true.
.read tests/support/numbers.sql
CREATE TABLE e(id INTEGER PRIMARY KEY, trace TEXT, doc, message TEXT, ts INTEGER);
CREATE INDEX by_time ON e(ts);
INSERT INTO e SELECT i, 't' || i,
  json_object('user', json_object('id', i % 1000), 'level', 'info', 'tags', json_array('a' || (i % 3), 'b')),
  'line ' || i || ' ends', -i FROM numbers WHERE i <= 5000;
CREATE VIRTUAL TABLE f USING bloom_skip(e, json(doc), trace, substrings(message), rows=64);
CREATE TEMP VIEW how AS SELECT json_extract(bloom_table_info('f'), '$.last_search'), json_extract(bloom_table_info('f'), '$.zones_read') < 12;
SELECT json_extract(bloom_table_info('f'), '$.columns', '$.substrings', '$.json');
--> [["trace"],"message","doc"]

SELECT group_concat(id) FROM (SELECT id FROM f('{"user": {"id": 7.0}, "tags": ["b"], "level": "info"}') ORDER BY id DESC LIMIT 3);
--> 4007,3007,2007
SELECT * FROM how;
--> filters|1
SELECT count(*) FROM f('{"user": {"id": "7"}}');
--> 0
SELECT count(*), (SELECT count(*) FROM f('[]')), (SELECT count(*) FROM f(NULL)) FROM f('{}');
--> 5000|0|0

-- With texts, keys, ids, an index and a join.
SELECT id FROM f('{"user": {"id": 7}}', 'LINE 2007', 'ends');
--> 2007
SELECT id, bloom_text1 FROM f WHERE bloom_text1 = 'line 77 ';
--> 77|line 77 
SELECT count(*) FROM f WHERE bloom_text1 = 'line 77 ' OR length(trace) = 9;
--> Error: bloom_skip: SQLite may not have passed a search to f, as under OR or on the right of a RIGHT or FULL JOIN; put the call in a subquery with LIMIT -1, and select no hidden column
SELECT bloom_argument, bloom_text1, bloom_command, bloom_pattern, id FROM f WHERE trace = 't77';
--> ||||77
SELECT id FROM f WHERE bloom_pattern = '{"user": {"id": 7}}' AND trace = 't1007';
--> 1007
SELECT group_concat(id) FROM (SELECT id FROM f('{"user": {"id": 7}}') WHERE id > 1007 ORDER BY ts);
--> 4007,3007,2007
SELECT count(*) FROM f('{"level": "info"}') WHERE ts BETWEEN -20 AND -11;
--> 10
SELECT * FROM how;
--> index|1
SELECT count(*) FROM numbers CROSS JOIN f(json_object('user', json_object('id', i))) WHERE i <= 20;
--> 100
SELECT count(*) FROM f WHERE bloom_json_contains(doc, '{"user": {"id": 7}}');
--> 5
SELECT (SELECT * FROM (SELECT json_extract(bloom_table_info('f'), '$.last_search') = 'filters')) = (sqlite_version() >= '3.51');
--> 1
SELECT count(*) FROM f LEFT JOIN (SELECT 1) ON bloom_json_contains(doc, '{"user": {"id": 7}}');
--> 5000

-- Documents of every kind never fail a write, in the tail, while waiting, or once summarized.
CREATE TEMP TABLE odd(doc);
INSERT INTO odd VALUES (NULL), (''), ('{"user": '), (7), (2.5), ('["x", ["y"]]'), ('{"a.b": {"\"": "\u0078"}}'),
  ('{"user": {"id": 7}, "user": 1}'), (CAST('{"blob": 1}' AS BLOB)), ('{json5: 1}'), (x'ff00'), ('{}');
INSERT INTO odd SELECT json_group_array(i) FROM numbers;
INSERT INTO odd SELECT json_group_array(json_array(i, -i)) FROM numbers;
CREATE TEMP TABLE patterns(pattern);
INSERT INTO patterns VALUES ('7'), ('2.5'), ('"x"'), ('[["y"]]'), ('{"a.b": {"\"": "x"}}'), ('{"user": {"id": 7}}'),
  ('{"blob": 1}'), ('{"json5": 1}'), ('[99999, 5]'), ('[[-500]]'), ('{"tags": []}');
CREATE TEMP VIEW differences AS SELECT count(*) FROM patterns
WHERE (SELECT count(*) || ',' || total(id) FROM f(pattern)) <>
      (SELECT count(*) || ',' || total(id) FROM e WHERE bloom_json_contains(doc, pattern));
INSERT INTO e(doc) SELECT doc FROM odd;
REPLACE INTO e(id, doc) SELECT rowid * 100, doc FROM odd;
SELECT * FROM differences;
--> 0
INSERT INTO f(bloom_command) VALUES ('refresh');
SELECT *, bloom_index_check('f') FROM differences;
--> 0|ok
SELECT (SELECT count(*) FROM f('[99999, 5]')), (SELECT count(*) FROM f('[[-500]]')), count(*) FROM f('{"a.b": {"\"": "x"}}');
--> 2|2|2

-- The check wants all of a row's values in one cell, as a search does. Here the row's first cell has
-- one, and its late cell the other.
CREATE TABLE mixed(doc);
INSERT INTO mixed VALUES ('{"a": 1, "b": 1}');
CREATE VIRTUAL TABLE m USING bloom_skip(mixed, json(doc));
UPDATE mixed SET doc = '{"a": 2, "b": 2}';
INSERT INTO m(bloom_command) VALUES ('refresh');
UPDATE mixed SET doc = '{"a": 1, "b": 2}';
UPDATE m_waiting SET id = 0;
SELECT bloom_index_check('m') LIKE '%row 1 of mixed is not in its filters%';
--> 1
DROP TABLE m;
DROP TABLE mixed;

-- Migrations.
ALTER TABLE e RENAME doc TO body;
ALTER TABLE e RENAME body TO doc;
CREATE TABLE copy(id INTEGER PRIMARY KEY, trace TEXT, doc, message TEXT, ts INTEGER);
INSERT INTO copy SELECT * FROM e;
DROP VIEW differences;
DROP TABLE e;
ALTER TABLE copy RENAME TO e;
SELECT count(*) FROM f('[99999, 5]');
--> 2

-- Errors.
SELECT * FROM f('{"user": ');
--> Error: bloom_skip: the pattern is malformed JSON (it ends too soon), got '{"user": '
CREATE VIRTUAL TABLE two USING bloom_skip(e, json(doc), json(message));
--> Error: bloom_skip: only one column can have json(); give json(message) a skip table of its own, or list a generated column that joins the two
CREATE VIRTUAL TABLE alone USING bloom_skip(e, json(doc));
SELECT * FROM alone('{}', 'text');
--> Error: bloom_skip: alone has no substrings(column) for a call to search; create it with one, or search its columns with WHERE
DROP VIEW how;
DROP TABLE alone;
DROP TABLE f;
SELECT group_concat(name) FROM sqlite_master;
--> e
