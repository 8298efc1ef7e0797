-- A filter for each partition, kept in a table, so that a search reads only a few partitions.
-- With hundreds of partitions or more, see partition_index.sql. If you only want to find rows of
-- one table faster, see SKIP.md.
.load ./bloom
SAVEPOINT recipe; -- the example leaves nothing behind

-- Events are stored by day, which is never NULL, and have no index on the user.
CREATE TEMP TABLE events(day INTEGER, id INTEGER, user TEXT, PRIMARY KEY (day, id)) WITHOUT ROWID;
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 100000)
INSERT INTO events SELECT (i - 1) / 1000 + 1, i, 'user' || (i * 7919 % 30000) FROM up;

CREATE TEMP TABLE day_filters(day INTEGER PRIMARY KEY, filter BLOB);
INSERT INTO day_filters SELECT day, bloom_build(user) FROM events GROUP BY day;

-- Every day needs a row here. A day whose filter is NULL is always searched, so use NULL until the
-- filter is built. keep_current.sql shows how to follow later writes.
UPDATE day_filters SET filter = NULL WHERE day = 100;

SELECT printf('%d of %d days to read', sum(bloom_check(filter, 'user42')), count(*)) FROM day_filters;
--> 4 of 100 days to read

-- IN makes SQLite test the filters first, which a plain join to them may not.
SELECT day, id FROM events
WHERE user = 'user42' AND day IN (SELECT day FROM day_filters WHERE bloom_check(filter, 'user42'));
--> 23|22518
--> 53|52518
--> 83|82518

SELECT 'a full scan finds', count(*) FROM events WHERE user = 'user42';
--> a full scan finds|3

ROLLBACK TO recipe;
RELEASE recipe;
