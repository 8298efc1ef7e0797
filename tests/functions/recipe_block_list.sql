-- The steps of sql/block_list.sql, cut from the recipe itself, on files as people save them.
.mode list
CREATE TABLE recipe AS SELECT CAST(readfile('sql/block_list.sql') AS TEXT) AS text;
CREATE TABLE steps AS
SELECT substr(text, one, three - one) AS publish, substr(text, three, four - three) AS load
FROM (SELECT text, instr(text, '-- 1. ') AS one, instr(text, '-- 3. ') AS three,
             instr(text, '-- 4. ') AS four FROM recipe);
SELECT writefile('publish.sql', publish ||
         'DROP TABLE copied; DROP TABLE blocked; DROP TABLE mistakes; DROP TABLE built;') > 0,
       writefile('load.sql', load || 'SELECT count(*) || '' loaded'' FROM filters; DROP TABLE filters;') > 0
FROM steps;
--> 1|1

CREATE TEMP VIEW is_right AS
SELECT readfile('example_block_list.bloom') = bloom_build(column1, NULL, 0.001)
FROM (VALUES ('10.0.0.1'), ('192.0.2.10'), ('203.0.113.0'));

.read load.sql
--> Error: CHECK constraint failed: the filter's file is missing
--> 0 loaded

.read publish.sql
--> Error: CHECK constraint failed: the list is missing or empty

-- A byte order mark, no header, CRLF, stray blanks, empty rows, and no last line end.
SELECT writefile('example_block_list.csv', char(65279) || '10.0.0.1 ' || char(13, 10, 13, 10, 9) ||
  ' "192.0.2.10"' || char(160, 13, 10) || '  ' || char(13, 10) || '"203.0.113.0"') > 0;
--> 1
.read publish.sql
--> the filter of 3 addresses takes 0 KB
SELECT * FROM is_right;
--> 1

-- A title and a header.
SELECT writefile('example_block_list.bloom', ''), writefile('example_block_list.csv', 'Blocked in 2025

IPv4 address
10.0.0.1
192.0.2.10
203.0.113.0

') > 0;
--> 0|1
.read publish.sql
--> the filter of 3 addresses takes 0 KB
SELECT * FROM is_right;
--> 1

-- Tabs between columns, and CR between rows.
SELECT writefile('example_block_list.bloom', ''), writefile('example_block_list.csv',
  replace('ip	why|10.0.0.1	spam|192.0.2.10	|203.0.113.0	scan|', '|', char(13))) > 0;
--> 0|1
.read publish.sql
--> the filter of 3 addresses takes 0 KB
SELECT * FROM is_right;
--> 1

-- A list with mistakes, or with nothing in it, leaves the last good filter.
SELECT writefile('example_block_list.csv', '2001:db8::1
10.0.0.0/8
10.0.0.1
10.0.0.01
10.0.1
10.0.0.2 10.0.0.3
example.com') > 0;
--> 1
.read publish.sql
--> row 1 is not an address like 192.0.2.1: '2001:db8::1'
--> row 2 is not an address like 192.0.2.1: '10.0.0.0/8'
--> row 4 is not an address like 192.0.2.1: '10.0.0.01'
--> row 5 is not an address like 192.0.2.1: '10.0.1'
--> row 6 is not an address like 192.0.2.1: '10.0.0.2 10.0.0.3'
--> row 7 is not an address like 192.0.2.1: 'example.com'
--> Error: CHECK constraint failed: the list must be UTF-8 CSV with addresses in its first column
SELECT writefile('example_block_list.csv', char(10, 10));
--> 2
.read publish.sql
--> Error: CHECK constraint failed: the list is missing or empty
SELECT * FROM is_right;
--> 1
.read load.sql
--> 1 loaded
