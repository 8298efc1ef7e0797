-- From events to a pruned query with bloom_index, which finds the partitions that may hold a key
-- without reading their filters.
.load ./bloom
SAVEPOINT recipe; -- the example leaves nothing behind

-- Events are stored by day, which is never NULL, and have no index on the user.
CREATE TEMP TABLE events(day INTEGER, id INTEGER, user TEXT, PRIMARY KEY (day, id)) WITHOUT ROWID;
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 100000)
INSERT INTO events SELECT (i - 1) / 100 + 1, i, 'user' || (i * 7919 % 30000) FROM up;

-- The index holds what you put in it, so later events must be added: see keep_current.sql.
CREATE VIRTUAL TABLE temp.day_filters USING bloom_index;
INSERT INTO day_filters(rowid, filter)
SELECT day, bloom_build(user, NULL, 0.001) FROM events GROUP BY day;

SELECT day, id FROM day_filters CROSS JOIN events ON day = day_filters.rowid
WHERE bloom_check(filter, 'user42') AND user = 'user42';
--> 226|22518
--> 526|52518
--> 826|82518

SELECT printf('read %d of %d days, skipped %d', to_read, days, days - to_read)
FROM (SELECT count(*) AS to_read FROM day_filters WHERE bloom_check(filter, 'user42')),
     (SELECT count(*) AS days FROM day_filters);
--> read 3 of 1000 days, skipped 997

-- Keys can come from a table, and a span of days narrows the search.
WITH suspects(name) AS (VALUES ('user42'), ('user43'), ('nobody'))
SELECT name, day FROM suspects CROSS JOIN day_filters CROSS JOIN events ON day = day_filters.rowid
WHERE bloom_check(filter, name) AND day_filters.rowid BETWEEN 1 AND 500 AND user = name;
--> user42|226
--> user43|2
--> user43|302

ROLLBACK TO recipe;
RELEASE recipe;
