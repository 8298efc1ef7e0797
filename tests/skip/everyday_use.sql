-- bloom_skip in everyday use: its columns, what prunes, its commands and its description.
.read tests/support/numbers.sql
CREATE TABLE events(
  user TEXT COLLATE NOCASE, id INTEGER PRIMARY KEY, trace VARCHAR(32), amount REAL, body,
  city TEXT AS (json_extract(body, '$.city')));
INSERT INTO events(user, trace, amount, body)
SELECT 'User' || (i / 100), 'Trace' || i, i, json_object('city', 'c' || i) FROM numbers WHERE i <= 10240;
CREATE VIRTUAL TABLE fast USING bloom_skip(events, user, trace, city, amount);
CREATE TEMP VIEW info AS SELECT key, value FROM json_each(bloom_table_info('fast'));
CREATE TEMP VIEW zones_read AS SELECT value FROM info WHERE key = 'zones_read';
CREATE TEMP VIEW backlog AS
SELECT group_concat(key || ' ' || value, ', ') FROM info WHERE key IN ('zones', 'tail_rows', 'waiting_rows');

SELECT key, value FROM info WHERE key NOT IN ('bytes', 'fp');
--> type|bloom_skip
--> format|3
--> table|events
--> columns|["user","trace","city","amount"]
--> substrings|
--> json|
--> rows|1024
--> refresh|auto
--> intact|1
--> problem|
--> zones|10
--> tail_rows|0
--> waiting_rows|0
--> zones_read|
--> last_search|
SELECT value BETWEEN 4.9e-6 AND 5.1e-6 FROM info WHERE key = 'fp';
--> 1
SELECT value BETWEEN 30000 AND 100000 FROM info WHERE key = 'bytes';
--> 1

-- It has the base table's columns, types and collations.
SELECT group_concat(name || ' ' || type, ', ') FROM pragma_table_info('fast');
--> user TEXT, id INTEGER, trace VARCHAR(32), amount REAL, body , city TEXT
SELECT rowid, user, id, trace, typeof(amount), body, city FROM fast WHERE trace = 'Trace5000';
--> 5000|User50|5000|Trace5000|real|{"city":"c5000"}|c5000
SELECT * FROM zones_read;
--> 1
SELECT count(*) FROM fast WHERE user = 'USER50';
--> 100
SELECT * FROM zones_read;
--> 1

-- The filters ignore case, so they also serve a search in another collation than the column's.
SELECT count(*) FROM fast WHERE trace = 'TRACE5000';
--> 0
SELECT * FROM zones_read;
--> 1
SELECT id FROM fast WHERE trace = 'TRACE5000' COLLATE NOCASE;
--> 5000
SELECT * FROM zones_read;
--> 1

-- IS, IN, a generated column, a join, a key of another type, and a range of ids all prune.
SELECT id FROM fast WHERE trace IS 'Trace7';
--> 7
SELECT * FROM zones_read;
--> 1
SELECT group_concat(id) FROM (SELECT id FROM fast WHERE trace IN ('Trace7', 'Trace8', 'Trace7', 'none') ORDER BY id);
--> 7,8
SELECT value <= 2 FROM zones_read;
--> 1
SELECT id FROM fast WHERE city = 'c9000';
--> 9000
SELECT * FROM zones_read;
--> 1
CREATE TABLE wanted(trace TEXT);
INSERT INTO wanted VALUES ('Trace1'), ('Trace9999');
SELECT group_concat(id) FROM wanted JOIN fast USING (trace);
--> 1,9999
SELECT value <= 2 FROM zones_read;
--> 1
SELECT id FROM fast WHERE amount = '0300';
--> 300
SELECT * FROM zones_read;
--> 1
SELECT count(*) FROM fast WHERE id BETWEEN 1000 AND 1100;
--> 101
SELECT value <= 2 FROM zones_read;
--> 1

-- Terms prune together: each of these is in a zone, but no zone has both.
SELECT count(*) FROM fast WHERE user = 'user1' AND trace = 'Trace9000';
--> 0
SELECT * FROM zones_read;
--> 0
SELECT count(*) FROM fast WHERE user = 'user1' AND id > 5000;
--> 0
SELECT * FROM zones_read;
--> 0

