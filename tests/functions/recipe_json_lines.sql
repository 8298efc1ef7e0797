-- sql/json_lines.sql loads each document as it is written, under its line's number, and reports the other lines.
.mode list
CREATE TABLE saved AS SELECT writefile('load.sql', 'DROP TABLE IF EXISTS json_file; DROP TABLE IF EXISTS pieces;
  DROP TABLE IF EXISTS docs; DROP TABLE IF EXISTS left_out;' || char(10) || substr(text, one, three - one))
FROM (SELECT text, instr(text, '-- 1. ') AS one, instr(text, '-- 3. ') AS three
      FROM (SELECT CAST(readfile('sql/json_lines.sql') AS TEXT) AS text));

CREATE TEMP TABLE file(text);
CREATE TEMP TRIGGER save_file AFTER INSERT ON file BEGIN
  INSERT INTO saved VALUES (writefile('example_events.jsonl', CAST(new.text AS BLOB)));
END;

.read load.sql
--> Error: CHECK constraint failed: the file is missing or empty
--> documents loaded: 0, lines left out: 0
INSERT INTO file VALUES (x'FFFE7B007D00');
.read load.sql
--> Error: CHECK constraint failed: the file has a NUL near its start; unpack it, convert it from UTF-16, or remove its NULs
--> documents loaded: 0, lines left out: 0

INSERT INTO file VALUES ('{"a": "caf' || x'E9' || '"}' || char(13) || '{}');
.read load.sql
--> lines that are not UTF-8: 1; to search for their accents, convert the file with iconv
--> documents loaded: 2, lines left out: 0

-- No document is lost, split or moved where the file is cut into pieces.
CREATE TABLE written AS WITH RECURSIVE up(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM up WHERE id < 3000)
SELECT id, json_object('é', id, 'text', hex(zeroblob(CASE id WHEN 1000 THEN 9000 ELSE 0 END))) AS doc FROM up;
INSERT INTO file SELECT group_concat(doc || char(10), '') FROM written;
.read load.sql
--> documents loaded: 3000, lines left out: 0
SELECT count(*) FROM docs JOIN written USING (id, doc);
--> 3000

-- A byte order mark, CRLF, blank lines, escapes, NULs from a crash, and lines that are not JSON.
INSERT INTO file VALUES (char(65279) || '{"text": "a\nb \"c\",\"d\" C:\\new\\"}' || char(13, 10, 13, 10, 32, 9, 10) ||
  ' {"name": "\u00e9", "price": 1.50} ' || char(10) ||
  '{"a": 1},' || char(10) ||
  '{"a": 1}{"a": 2}' || char(10) ||
  zeroblob(50) || '["é", "\u0000"]' || char(10) ||
  '{"name": "é"}');
.read load.sql
--> line 5 is not a whole JSON document: '{"a": 1},'
--> line 6 is not a whole JSON document: '{"a": 1}{"a": 2}'
--> documents loaded: 4, lines left out: 2
SELECT * FROM docs;
--> 1|{"text": "a\nb \"c\",\"d\" C:\\new\\"}
--> 4|{"name": "\u00e9", "price": 1.50}
--> 7|["é", "\u0000"]
--> 8|{"name": "é"}

-- A search finds them however a value is spelt.
CREATE VIRTUAL TABLE temp.docs_fast USING bloom_skip(docs, json(doc));
SELECT id FROM docs_fast('{"name": "é"}') ORDER BY id;
--> 4
--> 8
SELECT id FROM docs_fast('{"price": 1.5}');
--> 4
SELECT id FROM docs_fast(json_object('text', 'a' || char(10) || 'b "c","d" C:\new\'));
--> 1
