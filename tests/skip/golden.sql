-- Skip tables of format 1 open, give right rows by scanning, take writes, can be renamed and dropped
-- whole, and are upgraded by 'refresh'.
PRAGMA page_size = 1024;
.restore tests/skip/golden/skip.db
CREATE TEMP TABLE checks AS SELECT 'by_itself' AS name UNION ALL SELECT 'by_hand' UNION ALL SELECT 'by_trace';
CREATE TEMP VIEW health AS
SELECT bloom_index_check(name), json_extract(bloom_table_info(name), '$.format', '$.intact', '$.columns', '$.substrings', '$.rows', '$.refresh')
FROM checks;
CREATE TEMP VIEW objects AS SELECT group_concat(name) FROM (SELECT name FROM main.sqlite_master WHERE tbl_name <> 'golden_keys' ORDER BY 1);
SELECT * FROM health;
--> by_itself scans until it is sent 'refresh', as it is still in format 1|[1,false,["k","name"],"note",16,"auto"]
--> by_hand scans until it is sent 'refresh', as it is still in format 1|[1,false,["name"],null,50,"manual"]
--> by_trace scans until it is sent 'refresh', as it is still in format 1|[1,false,["half"],"line",8,"auto"]
PRAGMA main.integrity_check;
--> ok
.read tests/skip/common/search_golden.sql
--> 335|335
--> 130,400|130,400
--> 16|16
--> scan

-- Writes, with the old triggers.
INSERT INTO things(k, name, note) SELECT 'copy' || id, 'copy' || id, 'copy' FROM things;
SELECT changes();
--> 335
UPDATE things SET name = 'Changed', note = 'number 79190' WHERE id = 403;
DELETE FROM things WHERE id = 400;
UPDATE traces SET line = 'x' || line WHERE id % 2;
.read tests/skip/common/search_golden.sql
--> 669|669
--> 130,403|130,403
--> 16|16
--> scan

-- An upgrade that is rolled back, and one that is not.
BEGIN;
INSERT INTO by_itself(bloom_command) VALUES ('refresh');
ROLLBACK;
UPDATE things SET note = 'rolled back' WHERE id = 406;
SELECT id, json_extract(bloom_table_info('by_itself'), '$.format') FROM by_itself('rolled back');
--> 406|1
INSERT INTO by_itself(bloom_command) VALUES ('refresh');
UPDATE things SET name = 'Changed', note = 'number 79190' WHERE id = 406;
INSERT INTO by_hand(bloom_command) VALUES ('refresh');
INSERT INTO by_trace(bloom_command) VALUES ('refresh');
SELECT * FROM health;
--> ok|[3,true,["k","name"],"note",16,"auto"]
--> ok|[3,true,["name"],null,50,"manual"]
--> ok|[3,true,["half"],"line",8,"auto"]
.read tests/skip/common/search_golden.sql
--> 669|669
--> 130,403,406|130,403,406
--> 16|16
--> filters
SELECT count(*), (SELECT count(*) FROM by_itself_keystripes) FROM sqlite_master
WHERE type = 'view' OR type = 'trigger' AND sql NOT LIKE '%_boundary%';
--> 0|0

-- Nothing of either format outlives a DROP.
.save upgraded.db
ALTER TABLE by_itself RENAME TO renamed;
DROP TABLE renamed;
DROP TABLE by_hand;
DROP TABLE by_trace;
SELECT * FROM objects;
--> things,traces

-- Dropped whole with no upgrade.
.restore tests/skip/golden/skip.db
DROP TABLE by_itself;
DROP TABLE by_hand;
DROP TABLE by_trace;
SELECT * FROM objects;
--> things,traces

-- Renamed with no upgrade, as are its base table and a column.
DROP VIEW health;
.restore tests/skip/golden/skip.db
ALTER TABLE by_itself RENAME TO renamed;
ALTER TABLE by_trace RENAME TO traced;
ALTER TABLE things RENAME TO items;
ALTER TABLE items RENAME name TO label;
UPDATE items SET label = 'Changed' WHERE id = 403;
SELECT (SELECT group_concat(id) FROM renamed WHERE label = 'changed'), group_concat(id) FROM by_hand WHERE label = 'changed';
--> 130,400,403|130,400,403
SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name LIKE 'by_itself%';
--> 0
INSERT INTO renamed(bloom_command) VALUES ('refresh');
SELECT group_concat(id), bloom_index_check('renamed') FROM renamed WHERE label = 'changed';
--> 130,400,403|ok
DROP TABLE renamed;
DROP TABLE by_hand;
DROP TABLE traced;
SELECT * FROM objects;
--> items,traces

-- After the upgrade, a program without bloom can write.
.open upgraded.db
INSERT INTO things(id, name) VALUES (131, 'Changed');
.load ./bloom
SELECT group_concat(id), bloom_index_check('by_itself') FROM by_itself WHERE name = 'changed';
--> 130,131,403,406|ok
