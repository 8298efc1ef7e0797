-- Searching a skip table for substrings: the call, LIKE and GLOB.
.read tests/support/numbers.sql
CREATE TABLE logs(id INTEGER PRIMARY KEY, host TEXT, message);
INSERT INTO logs SELECT i, 'host' || (i / 1000), 'request ' || i || ' served' FROM numbers WHERE i <= 5000;
REPLACE INTO logs(id, message) VALUES
  (100, 'Connection REFUSED by peer'), (200, 'disk 100% full'), (300, 'disk 1000 full'),
  (400, 'open_file failed'), (500, 'open-file failed'), (600, 'it''s "C:\temp\new"'),
  (700, 'Élan Привет 日本語'), (800, NULL), (900, 9876543.5), (1000, CAST('Raw Bytes' AS BLOB)),
  (1100, 'before' || char(0) || 'after'), (1200, CAST(x'6261642080ff2062797465' AS TEXT)), (1300, '');
UPDATE logs SET message = 'connection refused again' WHERE id = 4500;
CREATE VIRTUAL TABLE fast USING bloom_skip(logs, host, substrings(message), rows=100);
CREATE TEMP VIEW zones_read(n) AS SELECT json_extract(bloom_table_info('fast'), '$.zones_read');

SELECT * FROM fast('connection refused') ORDER BY id DESC LIMIT 20;
--> 4500|host4|connection refused again
--> 100||Connection REFUSED by peer
SELECT n FROM zones_read;
--> 2

-- A text is only text, in any script and at any length. Only A to Z match in either case.
CREATE TEMP TABLE texts(label, text);
INSERT INTO texts VALUES
  ('part of a word', 'ECTION ref'), ('percent', '100% f'), ('underscore', 'open_file'),
  ('quotes', '''s "c:'), ('backslash', '\temp\n'), ('glob', 'disk*full'), ('accent', 'ÉLAN'),
  ('other case', 'élan'), ('Cyrillic', 'риве'), ('one character', '語'), ('short', '%'),
  ('number', 76543.5), ('in a BLOB', 'raw bytes'), ('a BLOB', CAST('BY PEER' AS BLOB)),
  ('after a NUL', 'after'), ('with a NUL', 'ore' || char(0) || 'aft'),
  ('ill-formed', CAST(x'2080ff2062' AS TEXT)), ('NULL', NULL);
SELECT label, (SELECT group_concat(id) FROM fast(text)) FROM texts;
--> part of a word|100,4500
--> percent|200
--> underscore|400
--> quotes|600
--> backslash|600
--> glob|
--> accent|700
--> other case|
--> Cyrillic|700
--> one character|700
--> short|200
--> number|900
--> in a BLOB|1000
--> a BLOB|100
--> after a NUL|1100
--> with a NUL|1100
--> ill-formed|1200
--> NULL|
SELECT count(*) FROM fast('');
--> 4999

-- Up to four texts must all be there, and they prune together and with other terms.
SELECT id FROM fast('peer', 'refused', 'by', 'Connection');
--> 100
SELECT count(*) FROM fast('connection refused', 'disk 100% full');
--> 0
SELECT n FROM zones_read;
--> 0
SELECT count(*) FROM fast('refused', NULL);
--> 0
SELECT * FROM fast('a', 'b', 'c', 'd', 'e');
--> Error: bloom_skip: a call takes up to 4 texts; test any more with instr()
SELECT id FROM fast('connection refused') WHERE host = 'host4';
--> 4500
SELECT n FROM zones_read;
--> 1
SELECT id FROM fast('connection refused') WHERE id < 4000;
--> 100
SELECT n FROM zones_read;
--> 1

-- Texts can come from a table on either side of the join.
SELECT label, id FROM texts LEFT JOIN fast(text) WHERE label IN ('percent', 'glob');
--> percent|200
--> glob|
SELECT label, id FROM fast(text), texts WHERE label = 'underscore';
--> underscore|400

-- Zones full of random ids hold longer runs of bytes than others. Short texts are still found.
CREATE TABLE traces(id INTEGER PRIMARY KEY, line);
INSERT INTO traces SELECT i, CASE WHEN i BETWEEN 4000 AND 6200 THEN 'quiet line ' || i
                                  ELSE hex(sha3(i)) END FROM numbers WHERE i <= 8192;
CREATE VIRTUAL TABLE fast_traces USING bloom_skip(traces, substrings(line));
SELECT count(*), sum(EXISTS (SELECT 1 FROM fast_traces(substr(t.line, 1 + t.id % 7, 3 + t.id % 6)) AS f
                             WHERE f.id BETWEEN t.id - 1 AND t.id + 1 AND +f.id = t.id))
FROM traces AS t WHERE id % 5 = 0;
--> 1638|1638
SELECT id FROM fast_traces(substr(hex(sha3(3000)), 20, 12));
--> 3000
SELECT json_extract(bloom_table_info('fast_traces'), '$.zones_read'), bloom_index_check('fast_traces');
--> 1|ok

-- LIKE and GLOB are always right, and prune from 3.51. A build with ICU has replaced LIKE.
CREATE TEMP VIEW host AS
SELECT CAST(substr(sqlite_version(), 3) AS REAL) >= 51 AS can_prune, 'é' LIKE 'É' AS has_icu;
SELECT group_concat(id) FROM fast WHERE message LIKE '%connection%refused%';
--> 100,4500
SELECT n < 10 OR NOT can_prune OR has_icu FROM zones_read, host;
--> 1
SELECT group_concat(id) FROM fast WHERE message GLOB '*onnection [a-z]efused*';
--> 4500
SELECT n < 10 OR NOT can_prune FROM zones_read, host;
--> 1
SELECT group_concat(id) FROM fast WHERE message LIKE 'open_file%';
--> 400,500
SELECT group_concat(id) FROM fast WHERE message LIKE 'disk 100\% full' ESCAPE '\';
--> 200
SELECT count(*), count(label) FROM fast LEFT JOIN texts ON message LIKE '%by peer%' AND label = 'short';
--> 5000|1
PRAGMA case_sensitive_like = ON;
SELECT group_concat(id) FROM fast WHERE message LIKE '%connection refused%';
--> 4500
SELECT group_concat(id) FROM fast('connection refused');
--> 100,4500
