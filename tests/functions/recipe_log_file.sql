-- Steps 1 to 3 of sql/log_file.sql, cut from the recipe itself, on logs as programs and people save them.
.mode list
SELECT writefile('load.sql', substr(text, one, four - one) || 'SELECT time, line FROM logs ORDER BY id;
  DROP TABLE copied; DROP TABLE lines; DROP VIEW parsed; DROP TABLE mistakes; DROP TABLE logs;') > 0
FROM (SELECT text, instr(text, '-- 1. ') AS one, instr(text, '-- 4. ') AS four
      FROM (SELECT CAST(readfile('sql/log_file.sql') AS TEXT) AS text));
--> 1

.read load.sql
--> the log is missing or empty

-- Each way to write a time, out of order, with a title, empty lines and every kind of line end.
CREATE TABLE saved AS SELECT writefile('example_app.log', char(65279) || 'Log of "web' || char(13, 10) ||
  '2025-03-01T09:30:00Z a,"b' || char(13, 10, 13, 10) || '  ' || char(10) ||
  '[2025-03-01 09:30:01,250] c\n' || char(31) || 'd' || char(13) ||
  '  at 10.0.0.1:80' || char(10) ||
  '2025/03/01 09:30:02+0100 e' || char(10) ||
  '2025-03-01T23:30:03.123456789-05:30 f' || char(10) ||
  '2025-03-01 09:30:04.5+02 g' || char(10) ||
  '2025-03-01 09:30:05 -1200 AMOUNT' || char(10) ||
  char(27) || '[1;32m2025-03-01 09:30:06' || char(27) || '[0m é' || char(27) || '[m!');
.read load.sql
--> 9 lines, from 2025-03-01 07:30:04 to 2025-03-02 05:00:03
--> |Log of "web
--> 2025-03-01 09:30:00|2025-03-01T09:30:00Z a,"b
--> 2025-03-01 09:30:01|[2025-03-01 09:30:01,250] c\n d
--> 2025-03-01 09:30:01|  at 10.0.0.1:80
--> 2025-03-01 08:30:02|2025/03/01 09:30:02+0100 e
--> 2025-03-02 05:00:03|2025-03-01T23:30:03.123456789-05:30 f
--> 2025-03-01 07:30:04|2025-03-01 09:30:04.5+02 g
--> 2025-03-01 09:30:05|2025-03-01 09:30:05 -1200 AMOUNT
--> 2025-03-01 09:30:06|2025-03-01 09:30:06 é!

-- After a space, a number is an offset only if it has minutes, and most lines have one.
INSERT INTO saved SELECT writefile('example_app.log', '2025/03/01 09:30:02 +0100 a' || char(10) ||
  '[2025-03-01 09:30:04 -10:00] b' || char(10) || '2025-03-01 09:30:05 -10 degrees');
.read load.sql
--> 3 lines, from 2025-03-01 08:30:02 to 2025-03-01 19:30:04
--> 2025-03-01 08:30:02|2025/03/01 09:30:02 +0100 a
--> 2025-03-01 19:30:04|[2025-03-01 09:30:04 -10:00] b
--> 2025-03-01 09:30:05|2025-03-01 09:30:05 -10 degrees

-- A time that could be misread loads nothing.
INSERT INTO saved SELECT writefile('example_app.log', '2025-03-01 09:30:00 a' || char(10) || '01/02/2025 09:30:00 b');
.read load.sql
--> cannot read the time in '01/02/2025 09:30:00 b'
INSERT INTO saved SELECT writefile('example_app.log', '2025-03-01 09:30:00 a' || char(10) || '2025-03-01 09:30:00 PM b');
.read load.sql
--> cannot read the time in '2025-03-01 09:30:00 PM b'
INSERT INTO saved SELECT writefile('example_app.log', 'Mar  1 09:30:00 web sshd[1]: started');
.read load.sql
--> no line starts with a time like 2025-03-01 09:30:00; change step 2 to read yours

-- So does a file that is not plain text.
INSERT INTO saved SELECT writefile('example_app.log', x'FFFE320030003200350000');
.read load.sql
--> the log is in UTF-16; convert it with iconv -f UTF-16 -t UTF-8
INSERT INTO saved SELECT writefile('example_app.log', x'1F8B0800');
.read load.sql
--> the log is compressed; unpack it with gunzip
INSERT INTO saved SELECT writefile('example_app.log', CAST('2025-03-01 09:30:00 a' || x'00' || 'b' AS BLOB));
.read load.sql
--> the log has NUL bytes; remove them with tr -d '\000'

-- Latin-1 is loaded, with a warning.
INSERT INTO saved SELECT writefile('example_app.log', CAST('2025-03-01 09:30:00 caf' || x'E9' || ' shut' AS BLOB));
.output report
.read load.sql
.output
SELECT substr(text, 1, instr(text, 'from') - 3) FROM (SELECT CAST(readfile('report') AS TEXT) AS text);
--> 1 lines are not UTF-8; to search for their accents, convert the log with iconv
--> 1 lines
