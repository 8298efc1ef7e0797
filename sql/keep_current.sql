-- A stored filter does not follow its table. Keep each partition's filter current in batches or
-- row by row with triggers, and rebuild it now and then.
.load ./bloom
SAVEPOINT recipe; -- the example leaves nothing behind

-- Leave out TEMP everywhere in real use: a TEMP trigger does not see other connections' writes.
CREATE TEMP TABLE events(id INTEGER PRIMARY KEY, day INTEGER NOT NULL, user TEXT);
CREATE INDEX events_by_day ON events(day);
INSERT INTO events(day, user) VALUES (1, 'ann'), (2, 'bob');

-- Start with a filter for every day that has rows. n is kept so that a batch can match the size.
CREATE TEMP TABLE day_filters(day INTEGER PRIMARY KEY, n INTEGER, filter BLOB);
INSERT INTO day_filters SELECT day, 100, bloom_build(user, 100, 0.01) FROM events GROUP BY day;

-- This must always be 0.
CREATE TEMP VIEW lost AS
SELECT count(*) || ' lost' FROM events LEFT JOIN day_filters f USING (day)
WHERE f.day IS NULL OR NOT bloom_check(filter, user);

-- 1. Batches, for a table that only a loader writes. In one transaction, add the rows and then
-- their keys, as the table stored them. Each day's filter is rewritten once.
SAVEPOINT batch;
CREATE TEMP TABLE loaded AS SELECT ifnull(max(id), 0) AS up_to FROM events;
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 1000)
INSERT INTO events(day, user) SELECT CASE WHEN i <= 950 THEN 2 ELSE 3 END, 'user' || i FROM up;

INSERT INTO day_filters SELECT day, ifnull(n, 100), bloom_build(user, ifnull(n, 100), 0.01)
FROM events LEFT JOIN day_filters USING (day) WHERE id > (SELECT up_to FROM loaded) GROUP BY day
ON CONFLICT (day) DO UPDATE SET filter = bloom_union(filter, excluded.filter);
DROP TABLE loaded;
RELEASE batch;
SELECT group_concat(day), (SELECT * FROM lost) FROM day_filters;
--> 1,2,3|0 lost

-- 2. Triggers, for any writer. Each row rewrites a filter, and a writer that has not loaded bloom
-- gets an error. Do not shorten NOT EXISTS to INSERT OR IGNORE: the outer statement's conflict
-- clause overrides a trigger's.
CREATE TEMP TRIGGER event_added AFTER INSERT ON events BEGIN
  INSERT INTO day_filters
  SELECT new.day, 100, (SELECT bloom_build(user, 100, 0.01) FROM events WHERE day = new.day)
  WHERE NOT EXISTS (SELECT 1 FROM day_filters WHERE day = new.day);
  UPDATE day_filters SET filter = bloom_add(filter, new.user) WHERE day = new.day;
END;
CREATE TEMP TRIGGER event_changed AFTER UPDATE OF day, user ON events BEGIN
  INSERT INTO day_filters
  SELECT new.day, 100, (SELECT bloom_build(user, 100, 0.01) FROM events WHERE day = new.day)
  WHERE NOT EXISTS (SELECT 1 FROM day_filters WHERE day = new.day);
  UPDATE day_filters SET filter = bloom_add(filter, new.user) WHERE day = new.day;
END;

DELETE FROM day_filters WHERE day = 3; -- a missing filter is built from all of its day's rows
INSERT INTO events(day, user) VALUES (3, 'zoe'), (4, 'cy'), (4, 'di');
INSERT OR REPLACE INTO events(id, day, user) VALUES (2, 1, 'eve');
UPDATE events SET user = 'cyrus' WHERE user = 'cy';
UPDATE events SET day = 5 WHERE user = 'di';
SELECT group_concat(day), (SELECT * FROM lost) FROM day_filters;
--> 1,2,3,4,5|0 lost

-- 3. Rebuilding. An overfull filter loses nothing, but says "maybe" too often, and a deleted key
-- stays in a filter. Build those again from their rows, with room to grow.
DELETE FROM events WHERE user = 'ann';
CREATE TEMP TABLE stale AS
SELECT day FROM day_filters WHERE json_extract(bloom_info(filter), '$.overfull')
UNION SELECT 1; -- the days with deletes
SELECT 'rebuilding days', group_concat(day) FROM stale;
--> rebuilding days|1,2

REPLACE INTO day_filters SELECT day, n, bloom_build(user, n, 0.01)
FROM (SELECT day, max(100, 2 * count(*)) AS n FROM events WHERE day IN stale GROUP BY day)
JOIN events USING (day) GROUP BY day;
SELECT printf('%d overfull, ann in %d', sum(json_extract(bloom_info(filter), '$.overfull')),
              sum(bloom_check(filter, 'ann'))), (SELECT * FROM lost)
FROM day_filters;
--> 0 overfull, ann in 0|0 lost

ROLLBACK TO recipe;
RELEASE recipe;
