-- bloom_index as a table: queries, writes, conflicts and errors.
.read tests/support/numbers.sql
CREATE TABLE events AS SELECT i / 100 AS day, 'user' || (i % 5000) AS user FROM numbers WHERE i < 20000;
CREATE VIRTUAL TABLE days USING bloom_index;
INSERT INTO days(rowid, filter) SELECT day, bloom_build(user, NULL, 1e-6) FROM events GROUP BY day;
SELECT group_concat(rowid) FROM days('USER4321');
--> 43,93,143,193
SELECT sum(filter = f) FROM days
CROSS JOIN (SELECT day, bloom_build(user, NULL, 1e-6) AS f FROM events GROUP BY day) ON day = days.rowid;
--> 200

-- The plan shows a letter or sign for each term that the index takes.
CREATE TABLE wanted(user);
INSERT INTO wanted VALUES ('user1'), ('user4999');
.once plans.txt
EXPLAIN QUERY PLAN
SELECT 1 FROM days(?) WHERE rowid BETWEEN 1 AND 9
UNION ALL SELECT 1 FROM days(user), wanted
UNION ALL SELECT 1 FROM days WHERE rowid = 5
UNION ALL SELECT 1 FROM days WHERE bloom_check(filter, 1) AND BLOOM_CHECK(filter, 2);
SELECT plan GLOB '*days VIRTUAL TABLE INDEX 0:k[><][><]*wanted*days VIRTUAL TABLE INDEX 0:k*INDEX 0:=*',
       plan GLOB '*INDEX 0:cc*' = (CAST(substr(sqlite_version(), 3) AS INTEGER) >= 51)
FROM (SELECT CAST(readfile('plans.txt') AS TEXT) AS plan);
--> 1|1
SELECT user, group_concat(days.rowid) FROM days(user), wanted GROUP BY user;
--> user1|0,50,100,150
--> user4999|49,99,149,199

-- Bad values change nothing, whatever the conflict clause.
BEGIN;
INSERT OR IGNORE INTO days(rowid, filter) VALUES (500, NULL), (501, 'alice');
--> Error: bloom_index: expected a filter (a BLOB from bloom_build), got 'alice'
INSERT OR REPLACE INTO days(rowid, filter) VALUES (1, x'00');
--> Error: bloom_index: expected a filter (a BLOB from bloom_build), got a 1-byte BLOB
UPDATE days SET filter = CASE rowid WHEN 150 THEN substr(filter, 1, 50) END;
--> Error: bloom_index: the filter is cut short: its header says 416 bytes, got 50
INSERT INTO days(rowid, filter) VALUES (500, NULL), (7, NULL);
--> Error: bloom_index: UNIQUE constraint failed: days.rowid
UPDATE days SET rowid = 'monday' WHERE rowid = 1;
--> Error: bloom_index: rowid must be an integer, got 'monday'
INSERT INTO days(rowid, filter) VALUES ('2024-01-31', NULL);
--> Error: bloom_index: rowid must be an integer, got '2024-01-31'
UPDATE days SET rowid = 1.5 WHERE rowid = 1;
--> Error: bloom_index: rowid must be an integer, got 1.5
UPDATE days SET rowid = NULL WHERE rowid = 1;
--> Error: bloom_index: rowid must be an integer, got NULL
SELECT count(*), count(filter), bloom_index_check('days') FROM days;
--> 200|200|ok
INSERT INTO days(rowid, filter) VALUES (500, NULL);
INSERT OR ROLLBACK INTO days(rowid, filter) VALUES (7, NULL);
--> Error: bloom_index: UNIQUE constraint failed: days.rowid
SELECT count(*) FROM days WHERE rowid = 500;
--> 0
SELECT bloom_check(filter, 1) FROM days WHERE bloom_check('user1', filter);
--> Error: bloom_check: the arguments are swapped: the filter comes before the key, got 'user1' first

-- The ends of the rowid range.
INSERT INTO days(rowid, filter) VALUES (9223372036854775807, NULL), (-9223372036854775807 - 1, NULL);
INSERT INTO days(filter) VALUES (NULL);
SELECT count(*), sum(rowid = last_insert_rowid()) FROM days('nobody');
--> 3|1
SELECT rowid FROM days WHERE rowid >= 9223372036854775807 OR rowid < -9e18 ORDER BY rowid;
--> -9223372036854775808
--> 9223372036854775807
DELETE FROM days WHERE filter IS NULL;

-- A row that an earlier row of the same UPDATE has replaced or moved is not brought back.
CREATE VIRTUAL TABLE few USING bloom_index;
INSERT INTO few(rowid, filter) VALUES (1, NULL), (2, NULL), (3, NULL);
UPDATE OR REPLACE few SET rowid = 9;
SELECT group_concat(rowid), bloom_index_check('few') FROM few;
--> 9|ok

-- A statement that is its own transaction writes each filter twice: alone, then in its last group.
CREATE VIRTUAL TABLE bulk USING bloom_index;
INSERT INTO bulk(filter) SELECT bloom_new(i, 0.1) FROM numbers WHERE i <= 1000;
SELECT changes(), last_insert_rowid(), count(*), max(id) FROM bulk_groups;
--> 1000|1000|3|1003
BEGIN;
UPDATE bulk SET filter = NULL WHERE rowid <= 20;
COMMIT;
SELECT changes(), bloom_index_check('bulk');
--> 20|ok

-- A write sees the changes() of the statement before it, as the usual stand-in for an upsert needs.
UPDATE bulk SET filter = bloom_add(filter, 'kept') WHERE rowid = 500;
REPLACE INTO bulk(rowid, filter) SELECT 500, bloom_new(9, 0.1) WHERE changes() = 0;
SELECT bloom_check(filter, 'kept') FROM bulk WHERE rowid = 500;
--> 1

