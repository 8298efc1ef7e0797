-- A generated column gives through the skip table what it gives on the base table, and is computed
-- only for the rows that the query asks it of.
CREATE TABLE e(id INTEGER PRIMARY KEY, k TEXT, doc, ts, g AS (json_array(k)));
CREATE INDEX by_ts ON e(ts);
INSERT INTO e(k, doc, ts) VALUES ('a', '{"n":1}', 2), ('a', 'not JSON', 1), ('b', '{"n":3}', 3);
ALTER TABLE e ADD n AS (json_extract(doc, '$.n'));
CREATE VIRTUAL TABLE f USING bloom_skip(e, k, rows=2);

SELECT (SELECT json_object('g', g) FROM e) = (SELECT json_object('g', g) FROM f);
--> 1
SELECT (SELECT json_object('g', g) FROM e WHERE k = 'a' ORDER BY ts) =
       (SELECT json_object('g', g) FROM f WHERE k = 'a' ORDER BY ts);
--> 1

SELECT n FROM f WHERE k = 'a' AND json_valid(doc);
--> 1
SELECT id FROM f WHERE json_valid(doc) AND n > 2;
--> 3
SELECT group_concat(CASE WHEN json_valid(doc) THEN n END) FROM f;
--> 1,3
SELECT group_concat(id) FROM (SELECT id FROM f WHERE json_valid(doc) ORDER BY ts, n);
--> 1,3
SELECT n FROM f ORDER BY id DESC LIMIT 1 OFFSET 2;
--> 1
SELECT n FROM f WHERE id = 2;
--> Error: bloom_skip: malformed JSON
