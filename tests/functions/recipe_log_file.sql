-- sql/log_file.sql loads every line of a text log under its number, and takes only the times it is told to.
.mode list
CREATE TABLE recipe AS SELECT CAST(readfile('sql/log_file.sql') AS TEXT) AS text;
CREATE TABLE steps AS
SELECT 'DROP TABLE IF EXISTS log_file; DROP TABLE IF EXISTS pieces;
        DROP TABLE IF EXISTS logs; DROP TABLE IF EXISTS times;' || char(10) ||
       substr(text, one, two - one) AS load, substr(text, two, three - two) AS add_times
FROM (SELECT text, instr(text, '-- 1. ') AS one, instr(text, '-- 2. ') AS two, instr(text, '-- 3. ') AS three FROM recipe);
CREATE TABLE saved AS SELECT writefile('load.sql', load) + writefile('times.sql', add_times) FROM steps;

CREATE TEMP TABLE log(text);
CREATE TEMP TRIGGER save_log AFTER INSERT ON log BEGIN
  INSERT INTO saved VALUES (writefile('example_app.log', CAST(new.text AS BLOB)));
END;

.read load.sql
--> Error: CHECK constraint failed: the log is missing or empty
--> lines loaded: 0

-- A byte order mark, CRLF, empty lines, colours, and what CSV, JSON or the shell would take for syntax.
INSERT INTO log VALUES (char(65279) || 'Log of "web' || char(13, 10, 13, 10) || '  ' || char(10) ||
  'a,"b" C:\new\\n \u0000 ","\' || char(10) ||
  '50%' || char(13) || '100%' || char(31) || char(10) ||
  '007' || char(10) ||
  char(27) || '[1;32mé😀' || char(27) || '[m \u001b[0m' || char(27) || '[K!');
.read load.sql
--> lines loaded: 7
SELECT id, replace(replace(quote(line), char(13), '<CR>'), char(31), '<US>') FROM logs;
--> 1|'Log of "web'
--> 2|''
--> 3|'  '
--> 4|'a,"b" C:\new\\n \u0000 ","\'
--> 5|'50%<CR>100%<US>'
--> 6|'007'
--> 7|'é😀 \u001b[0m!'

-- The last line end starts no line.
INSERT INTO log VALUES (char(10, 97, 10, 10));
.read load.sql
--> lines loaded: 3
INSERT INTO log VALUES (char(97, 13, 13, 98, 13));
.read load.sql
--> lines loaded: 3
SELECT group_concat(quote(line)) FROM logs;
--> 'a','','b'

-- No line is lost, split or moved where the file is cut into pieces.
CREATE TABLE lines AS WITH RECURSIVE up(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM up WHERE id < 3000)
SELECT id, CASE WHEN id % 3 = 0 THEN '' WHEN id = 1000 THEN hex(zeroblob(9000)) ELSE 'é\' || id END AS line FROM up;
INSERT INTO log SELECT group_concat(line || char(13, 10), '') FROM lines;
.read load.sql
--> lines loaded: 3000
SELECT count(*) FROM logs JOIN lines USING (id, line);
--> 3000

-- NULs from a rotation or a crash hide no text, and Latin-1 is loaded as it is, with a warning.
INSERT INTO log VALUES (x'0000' || 'first' || char(10) || 'cut' || zeroblob(200) || ' again' || char(10) || 'caf' || x'E9' || ' shut');
.read load.sql
--> lines that are not UTF-8: 1; to search for their accents, convert the log with iconv
--> lines loaded: 3
SELECT CASE id WHEN 3 THEN hex(line) ELSE line END FROM logs;
--> first
--> cut again
--> 636166E92073687574

-- UTF-16 and gzip load nothing.
INSERT INTO log VALUES (x'FFFE3200300032003500');
.read load.sql
--> Error: CHECK constraint failed: the log has a NUL near its start; unpack it, convert it from UTF-16, or remove its NULs
--> lines loaded: 0
INSERT INTO log VALUES (x'1F8B080000000000');
.read load.sql
--> Error: CHECK constraint failed: the log has a NUL near its start; unpack it, convert it from UTF-16, or remove its NULs
--> lines loaded: 0

-- The recipe's expression reads its own format, also out of order, and guesses at no other.
INSERT INTO log VALUES ('03/01/2025 09:30:00 PM a
2025-03-01T23:30:03-05:30 b
2460000.5
2025-03-01T09:30:00+01:00 c
2025-13-01T09:30:00+01:00 d
192.0.2.1 - - [09/Dec/2025:23:30:00 -0130] "GET /[a] HTTP/1.1" 200
192.0.2.1 - - [09/Okt/2025:23:30:00 +0000] "GET / HTTP/1.1" 200');
.read load.sql
--> lines loaded: 7
.read times.sql
--> cannot read the time of line 5
--> lines with a time of their own: 2
SELECT id, time FROM logs WHERE time IS NOT NULL ORDER BY id;
--> 2|2025-03-02 05:00:03
--> 3|2025-03-02 05:00:03
--> 4|2025-03-01 08:30:00

-- So does the expression for web servers in the recipe's comment.
INSERT INTO saved SELECT writefile('web.sql', replace(substr(add_times, start, instr(add_times, 'CREATE') - start), '--  ', ''))
FROM (SELECT add_times, instr(add_times, '--   SELECT') AS start FROM steps);
.read web.sql
--> 6|2025-12-10 01:00:00
--> 7|
