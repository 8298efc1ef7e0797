-- Add each batch's keys to its partitions' filters, without reading the older rows again.
-- This suits a table that only one loader writes. For any other, see keep_current.sql.
.load ./bloom
SAVEPOINT recipe; -- the example leaves nothing behind

CREATE TEMP TABLE events(id INTEGER PRIMARY KEY, day INTEGER NOT NULL, user TEXT);
CREATE INDEX events_by_day ON events(day);
INSERT INTO events VALUES (5000, 1, 'ann'), (5001, 2, 'bob');

-- Filters combine only at one size, so each day keeps the n that its filter was built for.
CREATE TEMP TABLE day_filters(day INTEGER PRIMARY KEY, n INTEGER, filter BLOB);
INSERT INTO day_filters SELECT day, 100, bloom_build(user, 100, 0.01) FROM events GROUP BY day;

-- A batch arrives in a table declared like events, so that it holds the keys as events will.
CREATE TEMP TABLE batch(id INTEGER PRIMARY KEY, day INTEGER NOT NULL, user TEXT);
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 1000)
INSERT INTO batch SELECT i, CASE WHEN i <= 950 THEN 2 ELSE 3 END, 'user' || i FROM up;

-- Add the keys first and then the rows, in one transaction. Each day's filter is rewritten once.
SAVEPOINT load;
INSERT INTO day_filters SELECT day, ifnull(n, 100), bloom_build(user, ifnull(n, 100), 0.01)
FROM batch LEFT JOIN day_filters USING (day) GROUP BY day
ON CONFLICT (day) DO UPDATE SET filter = bloom_union(filter, excluded.filter);
INSERT INTO events SELECT * FROM batch;
DELETE FROM batch;
RELEASE load;

CREATE TEMP VIEW report AS
SELECT printf('%d of %d rows pass their filter; overfull days: %s', count(*), (SELECT count(*) FROM events),
  (SELECT ifnull(group_concat(day), 'none') FROM day_filters WHERE json_extract(bloom_info(filter), '$.overfull')))
FROM day_filters JOIN events USING (day) WHERE bloom_check(filter, user);
SELECT * FROM report;
--> 1002 of 1002 rows pass their filter; overfull days: 2

-- An overfull filter loses nothing, but says "maybe" too often. Build it again with room to grow.
WITH sizes AS (
  SELECT day, 2 * count(*) AS n FROM events
  WHERE day IN (SELECT day FROM day_filters WHERE json_extract(bloom_info(filter), '$.overfull'))
  GROUP BY day)
REPLACE INTO day_filters
SELECT day, n, bloom_build(user, n, 0.01) FROM sizes JOIN events USING (day) GROUP BY day;
SELECT * FROM report;
--> 1002 of 1002 rows pass their filter; overfull days: none

ROLLBACK TO recipe;
RELEASE recipe;
