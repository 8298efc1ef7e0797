-- From a log file to a search for any text within a time range. This writes example_app.* in the
-- current directory, over any files of those names. For a log of your own, of up to 1 GB, put its name
-- in the readfile() of step 1 and nowhere else, and put your own searches in step 4.
-- To keep the tables, remove the SAVEPOINT, the last two lines, and every mention of the temp schema.
.load ./bloom
.mode list
SAVEPOINT recipe; -- the example leaves no tables behind

-- An example log: a line a second for 14 hours, saved on Windows, with a few stack traces.
WITH RECURSIVE up(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM up WHERE i < 49999)
SELECT printf('the log takes %d KB', writefile('example_app.log', char(65279) || group_concat(
  strftime('%Y-%m-%dT%H:%M:%S.250+01:00 ', '2025-03-01 01:00', i || ' seconds') || CASE
    WHEN i % 9000 = 100 THEN 'ERROR "checkout" failed' || char(13, 10, 9) || 'Connection refused by db' || (i / 9000)
    ELSE 'INFO GET /orders/' || (i * 7919 % 100000) || ' 200' END, char(13, 10))) / 1000)
FROM up;
--> the log takes 2894 KB

-- 1. Read the lines. First copy the log to example_app.tmp, which you can delete afterwards. In the
-- copy every line ends in a line feed, and a space replaces byte 31, which .import would take for the
-- end of a column. In ascii mode, .import leaves quotes and commas alone. 384 is the file mode 0600.
CREATE TEMP TABLE copied AS SELECT hex(substr(bytes, 1, 2)) AS start, instr(bytes, x'00') AS has_nul,
  writefile('example_app.tmp', replace(replace(bytes, char(13), char(10)), char(31), ' '), 384)
FROM (SELECT readfile('example_app.log') AS bytes);
CREATE TEMP TABLE lines(line TEXT);
.mode ascii
.separator "\037" "\n"
.import example_app.tmp lines
.mode list

-- Remove a terminal's colour codes, which start with ESC [ and end at the first character that is
-- neither a digit nor a semicolon.
UPDATE lines SET line = (
  WITH RECURSIVE cut(done, rest) AS (
    SELECT '', lines.line UNION ALL
    SELECT done || substr(rest, 1, instr(rest, char(27, 91)) - 1),
           substr(ltrim(substr(rest, instr(rest, char(27, 91)) + 2), '0123456789;'), 2)
    FROM cut WHERE instr(rest, char(27, 91)))
  SELECT done || rest FROM cut WHERE NOT instr(rest, char(27, 91)))
WHERE instr(line, char(27, 91));

-- 2. Find each line's time. It comes first, perhaps in brackets, and starts with the year:
-- 2025-03-01T09:30:00Z, [2025-03-01 09:30:00,250] or 2025/03/01 09:30:00 +0100. A time with an
-- offset is changed to UTC, and any other is taken as written. After a space, an offset needs its
-- minutes, and most lines must have one: in "09:30:00 -10 degrees" the number is the message's.
CREATE TEMP VIEW parsed AS
WITH
  trimmed AS (SELECT rowid AS id, ltrim(line, char(65279)) AS line FROM lines),
  heads AS (SELECT *, ltrim(line, '["' || char(9, 32, 160)) AS head FROM trimmed),
  -- `clock` is the date and time up to the seconds, and `rest` is what follows their fraction.
  split AS (SELECT *, replace(replace(substr(head, 1, 19), '/', '-'), char(160), ' ') AS clock,
                   ltrim(substr(head, 20), '.,0123456789') || ' ' AS rest FROM heads),
  spaced AS (SELECT *, rest GLOB ' [+-][01][0-9][0-5][05][^0-9]*' OR rest GLOB ' [+-][01][0-9]:[0-5][05]*' AS is_spaced
             FROM split),
  zoned AS (SELECT *, CASE WHEN is_spaced AND (SELECT avg(is_spaced) > 0.5 FROM spaced WHERE clock GLOB '????-??-??[T ]??:??:??')
                      THEN ltrim(rest) ELSE rest END AS zone FROM spaced)
