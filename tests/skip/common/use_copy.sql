-- Writes to a copy of the database of survives_vacuum_and_dump.sql, and searches it.
.load ./bloom
INSERT INTO t VALUES (600, 'new', NULL), (NULL, 'new', NULL);
SELECT (SELECT group_concat(id) FROM x WHERE k = 'new'),
       (SELECT group_concat(id) FROM by_hand WHERE k = 'new'),
       (SELECT group_concat(id) FROM x('ROW 501 ends'));
SELECT name, bloom_index_check(name), json_extract(j, '$.intact'), json_extract(j, '$.zones_read') < 10
FROM (SELECT column1 AS name, bloom_table_info(column1) AS j FROM (VALUES ('x'), ('by_hand')));
