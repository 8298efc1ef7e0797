-- Searches a copy of the database of scans_after_rowids_change.sql, and again after a write and a 'refresh'.
.load ./bloom
CREATE TEMP TABLE found AS
SELECT (SELECT count(*) FROM x WHERE k = 'key500'), (SELECT count(*) FROM x('line 998 ends')),
       (SELECT count(*) FROM y WHERE k = 'key500');
SELECT *, json_extract(bloom_table_info('x'), '$.intact', '$.last_search'),
       json_extract(bloom_table_info('y'), '$.intact', '$.last_search') FROM found;
UPDATE bare SET k = 'key500' WHERE k = 'key10';
INSERT INTO x(bloom_command) VALUES ('refresh');
INSERT INTO y(bloom_command) VALUES ('refresh');
SELECT count(*), (SELECT count(*) FROM y WHERE k = 'key500'), bloom_index_check('x'), bloom_index_check('y')
FROM x WHERE k = 'key500';
