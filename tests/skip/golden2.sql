-- Skip tables of format 2 open whole, use their filters and take writes.
PRAGMA page_size = 1024;
.restore tests/skip/golden/skip2.db
CREATE TEMP VIEW health AS
SELECT bloom_index_check(column1) AS verdict,
  json_extract(bloom_table_info(column1), '$.format', '$.intact', '$.table', '$.zones', '$.tail_rows', '$.waiting_rows')
FROM (VALUES ('by_itself'), ('by_hand'), ('by_trace'), ('by_late'), ('by_rowid'));
SELECT * FROM health;
--> ok|[2,true,"things",21,1,2]
--> ok|[2,true,"things",7,1,2]
--> ok|[2,true,"traces",2,0,0]
--> ok|[2,true,"moving",100,0,2]
--> ok|[2,true,"codes",9,0,0]
.read tests/skip/common/search_golden.sql
--> 335|335
--> 130,400|130,400
--> 16|16
--> filters
SELECT count(*), sum(a.id = b.id) FROM moving a CROSS JOIN by_late(a.line) b ON b.k = a.k;
--> 400|400
SELECT rowid, json_extract(bloom_table_info('by_rowid'), '$.last_search') FROM by_rowid WHERE code = 'code50';
--> 50|filters

-- Writes finish the rewrite that by_late was in.
SELECT substr(data, 17, 8) = substr(data, 25, 8) FROM by_late_state WHERE id = 1;
--> 0
UPDATE moving SET k = k + 1;
INSERT INTO things(k, name, note) SELECT 'copy' || id, 'copy' || id, 'copy' FROM things;
INSERT INTO codes SELECT 'new ' || code FROM codes;
INSERT INTO by_late(bloom_command) VALUES ('refresh');
SELECT substr(data, 17, 8) = substr(data, 25, 8) FROM by_late_state WHERE id = 1;
--> 1
SELECT count(*), sum(a.id = b.id) FROM moving a CROSS JOIN by_late(a.line) b ON b.k = a.k;
--> 400|400
SELECT group_concat(verdict) FROM health;
--> ok,ok,ok,ok,ok
