-- Prints the order in which the triggers of newest_trigger_runs_first.sql run for an INSERT and an UPDATE.
DELETE FROM ran;
INSERT INTO t(k) VALUES (0);
UPDATE t SET k = 1 WHERE k = 0;
SELECT group_concat(name, ' ') FROM (SELECT name FROM ran ORDER BY id);
