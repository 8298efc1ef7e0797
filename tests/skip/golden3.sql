-- Skip tables of format 3 open whole, use their filters and take writes.
PRAGMA page_size = 1024;
.restore tests/skip/golden/skip3.db
CREATE TEMP VIEW health AS
SELECT bloom_index_check(column1) AS verdict,
  json_extract(bloom_table_info(column1), '$.format', '$.intact', '$.json', '$.tail_rows')
FROM (VALUES ('by_all'), ('by_doc'), ('by_rowid'));
CREATE TEMP VIEW found AS SELECT
  (SELECT count(*) FROM events a CROSS JOIN by_all b ON b.k = a.k AND b.g = a.g AND b.id = +a.id),
  (SELECT sum(a.id = b.id) FROM events a CROSS JOIN by_all b WHERE b.bloom_text1 = a.line),
  (SELECT count(*) FROM by_all('{"tags": [2.50, "t1"], "user": {"name": "\u00e93"}}')) =
  (SELECT count(*) FROM events WHERE doc LIKE '%"t1"%é3%'),
  (SELECT id FROM by_all('{"changed": 28}', 'changed 28;')), (SELECT id FROM by_doc('{"n": 9}'));
SELECT * FROM health;
--> ok|[3,true,"doc",1]
--> ok|[3,true,"doc",1]
--> ok|[3,true,null,0]
SELECT * FROM found;
--> 401|401|1|28|18
SELECT json_extract(bloom_table_info('by_doc'), '$.last_search');
--> filters
SELECT rowid, json_extract(bloom_table_info('by_rowid'), '$.last_search') FROM by_rowid WHERE code = 'code50';
--> 50|filters

-- by_all has batches of late rows and is in a rewrite, which a refresh finishes.
SELECT substr(data, 17, 8) = substr(data, 25, 8), (SELECT count(*) > 5 FROM by_all_state) FROM by_all_state WHERE id = 1;
--> 0|1
UPDATE events SET k = k + 1 WHERE id < 10;
INSERT INTO by_all(bloom_command) VALUES ('refresh');
INSERT INTO by_doc(bloom_command) VALUES ('refresh');
SELECT substr(data, 17, 8) = substr(data, 25, 8) FROM by_all_state WHERE id = 1;
--> 1
SELECT * FROM found;
--> 401|401|1|28|18
SELECT group_concat(verdict) FROM health;
--> ok,ok,ok