-- A group that is rolled back leaves its id to the next, which a search must not take for it.
BEGIN;
INSERT INTO bulk(rowid, filter) VALUES (2000, bloom_add(bloom_new(9, 1e-9), 'key'));
SELECT count(*) FROM bulk('key') WHERE rowid > 1000;
--> 1
ROLLBACK;
INSERT INTO bulk(rowid, filter) VALUES (2000, bloom_add(bloom_new(9, 1e-9), NULL));
SELECT count(*) FROM bulk(NULL) WHERE rowid > 1000;
--> 1

-- A filter that is larger than a group of several may be.
INSERT INTO few(rowid, filter) VALUES (1, bloom_add(bloom_new(3e7, 0.01), 'huge'));
SELECT filter = bloom_add(bloom_new(3e7, 0.01), 'huge'), bloom_index_check('few') FROM few('huge')
WHERE rowid < 9;
--> 1|ok
DROP TABLE few;

-- The rowid has all of its names, and the hidden columns stay out of the way.
CREATE VIRTUAL TABLE named USING bloom_index;
INSERT INTO named VALUES (NULL);
INSERT INTO named(oid, filter) VALUES (5, NULL);
INSERT INTO named(filter, ROWID) VALUES (NULL, '7');
UPDATE named SET _rowid_ = 9 WHERE oid = 5;
UPDATE named SET rowid = rowid + 1 WHERE _rowid_ = 1;
SELECT group_concat(rowid || '=' || oid) FROM named;
--> 2=2,7=7,9=9
UPDATE named SET rowid = 3, oid = 4 WHERE rowid = 2;
--> Error: bloom_index: the rowid is given twice, under two names
INSERT INTO named(rowid, oid) VALUES (3, 4);
--> Error: bloom_index: the rowid is given twice, under two names
-- As in a table, text with a point is read as a REAL, and so is found by the same text.
INSERT INTO named(rowid) VALUES ('9007199254740993.0');
DELETE FROM named WHERE rowid = '9007199254740993.0';
SELECT changes();
--> 1
INSERT OR IGNORE INTO named(rowid) VALUES ('-9223372036854775809');
--> Error: bloom_index: rowid must be an integer, got '-9223372036854775809'
SELECT *, 'end' FROM named('any') LIMIT 1;
--> |end
SELECT count(*) FROM named('any') NATURAL JOIN (SELECT 1 AS key, 2 AS rowid);
--> 3
SELECT key, value FROM named, json_each('[4]') WHERE named.rowid = 2;
--> 0|4
INSERT INTO named(bloom_search_key) VALUES (1);
--> Error: bloom_index: only rowid and filter can be written
SELECT rowid FROM named('a', 'b');
--> Error: bloom_index: named takes one key; for a key of several parts, use bloom_key
SELECT count(*) FROM named(user) CROSS JOIN wanted;
--> Error: bloom_index: SQLite cannot pass the key to named in this query; CROSS JOIN the call after the key's table, put it in a subquery, or use bloom_check(filter, key)

-- Each filter is searched under its own collation.
DELETE FROM named;
INSERT INTO named SELECT bloom_add(bloom_new(9, 1e-9, column1), 'Ann', '042')
FROM (VALUES ('nocase'), ('binary'), ('exact'));
SELECT group_concat(named.rowid) FROM (VALUES ('ann'), ('Ann'), (42), ('042')), named(column1)
GROUP BY column1 ORDER BY column1;
--> 1,2
--> 1,2,3
--> 1,2,3
--> 1
SELECT bloom_table_info('NAMED');
--> {"type":"bloom_index","format":1,"filters":3,"groups":3,"bytes":363}
SELECT (SELECT sum(length(directory)) FROM named_groups) + sum(length(data)) FROM named_stripes;
--> 363

-- Triggers and views, in a schema that is not trusted.
PRAGMA trusted_schema = 0;
CREATE TRIGGER keep AFTER INSERT ON events BEGIN
  INSERT OR IGNORE INTO days(rowid, filter) VALUES (new.day, bloom_new(100, 1e-6));
  UPDATE days SET filter = bloom_add(filter, new.user) WHERE rowid = new.day;
END;
CREATE VIEW zed_days AS SELECT rowid AS day FROM days('zed');
INSERT INTO events VALUES (3, 'zed'), (300, 'zed'), (300, 'amy');
SELECT group_concat(day) FROM zed_days;
--> 3,300

-- Settings that change how SQLite runs our own statements.
PRAGMA reverse_unordered_selects = 1;
PRAGMA case_sensitive_like = 1;
create virtual table lower using bloom_index;
SELECT bloom_index_check('lower');
--> ok
PRAGMA count_changes = 1;
INSERT INTO days(rowid, filter) SELECT 1000 + i, bloom_new(5000, 0.01) FROM numbers WHERE i <= 70;
--> 70
SELECT bloom_index_check('days'), sum(filter = bloom_new(5000, 0.01)) FROM days;
--> ok|70

CREATE VIRTUAL TABLE wrong USING bloom_index(day, filter);
--> Error: bloom_index: takes no arguments (its columns are rowid and filter), got day
SELECT bloom_index_check('events');
--> Error: bloom_index_check: schema main has no bloom table named events
CREATE VIRTUAL TABLE words USING fts5(word);
SELECT bloom_index_check('words');
--> Error: bloom_index_check: schema main has no bloom table named words
SELECT bloom_index_check('days', 'nowhere');
--> Error: bloom_index_check: no such table: nowhere.sqlite_master
SELECT bloom_index_check(NULL);
--> Error: bloom_index_check: the table and the schema must be names in text, got NULL