-- The plan names the columns that prune, and no others, and needs no sort for the id.
.once plan.txt
EXPLAIN QUERY PLAN SELECT * FROM fast WHERE trace = ? AND city IN (?, ?) AND body = ? AND user > ?;
SELECT plan GLOB '*trace*', plan GLOB '*city*', plan GLOB '*body*', plan GLOB '*user*'
FROM (SELECT CAST(readfile('plan.txt') AS TEXT) AS plan);
--> 1|1|0|0
.once plan.txt
EXPLAIN QUERY PLAN SELECT * FROM fast WHERE user = ? ORDER BY id DESC LIMIT 3;
SELECT plan GLOB '*user*', plan GLOB '*B-TREE*' FROM (SELECT CAST(readfile('plan.txt') AS TEXT) AS plan);
--> 1|0

-- It is read-only.
INSERT INTO fast(user) VALUES ('x');
--> Error: bloom_skip: fast is read-only; write to events instead
INSERT INTO fast(user, bloom_command) VALUES ('x', 'refresh');
--> Error: bloom_skip: fast is read-only; write to events instead
UPDATE fast SET user = 'x' WHERE id = 1;
--> Error: bloom_skip: fast is read-only; write to events instead
UPDATE fast SET bloom_command = 'refresh' WHERE id = 1;
--> Error: bloom_skip: fast is read-only; write to events instead
DELETE FROM fast WHERE id = 1;
--> Error: bloom_skip: fast is read-only; write to events instead
INSERT INTO fast(bloom_command) VALUES ('optimize');
--> Error: bloom_skip: the commands are 'refresh' and 'rebuild', got 'optimize'
SELECT count(*), sum(user = 'x') FROM events;
--> 10240|0

-- Zones are made as rows arrive, and the writer sees only its own counts.
INSERT INTO events(trace) SELECT 'New' || i FROM numbers WHERE i <= 3000;
SELECT changes(), last_insert_rowid();
--> 3000|13240
SELECT * FROM backlog;
--> zones 12, tail_rows 952, waiting_rows 0
UPDATE events SET trace = 'Changed' || id WHERE id % 10 = 0;
SELECT changes(), last_insert_rowid();
--> 1324|13240
SELECT value <= 128 FROM info WHERE key = 'waiting_rows';
--> 1
INSERT INTO fast(bloom_command) VALUES ('refresh');
SELECT * FROM backlog;
--> zones 13, tail_rows 0, waiting_rows 0

-- Several skip tables share a base table, each with its own options.
CREATE VIRTUAL TABLE by_hand USING BLOOM_SKIP("EVENTS", [Trace], ROWS = 100, fp = 1e-6, refresh = 'manual');
CREATE VIRTUAL TABLE by_user USING bloom_skip(events, user, rows=10);
SELECT last_insert_rowid();
--> 13240
INSERT INTO events(user, trace) SELECT 'late', 'Late' || i FROM numbers WHERE i <= 500;
REPLACE INTO events(id, user, trace) VALUES (5, 'late', 'Late1');
SELECT changes(), last_insert_rowid();
--> 1|5
SELECT json_extract(bloom_table_info('by_hand'), '$.table', '$.columns', '$.rows', '$.refresh', '$.tail_rows', '$.waiting_rows');
--> ["events",["trace"],100,"manual",500,1]
SELECT count(*) FROM fast WHERE trace = 'Late1'
UNION ALL SELECT count(*) FROM by_hand WHERE trace = 'Late1'
UNION ALL SELECT count(*) FROM by_user WHERE user = 'LATE';
--> 2
--> 2
--> 501
DROP TABLE fast;
UPDATE events SET user = 'moved', trace = 'Moved' WHERE id = 6;
SELECT a.id, bloom_index_check('by_hand'), bloom_index_check('by_user')
FROM by_hand AS a JOIN by_user AS b USING (id) WHERE a.trace = 'Moved' AND b.user = 'moved';
--> 6|ok|ok
