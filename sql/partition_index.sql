-- Search many partitions with bloom_index, which finds those that may hold a key without reading
-- their filters. If you only want to find rows of one table faster, see SKIP.md.
.load ./bloom
SAVEPOINT recipe; -- the example leaves nothing behind

-- Events are stored by day, which is never NULL, and have no index on the user.
CREATE TEMP TABLE events(day INTEGER, id INTEGER, user TEXT, PRIMARY KEY (day, id)) WITHOUT ROWID;
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 100000)
INSERT INTO events SELECT (i - 1) / 100 + 1, i, 'user' || (i * 7919 % 30000) FROM up;

-- The index does not watch events. keep_current.sql shows how to follow later writes.
CREATE VIRTUAL TABLE temp.day_filters USING bloom_index;
INSERT INTO day_filters(rowid, filter)
SELECT day, bloom_build(user, NULL, 0.001) FROM events GROUP BY day;

-- Call the index with a key to get the days that may hold it.
SELECT day, id FROM day_filters('user42') CROSS JOIN events ON day = day_filters.rowid
WHERE user = 'user42';
--> 226|22518
--> 526|52518
--> 826|82518

SELECT printf('read %d of %d days, skipped %d', to_read, days, days - to_read)
FROM (SELECT count(*) AS to_read FROM day_filters('user42')),
     (SELECT count(*) AS days FROM day_filters);
--> read 3 of 1000 days, skipped 997

-- Keys can come from a table, and a span of days narrows the search.
WITH suspects(name) AS (VALUES ('user42'), ('user43'), ('nobody'))
SELECT name, day FROM suspects CROSS JOIN day_filters(name) CROSS JOIN events ON day = day_filters.rowid
WHERE day_filters.rowid BETWEEN 1 AND 500 AND user = name;
--> user42|226
--> user43|2
--> user43|302

ROLLBACK TO recipe;
RELEASE recipe;
