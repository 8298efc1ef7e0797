-- A block list goes from a CSV file to a filter in a small file. A client loads that, and asks the
-- real list only about a "maybe". This writes example_block_list.* in the current directory.
.load ./bloom
.mode list
SAVEPOINT recipe; -- the example leaves no tables behind

-- An example list, as a spreadsheet and a few hands might leave it.
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 100000)
SELECT printf('the list takes %d KB', writefile('example_block_list.csv',
  char(65279) || 'IP address' || char(13, 10) || ' 192.0.2.1' || char(9, 13, 10, 13, 10) ||
  group_concat(printf('10.%d.%d.%d', i * 131 >> 16, i * 131 >> 8 & 255, i * 131 & 255), char(13, 10))) / 1000)
FROM up;
--> the list takes 1459 KB

-- 1. Read the list. The addresses are IPv4, in the first column. .import wants commas and line
-- feeds, so it gets a copy. It warns about other columns unless you add them to this table.
-- 420 is the file mode 0644. With a mode given, writefile reports a failure.
CREATE TEMP TABLE blocked(address TEXT);
CREATE TEMP TABLE copied AS SELECT writefile('example_block_list.tmp', replace(replace(replace(
  readfile('example_block_list.csv'), char(13, 10), char(10)), char(13), char(10)), ';', ','), 420);
.mode csv
.import example_block_list.tmp blocked
.mode list

-- In a file with tabs between its columns, keep the first. Then trim tabs, spaces, quotes, no-break
-- spaces, zero-width spaces and byte order marks.
UPDATE blocked SET address = ltrim(address, char(9, 32));
UPDATE blocked SET address = substr(address, 1, instr(address, char(9)))
WHERE instr(address, char(9)) AND NOT instr(address, char(10));
UPDATE blocked SET address = trim(address, char(9, 10, 32, 34, 39, 160, 8203, 65279));
-- Drop the empty rows, and any title or header above the first row that resembles an address.
DELETE FROM blocked WHERE ifnull(address, '') = '' OR rowid < (
  SELECT min(rowid) FROM blocked WHERE address GLOB '*[0-9].*.[0-9]*' OR address GLOB '*:*:*');

-- Anything but four plain numbers would never match a request, and so would silently block nobody.
CREATE TEMP TABLE mistakes AS SELECT rowid AS row, address FROM blocked
WHERE address NOT GLOB '[0-9]*.[0-9]*.[0-9]*.[0-9]*' OR address GLOB '*[^0-9.]*'
   OR address GLOB '*.*.*.*.*' OR '.' || address GLOB '*.0[0-9]*';
SELECT printf('row %d is not an address like 192.0.2.1: %.60Q', row, address) FROM mistakes LIMIT 10;

-- 2. Write the filter. After a mistake there is an error, and the old file stays.
CREATE TEMP TABLE built(filter BLOB, addresses, mistakes,
  CONSTRAINT "the list is missing or empty" CHECK (addresses > 0),
  CONSTRAINT "the list must be UTF-8 CSV with addresses in its first column" CHECK (mistakes = 0));
INSERT INTO built SELECT bloom_build(address, NULL, 0.001), count(*), (SELECT count(*) FROM mistakes) FROM blocked;
SELECT printf('the filter of %d addresses takes %d KB', addresses,
              writefile('example_block_list.bloom', filter, 420) / 1000)
FROM built;
--> the filter of 100001 addresses takes 179 KB

-- 3. Load it on a client. readfile gives NULL for a missing file, and a NULL filter passes every
-- address, so the table refuses it. bloom_pin refuses a file that is damaged or cut short.
CREATE TEMP TABLE filters(name TEXT PRIMARY KEY, filter BLOB,
  CONSTRAINT "the filter's file is missing" CHECK (filter IS NOT NULL));
REPLACE INTO filters VALUES ('blocked', bloom_pin(readfile('example_block_list.bloom')));

-- 4. Check requests. Here bloom_pin lets SQLite read the stored filter once for all of them.
CREATE TEMP TABLE requests AS
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 50000)
SELECT printf('%d.%d.%d.%d', 10 + i % 2, i % 199, i % 251, i % 241) AS address FROM up
UNION ALL SELECT '192.0.2.1';

CREATE TEMP TABLE doubtful AS SELECT address FROM requests
WHERE bloom_check((SELECT bloom_pin(filter) FROM filters WHERE name = 'blocked'), address);

-- The table blocked stands in for the slow lookup, such as a remote service.
SELECT printf('%d requests, %d slow lookups, %d blocked', (SELECT count(*) FROM requests), count(*),
              sum(address IN blocked))
FROM doubtful;
--> 50001 requests, 234 slow lookups, 188 blocked

SELECT 'without the filter', count(*) FROM requests WHERE address IN blocked;
--> without the filter|188

ROLLBACK TO recipe;
RELEASE recipe;
