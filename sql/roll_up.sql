-- Roll days up into months with bloom_union, and search the months first.
.load ./bloom
SAVEPOINT recipe; -- the example leaves nothing behind

CREATE TEMP TABLE events(day TEXT NOT NULL, user TEXT);
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 36500)
INSERT INTO events SELECT date('2025-01-01', ((i - 1) / 100) || ' days'), 'user' || (i * 7919 % 20000) FROM up;

-- Filters combine only at one size, so size each day for a whole month's keys.
CREATE TEMP TABLE day_filters(day TEXT PRIMARY KEY, filter BLOB);
INSERT INTO day_filters SELECT day, bloom_build(user, 3100, 0.01) FROM events GROUP BY day;

CREATE TEMP TABLE month_filters(month TEXT PRIMARY KEY, filter BLOB);
INSERT INTO month_filters SELECT substr(day, 1, 7), bloom_union(filter) FROM day_filters GROUP BY 1;

-- The union is the very filter that the month's events would build.
SELECT 'months that match', count(*) FROM month_filters
WHERE filter = (SELECT bloom_build(user, 3100, 0.01) FROM events WHERE substr(day, 1, 7) = month);
--> months that match|12

SELECT day FROM month_filters m
CROSS JOIN day_filters d ON day BETWEEN month || '-01' AND month || '-31'
WHERE bloom_check(m.filter, 'user42') AND bloom_check(d.filter, 'user42');
--> 2025-01-26
--> 2025-08-14

SELECT 'a full scan finds', group_concat(day, ' ') FROM events WHERE user = 'user42';
--> a full scan finds|2025-01-26 2025-08-14

ROLLBACK TO recipe;
RELEASE recipe;
