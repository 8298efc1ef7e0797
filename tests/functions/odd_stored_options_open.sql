-- Tables that were stored with an option twice, or with arguments from a newer release.
.open options.db
.load ./bloom
CREATE TABLE t(id INTEGER PRIMARY KEY, a, b);
INSERT INTO t VALUES (1, 'x', 'y');
CREATE VIRTUAL TABLE twice USING bloom_skip(t, a, rows=8);
CREATE VIRTUAL TABLE new_skip USING bloom_skip(t, fp=0.5, a, substrings(b));
CREATE VIRTUAL TABLE new_column USING bloom_skip(t, a, substrings( b));
CREATE VIRTUAL TABLE new_columns USING bloom_skip(t, substrings( b));
CREATE VIRTUAL TABLE new_keys USING bloom_skip(t, a, fp=0.5);
CREATE VIRTUAL TABLE new_set USING bloom_set(fp=0.5);
CREATE VIRTUAL TABLE new_index USING bloom_index();
.dbconfig defensive off
CREATE TABLE new_keys_textstate(mine);
PRAGMA writable_schema = ON;
UPDATE sqlite_master SET sql = replace(sql, 'rows=8', 'rows=4, rows=8') WHERE name = 'twice';
UPDATE sqlite_master SET sql = replace(replace(sql, 'fp=0.5', 'ttl=5'), '()', '(ttl=5)')
WHERE name IN ('new_skip', 'new_keys', 'new_set', 'new_index');
UPDATE sqlite_master SET sql = replace(sql, 'substrings( b)', 'words(b)') WHERE name LIKE 'new_column%';
.open options.db
.load ./bloom
SELECT id, json_extract(bloom_table_info('twice'), '$.rows') FROM twice WHERE a = 'x';
--> 1|8
SELECT * FROM new_skip;
--> Error: bloom_skip: the options are rows=, fp= and refresh=, got ttl=5
SELECT * FROM new_index;
--> Error: bloom_index: takes no arguments (its columns are rowid and filter), got ttl=5
INSERT INTO new_index(filter) VALUES (NULL);
--> Error: bloom_index: takes no arguments (its columns are rowid and filter), got ttl=5
DROP TABLE twice;
DROP TABLE new_skip;
INSERT INTO t VALUES (2, 'x', 'y');
DROP TABLE new_column;
DROP TABLE new_columns;
DROP TABLE new_keys;
DROP TABLE new_set;
DROP TABLE new_index;
SELECT name FROM sqlite_master;
--> t
--> new_keys_textstate
