-- Drops an event whose id was seen in the last week, as when a sender retries. A bloom_set with a
-- window remembers the ids in a few bytes each. At most one new event in a million is wrongly dropped.
.load ./bloom
SAVEPOINT recipe; -- the example leaves nothing behind

-- In use, leave out TEMP and temp. A generation is a day, and the window holds today and the
-- seven full days before it.
CREATE VIRTUAL TABLE temp.seen USING bloom_set(keep=8, fp=1e-6);
CREATE TEMP TABLE events(id TEXT, day TEXT, body TEXT);
CREATE TEMP TABLE clock(today TEXT NOT NULL);
INSERT INTO clock VALUES ('2026-03-01');

-- Moving the clock rotates once for each day that has passed. Eight rotations forget everything.
CREATE TEMP TRIGGER new_day AFTER UPDATE ON clock BEGIN
  INSERT INTO seen(bloom_command)
  SELECT 'rotate' FROM (VALUES (1), (2), (3), (4), (5), (6), (7), (8))
  WHERE column1 <= julianday(new.today) - julianday(old.today);
END;

-- The application inserts into this view, with date('now') as the day. The clock, the events and the
-- set change in one transaction, so a crash cannot rotate twice, or leave an id seen but not stored.
CREATE TEMP VIEW inbox AS SELECT * FROM events WHERE 0;
CREATE TEMP TRIGGER receive INSTEAD OF INSERT ON inbox BEGIN
  UPDATE clock SET today = new.day WHERE today < new.day;
  INSERT INTO events SELECT new.id, new.day, new.body WHERE NOT EXISTS (SELECT 1 FROM seen(new.id));
  -- A repeat is inserted too, which starts its week again.
  INSERT INTO seen VALUES (new.id);
END;

INSERT INTO inbox VALUES
  ('a1', '2026-03-01', 'order placed'),
  ('b2', '2026-03-01', 'order paid'),
  ('a1', '2026-03-01', 'a retry at once'),
  ('b2', '2026-03-08', 'a retry after seven days'),
  ('a1', '2026-03-09', 'eight days since a1 was last seen'),
  ('b2', '2026-03-15', 'seven days since b2 was last seen'),
  ('c3', '2026-03-15', 'order shipped');
SELECT * FROM events;
--> a1|2026-03-01|order placed
--> b2|2026-03-01|order paid
--> a1|2026-03-09|eight days since a1 was last seen
--> c3|2026-03-15|order shipped

-- The ids of each day in the window, today first.
SELECT json_extract(bloom_table_info('seen', 'temp'), '$.generations');
--> [2,0,0,0,0,0,1,1]

ROLLBACK TO recipe;
RELEASE recipe;
