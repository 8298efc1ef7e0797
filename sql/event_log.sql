-- An event log that is searched by user and by request, with old events deleted. A skip table takes
-- the place of two indexes, and looks after itself.
.load ./bloom
SAVEPOINT recipe; -- the example leaves nothing behind; leave out TEMP and temp. in real use

CREATE TEMP TABLE events(
  id INTEGER PRIMARY KEY,
  day INTEGER NOT NULL,
  user TEXT COLLATE NOCASE,
  body TEXT,
  request TEXT AS (json_extract(body, '$.request')) -- a field to search by; it takes no space
);
CREATE VIRTUAL TABLE temp.events_fast USING bloom_skip(events, user, request);

-- Write to the table as usual. Here are 30 days of 2,000 events.
WITH RECURSIVE up(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM up WHERE i < 59999)
INSERT INTO events(day, user, body)
SELECT 1 + i / 2000, 'user' || (i / 40 % 700), json_object('request', 'r-' || (i * 7919)) FROM up;

-- Read from the skip table.
SELECT id, day, user FROM events_fast WHERE request = 'r-316760000';
--> 40001|21|user300
SELECT printf('read %d of %d zones', json_extract(info, '$.zones_read'), json_extract(info, '$.zones'))
FROM (SELECT bloom_table_info('events_fast', 'temp') AS info);
--> read 1 of 58 zones

-- A user's latest events. The search stops as soon as it has them.
SELECT id, day FROM events_fast WHERE user = 'USER300' ORDER BY id DESC LIMIT 2;
--> 40040|21
--> 40039|21

-- Keep the last week. Ids rise with time, so delete up to the first row to keep, or up to the end if
-- every row is old. That reads only the rows that it deletes.
CREATE TEMP TABLE retention AS SELECT 24 AS first_day;
CREATE TEMP VIEW last_old_event AS SELECT ifnull(
  (SELECT id - 1 FROM events WHERE day >= (SELECT first_day FROM retention) ORDER BY id LIMIT 1),
  (SELECT max(id) FROM events)) AS id;
DELETE FROM events WHERE id <= (SELECT id FROM last_old_event);
SELECT min(day), count(*) FROM events;
--> 24|14000

-- The old zones go as new events arrive. A refresh drops them now.
INSERT INTO events_fast(bloom_command) VALUES ('refresh');
SELECT json_extract(bloom_table_info('events_fast', 'temp'), '$.zones'),
       (SELECT count(*) FROM events_fast WHERE user = 'user300');
--> 14|0

-- After a week with no events, the same statement deletes them all.
UPDATE retention SET first_day = 31;
DELETE FROM events WHERE id <= (SELECT id FROM last_old_event);
SELECT count(*) FROM events;
--> 0

ROLLBACK TO recipe;
RELEASE recipe;
