-- Keep a filter for each day and one for each month, and search the months first.
.load ./bloom
SAVEPOINT recipe; -- the example leaves nothing behind

-- The data is skewed, as real data often is: 20 events on most days, and 30,000 more on one.
CREATE TEMP TABLE events(day TEXT NOT NULL, user TEXT);
CREATE INDEX events_by_day ON events(day);
WITH RECURSIVE up(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM up WHERE i < 37299)
INSERT INTO events
SELECT CASE WHEN i < 7300 THEN date('2025-01-01', (i / 20) || ' days') ELSE '2025-11-28' END,
       'user' || (i * 7919 % 32000)
FROM up;

-- 1. While you have the rows, build both levels from them. Each filter gets the size that it needs.
CREATE TEMP TABLE day_filters(day TEXT PRIMARY KEY, filter BLOB);
INSERT INTO day_filters SELECT day, bloom_build(user) FROM events GROUP BY day;

CREATE TEMP TABLE month_filters(month TEXT PRIMARY KEY, filter BLOB);
INSERT INTO month_filters SELECT substr(day, 1, 7), bloom_build(user) FROM events GROUP BY 1;

SELECT printf('sized one by one, the days take %d KB', sum(length(filter)) / 1000) FROM day_filters;
--> sized one by one, the days take 65 KB

SELECT DISTINCT day FROM month_filters m
CROSS JOIN day_filters d ON d.day BETWEEN month || '-01' AND month || '-31'
CROSS JOIN events USING (day)
WHERE bloom_check(m.filter, 'user42') AND bloom_check(d.filter, 'user42') AND user = 'user42';
--> 2025-11-22

SELECT 'a full scan finds', group_concat(day, ' ') FROM events WHERE user = 'user42';
--> a full scan finds|2025-11-22

-- 2. If the rows will be gone by the month's end, bloom_union makes the month from its days.
-- Filters combine only at one size, so every day must be sized for a whole month's keys. That takes
-- about 30 times the space on even data, and far more on skewed data.
CREATE TEMP TABLE large_days AS SELECT day, bloom_build(user, 31000, 0.01) AS filter FROM events GROUP BY day;
SELECT printf('sized for the busiest month, they take %d KB', sum(length(filter)) / 1000) FROM large_days;
--> sized for the busiest month, they take 13586 KB

-- The union is the very filter that the month's events would build.
SELECT 'the union is exact', bloom_union(filter) =
  (SELECT bloom_build(user, 31000, 0.01) FROM events WHERE day LIKE '2025-11-%')
FROM large_days WHERE day LIKE '2025-11-%';
--> the union is exact|1

-- 3. The cheap way without the rows: keep the days small, and only the month large. As each day
-- ends, build a second filter of its keys at the month's size, and merge that into the month.
CREATE TEMP TABLE running(month TEXT PRIMARY KEY, filter BLOB);
INSERT INTO running SELECT substr(day, 1, 7), bloom_build(user, 31000, 0.01) FROM events
WHERE day LIKE '2025-11-%' GROUP BY day -- in use, WHERE day = the day that has ended
ON CONFLICT (month) DO UPDATE SET filter = bloom_union(filter, excluded.filter);
SELECT printf('the same month in %d KB', length(filter) / 1000) FROM running
WHERE filter = (SELECT bloom_union(filter) FROM large_days WHERE day LIKE '2025-11-%');
--> the same month in 37 KB

ROLLBACK TO recipe;
RELEASE recipe;