SELECT id, line, head, CASE
  WHEN clock NOT GLOB '????-??-??[T ]??:??:??' OR upper(ltrim(rest)) GLOB '[AP]M[^A-Z]*' THEN NULL
  WHEN zone GLOB '[+-][01][0-9]:[0-5][05]*' THEN datetime(clock || substr(zone, 1, 6))
  WHEN zone GLOB '[+-][01][0-9][0-5][05][^0-9]*' THEN datetime(clock || substr(zone, 1, 3) || ':' || substr(zone, 4, 2))
  WHEN zone GLOB '[+-][01][0-9][] ]*' THEN datetime(clock || substr(zone, 1, 3) || ':00')
  ELSE datetime(clock) END AS time
FROM zoned;

-- A file whose times cannot be read would give wrong ranges, so load nothing from it and say why.
CREATE TEMP TABLE mistakes AS SELECT CASE
  WHEN start IN ('FFFE', 'FEFF') THEN 'the log is in UTF-16; convert it with iconv -f UTF-16 -t UTF-8'
  WHEN start = '1F8B' THEN 'the log is compressed; unpack it with gunzip'
  WHEN has_nul THEN 'the log has NUL bytes; remove them with tr -d ''\000'''
  WHEN NOT EXISTS (SELECT 1 FROM parsed WHERE head <> '') THEN 'the log is missing or empty'
  WHEN NOT EXISTS (SELECT 1 FROM parsed WHERE time IS NOT NULL)
    THEN 'no line starts with a time like 2025-03-01 09:30:00; change step 2 to read yours'
  ELSE (SELECT printf('cannot read the time in %!.60Q', line) FROM parsed WHERE time IS NULL
        AND substr(head, 1, 17) GLOB '[0-9]*[-/.][0-9]*[-/.][0-9]*[0-9][T ]*[0-9]:[0-9][0-9]*')
  END AS mistake FROM copied;
SELECT mistake FROM mistakes WHERE mistake IS NOT NULL;

-- 3. Load the lines. One with no time, as in a stack trace, takes the time of the line above it.
CREATE TEMP TABLE logs(id INTEGER PRIMARY KEY, time TEXT, line TEXT);
INSERT INTO logs(time, line)
SELECT max(time) OVER (PARTITION BY entry), line
FROM (SELECT id, time, line, count(time) OVER (ORDER BY id) AS entry FROM parsed WHERE head <> '')
WHERE (SELECT mistake FROM mistakes) IS NULL ORDER BY id;

-- GLOB reads bytes that are not UTF-8 as U+FFFD. A search finds only the ASCII in such lines.
SELECT printf('%d lines are not UTF-8; to search for their accents, convert the log with iconv', count)
FROM (SELECT count(*) AS count FROM logs WHERE line GLOB '*' || char(65533) || '*') WHERE count > 0;
SELECT printf('%d lines, from %s to %s', count, first, last)
FROM (SELECT count(*) AS count, min(time) AS first, max(time) AS last FROM logs) WHERE count > 0;
--> 50006 lines, from 2025-03-01 00:00:00 to 2025-03-01 13:53:19

-- 4. Search. The skip table finds a rare text, and the index finds a short time range. Each search
-- uses whichever of the two leaves fewer rows to read.
CREATE INDEX temp.logs_by_time ON logs(time);
CREATE VIRTUAL TABLE temp.logs_fast USING bloom_skip(logs, substrings(line));

SELECT time, trim(line, char(9)) FROM logs_fast('connection refused')
WHERE time >= '2025-03-01 02:00' AND time < '2025-03-01 12:00' ORDER BY id;
--> 2025-03-01 02:31:40|Connection refused by db1
--> 2025-03-01 05:01:40|Connection refused by db2
--> 2025-03-01 07:31:40|Connection refused by db3
--> 2025-03-01 10:01:40|Connection refused by db4
SELECT json_extract(bloom_table_info('logs_fast', 'temp'), '$.last_search', '$.zones_read', '$.zones');
--> ["filters",6,49]

SELECT count(*) FROM logs_fast('GET /orders') WHERE time >= '2025-03-01 09:30' AND time < '2025-03-01 09:31';
--> 60
SELECT json_extract(bloom_table_info('logs_fast', 'temp'), '$.last_search');
--> index

ROLLBACK TO recipe;
RELEASE recipe;
