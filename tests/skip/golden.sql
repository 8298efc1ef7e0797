-- Skip tables of format 1 open intact, prune, and take writes. The integrity check hashes every row
-- again, so it fails if the rule for keys or grams has changed.
PRAGMA page_size = 1024;
.restore tests/skip/golden/skip.db
CREATE TEMP VIEW checks AS SELECT 'by_itself' AS name UNION ALL SELECT 'by_hand' UNION ALL SELECT 'by_trace';
SELECT bloom_index_check(name), json_extract(bloom_table_info(name), '$.intact', '$.zones', '$.tail_rows', '$.waiting_rows') FROM checks;
--> ok|[true,21,1,2]
--> ok|[true,7,1,2]
--> ok|[true,2,0,0]

SELECT count(*), count(b.id) FROM things a LEFT JOIN by_itself b ON b.k IS a.k AND b.name = upper(a.name);
--> 335|335
SELECT group_concat(id) FROM by_hand WHERE name = 'changed';
--> 130,400
SELECT json_extract(bloom_table_info('by_hand'), '$.zones_read');
--> 0
SELECT group_concat(id) FROM by_itself('NUMBER 79190');
--> 130,400
SELECT json_extract(bloom_table_info('by_itself'), '$.zones_read');
--> 2
-- The first zone has grams of four bytes, and the second of five.
SELECT hex(substr(directory, 9 + 29, 1)) FROM by_trace_textgroups ORDER BY first_row;
--> 10
--> 20
SELECT sum(a.id = b.id), count(*) FROM traces a, by_trace(substr(a.line, 1000, 20)) b;
--> 16|16
SELECT json_extract(bloom_table_info('by_trace'), '$.zones_read');
--> 1

INSERT INTO things(k, name, note) SELECT k, name, note FROM things;
DELETE FROM things WHERE id < 500;
UPDATE traces SET line = 'new' WHERE id % 2;
INSERT INTO by_hand(bloom_command) VALUES ('refresh');
SELECT bloom_index_check(name) FROM checks;
--> ok
--> ok
--> ok
SELECT (SELECT count(*) FROM by_itself WHERE name = 'Changed'), (SELECT count(*) FROM by_trace WHERE half = 'new');
--> 2|8
