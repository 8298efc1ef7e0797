-- Keep a filter for each of your own partitions current, whoever writes to the table. A write sets
-- its day's filter to NULL, and such a day is always searched. A refresh builds those filters again.
-- If you only want to find rows of one table faster, bloom_skip does all this for you: see SKIP.md.
.load ./bloom
SAVEPOINT recipe; -- the example leaves nothing behind

-- Leave out TEMP everywhere in real use: a TEMP trigger does not see other connections' writes.
CREATE TEMP TABLE events(id INTEGER PRIMARY KEY, day INTEGER NOT NULL, typed TEXT, user TEXT AS (trim(typed)));
CREATE INDEX events_by_day ON events(day);
INSERT INTO events VALUES (10, 1, 'ann'), (20, 2, 'bob'), (30, 3, 'cy');

-- No trigger sees sqlite3_blob_write. This empty index makes SQLite refuse it. Put the index on your
-- key's column or, if that is generated, on the columns that it comes from.
CREATE INDEX events_guard ON events(typed) WHERE 0;

-- With a bloom_index, a program that has not loaded bloom gets an error when it writes an event.
-- If you have such writers, use a plain table: day_filters(day INTEGER PRIMARY KEY, filter BLOB),
-- and search it with WHERE bloom_check(filter, key).
CREATE VIRTUAL TABLE temp.day_filters USING bloom_index;
INSERT INTO day_filters(rowid, filter) SELECT day, bloom_build(user) FROM events GROUP BY day;

-- Adding a day to this list sets its filter to NULL. Taking it off builds the filter.
-- The triggers avoid OR IGNORE and OR REPLACE, because the writer's own OR clause overrides them.
CREATE TEMP TABLE changed_days(day INTEGER PRIMARY KEY);
CREATE TEMP TRIGGER forget_filter BEFORE INSERT ON changed_days BEGIN
  DELETE FROM day_filters WHERE rowid = new.day;
  INSERT INTO day_filters(rowid, filter) VALUES (new.day, NULL);
END;
CREATE TEMP TRIGGER build_filter AFTER DELETE ON changed_days BEGIN
  UPDATE day_filters SET filter = (SELECT bloom_build(user) FROM events WHERE day = old.day)
  WHERE rowid = old.day;
END;

-- These run BEFORE the write, because another trigger can cancel an AFTER trigger and keep the row.
-- If your day is a generated column, write its expression, such as new.time / 86400, for new.day.
-- It must not depend on an automatic id, which is not known yet: for that, use bloom_skip.
CREATE TEMP TRIGGER event_added BEFORE INSERT ON events
WHEN NOT EXISTS (SELECT 1 FROM changed_days WHERE day = new.day) BEGIN
  SELECT RAISE(ABORT, 'the day must be an integer') WHERE typeof(new.day) <> 'integer';
  INSERT INTO changed_days VALUES (new.day);
END;
-- UPDATE OF day, user would miss a change to a generated column, so this fires for every UPDATE.
CREATE TEMP TRIGGER event_changed BEFORE UPDATE ON events
WHEN NOT EXISTS (SELECT 1 FROM changed_days WHERE day = new.day) BEGIN
  SELECT RAISE(ABORT, 'the day must be an integer') WHERE typeof(new.day) <> 'integer';
  INSERT INTO changed_days VALUES (new.day);
END;

-- Write as you like. Only the first write to a day touches its filter.
INSERT INTO events VALUES (5, 4, 'di'), (6, 4, 'eve');
UPDATE events SET typed = ' di ' WHERE id = 20;

CREATE TEMP VIEW search_for_di AS
SELECT printf('rows found: %d, days read: %d', count(id), count(DISTINCT f.rowid))
FROM day_filters('di') f LEFT JOIN events ON day = f.rowid AND user = 'di';
SELECT * FROM search_for_di;
--> rows found: 2, days read: 2

INSERT INTO events(day, typed) VALUES (1, 'fay');
SELECT * FROM search_for_di;
--> rows found: 2, days read: 3

-- The refresh. It reads all rows of each changed day, so run it now and then, not after each write.
DELETE FROM changed_days;
SELECT * FROM search_for_di;
--> rows found: 2, days read: 2

-- A DELETE needs no trigger: its key only stays a "maybe". To drop such keys, list their day.
DELETE FROM events WHERE id = 5;
INSERT OR IGNORE INTO changed_days VALUES (4);
DELETE FROM changed_days;
SELECT * FROM search_for_di;
--> rows found: 1, days read: 1

ROLLBACK TO recipe;
RELEASE recipe;
