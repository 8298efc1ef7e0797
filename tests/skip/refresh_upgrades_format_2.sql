-- A skip table of format 2 prunes and stays current as it is, and 'refresh' upgrades it without
-- building its filters again. Only one whose rowids a backup may have changed scans until then.
.open upgraded.db
.load ./bloom
.dbconfig defensive off
PRAGMA page_size = 1024;
.restore tests/skip/golden/skip2_rowids.db
.read tests/support/numbers.sql
CREATE TEMP VIEW health AS
SELECT json_extract(bloom_table_info(column1), '$.format', '$.intact', '$.tail_rows')
FROM (VALUES ('by_plain'), ('by_checked'), ('by_computed'));
INSERT INTO plain SELECT 'new' || i FROM numbers WHERE i <= 100;
SELECT * FROM health;
--> [2,true,0]
--> [2,false,0]
--> [2,true,0]
SELECT rowid, json_extract(bloom_table_info('by_plain'), '$.last_search') FROM by_plain WHERE k = 'new7';
--> 97|filters
SELECT rowid, bloom_index_check('by_checked') FROM by_checked WHERE k = 'k70';
--> 70|by_checked scans until it is sent 'refresh', as it is still in format 2, which cannot tell if VACUUM INTO has changed the rowids

-- A rebuild would give a table a new token.
CREATE TEMP TABLE tokens AS SELECT bloom_token FROM by_plain_boundary UNION SELECT bloom_token FROM by_computed_boundary;
INSERT INTO by_plain(bloom_command) VALUES ('refresh');
INSERT INTO by_checked(bloom_command) VALUES ('refresh');
INSERT INTO by_computed(bloom_command) VALUES ('refresh');
SELECT * FROM health;
--> [3,true,0]
--> [3,true,0]
--> [3,true,0]
SELECT count(*) FROM tokens WHERE bloom_token IN (SELECT bloom_token FROM by_plain_boundary UNION SELECT bloom_token FROM by_computed_boundary);
--> 2
SELECT count(*) FROM sqlite_master WHERE sql LIKE '%ON CONFLICT%' OR name LIKE '%columns' AND sql LIKE '%WHERE 0';
--> 0
SELECT id, json_extract(bloom_table_info('by_computed'), '$.last_search') FROM by_computed WHERE g = 'K70';
--> 70|filters
PRAGMA integrity_check;
--> ok

-- The upgraded tables notice a backup that renumbers them, and can be dropped whole.
ALTER TABLE plain ADD n CHECK (n > 0);
.open --readonly upgraded.db
VACUUM INTO 'copy.db';
.open copy.db
.load ./bloom
SELECT (SELECT count(*) FROM by_plain WHERE k = 'k70'), (SELECT count(*) FROM by_checked WHERE k = 'k70');
--> 1|1
DROP TABLE by_plain;
DROP TABLE by_checked;
DROP TABLE by_computed;
SELECT group_concat(name) FROM sqlite_master;
--> plain,checked,computed

-- Defensive mode keeps the tracking index as it is, until that is dropped.
.open defensive.db
.load ./bloom
PRAGMA page_size = 1024;
.restore tests/skip/golden/skip2_rowids.db
.dbconfig defensive on
INSERT INTO by_checked(bloom_command) VALUES ('refresh');
SELECT bloom_index_check('by_checked'), sql LIKE '%WHERE 0' FROM sqlite_master WHERE name = 'by_checked_columns';
--> ok|1
DROP INDEX by_checked_columns;
INSERT INTO by_checked(bloom_command) VALUES ('refresh');
SELECT bloom_index_check('by_checked'), sql LIKE '%WHERE 0' FROM sqlite_master WHERE name = 'by_checked_columns';
--> ok|0
