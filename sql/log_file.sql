-- From a text log in any format to a search for any text. This writes example_app.log in the current
-- directory. For a log of your own, put its name in the readfile() of step 1 and nowhere else. It may be
-- up to 1 GB, and loading takes up to about four times its size in memory.
-- To keep the tables, remove the SAVEPOINT, the last two lines, and every mention of the temp schema.
.load ./bloom
.mode list
SAVEPOINT recipe; -- the example leaves no tables behind

-- An example log: a line a second for 14 hours, with a few stack traces.
WITH RECURSIVE up(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM up WHERE i < 49999)
SELECT printf('the log takes %d KB', writefile('example_app.log', group_concat(
  strftime('%Y-%m-%dT%H:%M:%S+01:00 ', '2025-03-01 01:00', i || ' seconds') || CASE
    WHEN i % 9000 = 100 THEN 'ERROR "checkout" failed' || char(10) || '  Connection refused by db' || (i / 9000)
    ELSE 'INFO GET /orders/' || (i * 7919 % 100000) || ' 200' END, char(10))) / 1000)
FROM up;
--> the log takes 2644 KB

-- 1. Load every line, with its number as its id. A NUL among the first bytes marks an archive or
-- UTF-16. Other NULs, which a crash or a rotation can leave in a log, are dropped.
CREATE TEMP TABLE log_file(bytes BLOB,
  CONSTRAINT "the log is missing or empty" CHECK (ifnull(length(bytes), 0) > 0),
  CONSTRAINT "the log has a NUL near its start; unpack it, convert it from UTF-16, or remove its NULs"
    CHECK (instr(substr(bytes, 1, 100), x'00') < 2));
INSERT INTO log_file VALUES (readfile('example_app.log'));

-- To save memory, cut the file at LFs into about 16 pieces. Split each piece by way of a JSON array.
-- Lines end in LF or CRLF, or in CR if the file has no LF.
CREATE TEMP TABLE pieces AS WITH RECURSIVE cut(start, stop, step, line_end) AS (
  SELECT 0, 0, length(bytes) / 16, CASE WHEN instr(bytes, x'0A') THEN '\n' ELSE '\r' END FROM log_file UNION ALL
  SELECT stop + 1, ifnull(stop + step + nullif(instr(substr(bytes, stop + step + 1), x'0A'), 0), length(bytes) + 1),
         step, line_end FROM cut, log_file WHERE stop <= length(bytes))
SELECT * FROM cut WHERE start > 0;

CREATE TEMP TABLE logs(id INTEGER PRIMARY KEY, line TEXT, time TEXT);
INSERT INTO logs(line) SELECT rtrim(ltrim(value, char(65279)), char(13))
FROM log_file CROSS JOIN pieces CROSS JOIN json_each('[' || replace(replace(replace(
  json_quote(CAST(substr(bytes, start, stop - start) AS TEXT)), '\\', '\u005c'), '\u0000', ''), line_end, '","') || ']');
DELETE FROM logs WHERE id = (SELECT max(id) FROM logs) AND line = '';
DELETE FROM log_file;

-- Remove a terminal's colour codes, such as ESC[1;31m, so that a search finds the text as you see it.
UPDATE logs SET line = (
  SELECT group_concat(CASE key WHEN 0 THEN value ELSE substr(ltrim(value, '0123456789;:?'), 2) END, '')
  FROM json_each('[' || replace(replace(json_quote(line), '\\', '\u005c'), '\u001b[', '","') || ']'))
WHERE instr(line, char(27, 91));

-- GLOB reads bytes that are not UTF-8 as U+FFFD. A search finds only the ASCII in such lines.
SELECT printf('lines that are not UTF-8: %d; to search for their accents, convert the log with iconv', count)
FROM (SELECT count(*) AS count FROM logs WHERE line GLOB '*' || char(65533) || '*') WHERE count > 0;
SELECT printf('lines loaded: %d', count(*)) FROM logs;
--> lines loaded: 50006

-- 2. Only to search by time: pick your lines that have a time, and give an expression for it. datetime()
-- takes an offset like +01:00, and gives UTC. For Apache's and nginx's [01/Mar/2025:09:30:00 +0100], use:
--   SELECT id, datetime(printf('%s-%02d-%s %s%s:%s', substr(t, 8, 4),
--     (instr('JanFebMarAprMayJunJulAugSepOctNovDec', substr(t, 4, 3)) + 2) / 3,
--     substr(t, 1, 2), substr(t, 13, 8), substr(t, 22, 3), substr(t, 25)))
--   FROM (SELECT id, substr(line, instr(line, '[') + 1, 26) AS t FROM logs) WHERE t GLOB '??/???/????:??:??:?? [+-]????';
CREATE TEMP TABLE times(id INTEGER PRIMARY KEY, time TEXT);
INSERT INTO times
SELECT id, datetime(substr(line, 1, 25)) FROM logs WHERE line GLOB '????-??-??T??:??:??[+-]??:??*';
SELECT printf('cannot read the time of line %d', id) FROM times WHERE time IS NULL LIMIT 10;
SELECT printf('lines with a time of their own: %d', count(time)) FROM times;
--> lines with a time of their own: 50000

-- Any other line, as in a stack trace, gets the time of the last picked line above it.
UPDATE logs SET time = (SELECT time FROM times WHERE times.id <= logs.id ORDER BY id DESC LIMIT 1);
CREATE INDEX temp.logs_by_time ON logs(time);

-- 3. Search, in any case of A to Z.
CREATE VIRTUAL TABLE temp.logs_fast USING bloom_skip(logs, substrings(line));
SELECT id, line FROM logs_fast('"checkout" failed') ORDER BY id DESC LIMIT 1;
--> 45106|2025-03-01T13:31:40+01:00 ERROR "checkout" failed

-- Within a time range, a search uses the filters or the index, whichever leaves fewer rows to read.
SELECT id, time, trim(line) FROM logs_fast('connection refused')
WHERE time >= '2025-03-01 02:00' AND time < '2025-03-01 07:00' ORDER BY id;
--> 9103|2025-03-01 02:31:40|Connection refused by db1
--> 18104|2025-03-01 05:01:40|Connection refused by db2

ROLLBACK TO recipe;
RELEASE recipe;
