-- From a JSON Lines file to a search on any field. This writes example_events.jsonl in the current
-- directory. For a file of your own, put its name in the readfile() of step 1 and nowhere else. It may be
-- up to 1 GB, and loading takes up to about four times its size in memory.
-- To keep the tables, remove the SAVEPOINT, the last two lines, and every mention of the temp schema.
.load ./bloom
.mode list
SAVEPOINT recipe; -- the example leaves no tables behind

-- An example file, whose writer was stopped in the middle of its last line.
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 30000)
SELECT printf('the file takes %d KB', writefile('example_events.jsonl', group_concat(json_object(
  'type', CASE WHEN i % 7000 = 0 THEN 'refund' ELSE 'view' END,
  'user', json_object('id', i % 10007),
  'tags', json_array('web', CASE i % 2 WHEN 0 THEN 'beta' ELSE 'stable' END),
  'items', json_array(json_object('sku', 'A' || (i % 5000), 'count', 1 + i % 3))), char(10)) ||
  char(10) || '{"type":"vi') / 1000)
FROM up;
--> the file takes 2810 KB

-- 1. Load each line, with its number as its id, as log_file.sql does: cut the file at LFs into about 16
-- pieces to save memory, and split each piece by way of a JSON array. NULs, as from a crash, are dropped.
CREATE TEMP TABLE json_file(bytes BLOB,
  CONSTRAINT "the file is missing or empty" CHECK (ifnull(length(bytes), 0) > 0),
  CONSTRAINT "the file has a NUL near its start; unpack it, convert it from UTF-16, or remove its NULs"
    CHECK (instr(substr(bytes, 1, 100), x'00') < 2));
INSERT INTO json_file VALUES (readfile('example_events.jsonl'));

CREATE TEMP TABLE pieces AS WITH RECURSIVE cut(start, stop, step, line_end) AS (
  SELECT 0, 0, length(bytes) / 16, CASE WHEN instr(bytes, x'0A') THEN '\n' ELSE '\r' END FROM json_file UNION ALL
  SELECT stop + 1, ifnull(stop + step + nullif(instr(substr(bytes, stop + step + 1), x'0A'), 0), length(bytes) + 1),
         step, line_end FROM cut, json_file WHERE stop <= length(bytes))
SELECT * FROM cut WHERE start > 0;

CREATE TEMP TABLE docs(id INTEGER PRIMARY KEY, doc TEXT);
INSERT INTO docs(doc) SELECT trim(value, char(9, 13, 32, 65279))
FROM json_file CROSS JOIN pieces CROSS JOIN json_each('[' || replace(replace(replace(
  json_quote(CAST(substr(bytes, start, stop - start) AS TEXT)), '\\', '\u005c'), '\u0000', ''), line_end, '","') || ']');
DELETE FROM json_file;

-- 2. Leave out empty lines, and report those that are not JSON, which no search would find.
CREATE TEMP TABLE left_out AS SELECT * FROM docs WHERE NOT json_valid(doc);
DELETE FROM docs WHERE id IN (SELECT id FROM left_out);
SELECT printf('line %d is not a whole JSON document: %!.60Q', id, doc) FROM left_out WHERE doc <> '' LIMIT 10;
--> line 30001 is not a whole JSON document: '{"type":"vi'

-- GLOB reads bytes that are not UTF-8 as U+FFFD. A pattern in UTF-8 cannot match a text that has them.
SELECT printf('lines that are not UTF-8: %d; to search for their accents, convert the file with iconv', count)
FROM (SELECT count(*) AS count FROM docs WHERE doc GLOB '*' || char(65533) || '*') WHERE count > 0;
SELECT printf('documents loaded: %d, lines left out: %d', count(*), (SELECT count(*) FROM left_out WHERE doc <> '')) FROM docs;
--> documents loaded: 30000, lines left out: 1

-- 3. Search. You name no field beforehand: a pattern is the part of a document that you want to find.
CREATE VIRTUAL TABLE temp.docs_fast USING bloom_skip(docs, json(doc));

SELECT id, json_extract(doc, '$.user.id') FROM docs_fast('{"type": "refund"}') ORDER BY id DESC LIMIT 2;
--> 28000|7986
--> 21000|986

-- A document must have every value of the pattern. An array needs only the elements that you list.
SELECT id FROM docs_fast('{"user": {"id": 7}, "tags": ["stable"]}') ORDER BY id;
--> 7
--> 20021
SELECT id FROM docs_fast('{"items": [{"sku": "A42", "count": 1}]}') ORDER BY id;
--> 42
--> 15042

-- Types count: the text "7" is not the number 7. json_object() makes a pattern from values safely.
SELECT (SELECT count(*) FROM docs_fast(json_object('user', json_object('id', 7)))),
       (SELECT count(*) FROM docs_fast(json_object('user', json_object('id', '7'))));
--> 3|0

-- The same test without the skip table, which reads every row.
SELECT count(*) FROM docs WHERE bloom_json_contains(doc, '{"user": {"id": 7}}');
--> 3

ROLLBACK TO recipe;
RELEASE recipe;
