-- Data is split over several database files. A catalog has a filter for each, so a search opens only
-- the files that may hold its key. This writes example_shard_* files in the current directory.
.load ./bloom

CREATE TEMP VIEW example_parcels AS
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 30000)
SELECT i * 7919 % 10007 % 3 + 1 AS shard, 'PK' || i AS code, 'at depot ' || (i % 7) AS status FROM up;

-- Each shard could build its filter in a process of its own: the bytes would be the same.
CREATE TEMP TABLE catalog(path TEXT PRIMARY KEY, filter BLOB);

ATTACH 'example_shard_1.db' AS shard;
DROP TABLE IF EXISTS shard.parcels;
CREATE TABLE shard.parcels AS SELECT code, status FROM example_parcels WHERE shard = 1;
INSERT INTO catalog SELECT 'example_shard_1.db', bloom_build(code, 30000, 0.001) FROM shard.parcels;
DETACH shard;

ATTACH 'example_shard_2.db' AS shard;
DROP TABLE IF EXISTS shard.parcels;
CREATE TABLE shard.parcels AS SELECT code, status FROM example_parcels WHERE shard = 2;
INSERT INTO catalog SELECT 'example_shard_2.db', bloom_build(code, 30000, 0.001) FROM shard.parcels;
DETACH shard;

ATTACH 'example_shard_3.db' AS shard;
DROP TABLE IF EXISTS shard.parcels;
CREATE TABLE shard.parcels AS SELECT code, status FROM example_parcels WHERE shard = 3;
INSERT INTO catalog SELECT 'example_shard_3.db', bloom_build(code, 30000, 0.001) FROM shard.parcels;
DETACH shard;

-- With the same n and fp, the shards' filters merge into exactly the filter of the whole.
SELECT 'merged exactly', bloom_union(filter) = (SELECT bloom_build(code, 30000, 0.001) FROM example_parcels)
FROM catalog;
--> merged exactly|1

-- A program would open each path that the catalog gives. The shell has no loops, so it writes a
-- script and reads it. quote() keeps a path or a key from being run as SQL.
CREATE TEMP TABLE wanted(code TEXT);
INSERT INTO wanted VALUES ('PK12345'), ('no such parcel; it''s not anywhere');
.mode list
.once example_shard_route.sql
SELECT 'ATTACH ' || quote(path) || ' AS shard; SELECT ' || quote(path) ||
       ', * FROM shard.parcels WHERE code = ' || quote(code) || '; DETACH shard;' AS "-- route"
FROM wanted, catalog WHERE bloom_check(filter, code);
.read example_shard_route.sql
--> example_shard_2.db|PK12345|at depot 4

SELECT printf('opened %d of %d files', sum(bloom_check(filter, 'PK12345')), count(*)) FROM catalog;
--> opened 1 of 3 files

DROP TABLE temp.wanted;
DROP TABLE temp.catalog;
DROP VIEW temp.example_parcels;
