-- Awkward writes to the table of sql/keep_current.sql. Each starts from refreshed filters, and the
-- rows that their day's filter denies are counted after it, and again after the refresh.
CREATE TEMP TABLE losses(count);
CREATE TEMP VIEW count_losses AS SELECT 1;
CREATE TEMP VIEW lost AS SELECT count(*) FROM events WHERE NOT EXISTS (
  SELECT 1 FROM day_filters f WHERE f.rowid = events.day AND bloom_check(filter, user));
CREATE TEMP TRIGGER count_losses INSTEAD OF INSERT ON count_losses BEGIN
  INSERT INTO losses SELECT * FROM lost;
  DELETE FROM changed_days;
  INSERT INTO losses SELECT * FROM lost;
END;
CREATE UNIQUE INDEX events_by_user ON events(day, user);

UPDATE events SET typed = 'generated' WHERE id = 10;
INSERT INTO count_losses VALUES (1);
INSERT INTO events VALUES (-1, 1, 'low id'), (1, '7', 'new day, as text'), (2, 8.0, NULL);
INSERT INTO count_losses VALUES (1);
UPDATE events SET rowid = 3, day = 9 WHERE id = 30;
INSERT INTO count_losses VALUES (1);
REPLACE INTO events VALUES (10, 2, 'replaced'), (11, 2, 'twice');
INSERT INTO count_losses VALUES (1);
INSERT OR IGNORE INTO events VALUES (10, 1, 'ignored'), (12, 2, 'kept');
INSERT INTO count_losses VALUES (1);
UPDATE OR IGNORE events SET day = 1;
INSERT INTO count_losses VALUES (1);
INSERT INTO events VALUES (12, 1, 'upsert') ON CONFLICT (id) DO UPDATE SET day = 2, typed = 'upserted';
INSERT INTO count_losses VALUES (1);
INSERT OR FAIL INTO events VALUES (13, 2, 'before the failure'), (12, 1, 'fails');
INSERT INTO count_losses VALUES (1);
INSERT INTO events VALUES (14, 'Monday', 'refused');

CREATE TEMP TRIGGER cancel_insert AFTER INSERT ON events BEGIN SELECT RAISE(IGNORE); END;
CREATE TEMP TRIGGER cancel_update AFTER UPDATE ON events BEGIN SELECT RAISE(IGNORE); END;
INSERT INTO events(day, typed) VALUES (2, 'cancelled insert');
INSERT INTO count_losses VALUES (1);
UPDATE events SET typed = 'cancelled update' WHERE id = 11;
INSERT INTO count_losses VALUES (1);

SELECT printf('%d rows, %d lost in %d counts, %d filters not built', (SELECT count(*) FROM events),
              sum(count), count(*), (SELECT count(*) FROM day_filters WHERE filter IS NULL))
FROM losses;
