-- From a published block list to a filter in a small file. A client loads that file, and asks the real
-- list only about a "maybe". This writes example_block_list.* in the current directory. For a list of
-- your own, put its name in the readfile() of step 1 and nowhere else. A million lines take about 300 MB
-- of memory, and SQLite refuses a list that nears 1 GB.
--
-- The file is one filter, of text keys:
--   a host name  ads.example.com   in lower case, with no final dot. It does not cover its subdomains.
--   an address   192.0.2.1         four numbers with no leading zeros
--   a network    198.51.100.0/24   its first address, and a prefix length from 0 to 31
--   a length     /24               for each prefix length that some network has
-- To check a host name, check that one key. To check an address, check it and the 32 networks around it:
-- for 192.0.2.7 those are 192.0.2.6/31, 192.0.2.4/30, and so on to 0.0.0.0/0. You may leave out the
-- lengths that the filter lacks. If no key passes, the list does not block the host.
.load ./bloom
.mode list
SAVEPOINT recipe; -- the example leaves no tables behind

-- An example list, with each kind of line that step 2 reads.
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 20000)
SELECT printf('the list takes %d KB', writefile('example_block_list.txt', 'Host,Reason
# Comments start with #, ; or !
192.0.2.1,"scans, spam"
198.51.100.0/24 ; a network
Malware.Example.NET
0.0.0.0 ads.example.com tracker.example.com
' || group_concat(printf('0.0.0.0 ads%d.example.org', i), char(10))) / 1000)
FROM up;
--> the list takes 569 KB

-- 1. Read the list, and split it into lines by way of a JSON array. Tabs stay, and other blanks become
-- spaces or go: no-break spaces, zero-width spaces and byte order marks.
CREATE TEMP TABLE list_file(bytes BLOB,
  CONSTRAINT "the list is missing or empty" CHECK (ifnull(length(bytes), 0) > 0),
  CONSTRAINT "the list has NUL bytes; unpack it, or convert it from UTF-16" CHECK (NOT instr(bytes, x'00')));
INSERT INTO list_file VALUES (readfile('example_block_list.txt'));

CREATE TEMP VIEW file_lines AS
SELECT key + 1 AS number, replace(replace(replace(value, char(160), ' '), char(8203), ''), char(65279), '') AS line
FROM list_file, json_each('[' || replace(replace(replace(replace(json_quote(CAST(bytes AS TEXT)),
  '\\', '\u005c'), '\r\n', '\n'), '\r', '\n'), '\n', '","') || ']');

-- 2. Find the entries. A line has one in its first column, or is a line of a hosts file: an address that
-- leads nowhere, and then the names to block. Columns end at a comma, a semicolon or a tab.
CREATE TEMP TABLE lines(number INTEGER PRIMARY KEY, line TEXT,
  -- The line up to a # or a !, in lower case and without quotes.
  body AS (lower(trim(replace(replace(substr(line, 1, min(instr(line || '#', '#'), instr(line || '!', '!')) - 1),
                                      '"', ''), '''', ''), char(9, 32)))) STORED,
  -- The same with a space for each separator, and its first two words.
  spaced AS (replace(replace(replace(body, char(9), ' '), ',', ' '), ';', ' ') || ' ') STORED,
  first AS (substr(spaced, 1, instr(spaced, ' ') - 1)) STORED,
  others AS (ltrim(substr(spaced, length(first) + 1), ' -')) STORED,
  second AS (substr(others, 1, instr(others, ' ') - 1)) STORED,
  separator AS (substr(ltrim(substr(body, length(first) + 1), ' '), 1, 1)) STORED,
  -- In a hosts file, the names up to any comment. 0.0.0.0 may also start a range, or have a mask.
  names AS (CASE
    WHEN second GLOB '*.255' OR second GLOB '255.*.0' THEN ''
    WHEN first IN ('0.0.0.0', '127.0.0.1', '0', '::', '::0', '::1', '255.255.255.255', 'fe00::0')
         OR first GLOB 'ff0[02]::[0-3]' OR first GLOB 'fe80::1%*'
      THEN trim(substr(spaced, length(first) + 2, instr(substr(body, length(first) + 2) || ';', ';') - 1))
    ELSE '' END) STORED,
  mistake AS (CASE
    WHEN names <> '' THEN NULL
    WHEN first = '' THEN 'the first column is empty'
    WHEN substr(line, length(body), 3) GLOB '[a-z]#[#@?$%]' THEN 'a rule that hides part of a page blocks no host'
    WHEN first NOT GLOB '*[^0-9.-]*' AND (first GLOB '*.*-*' OR second GLOB '*.*.*.*' AND second NOT GLOB '*[^0-9.]*')
      THEN 'write a range or a mask as networks like 192.0.2.0/24, one on a line'
    WHEN first NOT GLOB '*[^0-9.]*' AND separator NOT IN (',', ';') AND second GLOB '*.[a-z][a-z]*'
      THEN 'either the address or the name could be meant; to block the name, put 0.0.0.0 before it'
    WHEN separator NOT IN ('', ',', ';', char(9)) THEN 'the first column has more than one word'
    WHEN instr(line, '"') = length(first) + 1 THEN 'a quoted cell runs over several lines'
    END) STORED);
INSERT INTO lines SELECT * FROM file_lines;
DELETE FROM lines WHERE body GLOB ';*' OR trim(spaced) = '';

CREATE TEMP TABLE entries(number INTEGER, word TEXT,
  -- An address is valid if its numbers, each cut to a byte, spell it again.
  a AS (CAST(word AS INTEGER) & 255) STORED,
  b AS (CAST(substr(word, length(a) + 2) AS INTEGER) & 255) STORED,
  c AS (CAST(substr(word, length(a || b) + 3) AS INTEGER) & 255) STORED,
  d AS (CAST(substr(word, length(a || b || c) + 4) AS INTEGER) & 255) STORED,
  address AS (printf('%d.%d.%d.%d', a, b, c, d)) STORED,
  bits AS (CASE WHEN word = address THEN 32
                WHEN word = address || '/' || min(32, CAST(substr(word, length(address) + 2) AS INTEGER) & 63)
                THEN CAST(substr(word, length(address) + 2) AS INTEGER) END) STORED,
  start AS (((a << 24) + (b << 16) + (c << 8) + d) & (-1 << (32 - bits))) STORED,
  key AS (CASE WHEN bits < 32
          THEN printf('%d.%d.%d.%d/%d', start >> 24, start >> 16 & 255, start >> 8 & 255, start & 255, bits)
          WHEN bits = 32 THEN address ELSE word END) STORED,
  mistake AS (CASE
    WHEN bits IS NOT NULL THEN NULL
    WHEN word NOT GLOB '*[^0-9./]*' THEN 'an address is four numbers up to 255 with no leading zeros, and a prefix is /0 to /32'
    WHEN word GLOB '*:*:*' AND word NOT GLOB '*[^0-9a-f:./]*' THEN 'IPv6 is not supported'
    WHEN word GLOB '*[^ -~]*' THEN 'a name must be ASCII; write an international one in its xn-- form'
    WHEN word GLOB '*[^a-z0-9._-]*' OR word GLOB '.*' THEN 'a URL, port, wildcard or filter rule is not a host name'
    WHEN word GLOB '*..*' OR substr(word, length(rtrim(word, 'abcdefghijklmnopqrstuvwxyz0123456789_-'))) NOT GLOB '.[a-z]?*'
      THEN 'a host name has parts between single dots, and an ending like .com'
    END) STORED);
INSERT INTO entries SELECT number, rtrim(first, '.') FROM lines WHERE names = '' AND mistake IS NULL;
INSERT INTO entries SELECT number, rtrim(value, '.')
FROM lines, json_each('[' || replace(json_quote(names), ' ', '","') || ']') WHERE names <> '' AND value <> '';

-- Two things are left out as headers, and reported: the names that a hosts file gives to the machine
-- itself, and titles above the first line that starts like a name or an address.
CREATE TEMP TABLE left_out(number INTEGER, text TEXT, mistake TEXT);
INSERT INTO left_out SELECT number, word, NULL FROM entries JOIN lines USING (number)
WHERE (word IN ('localhost', 'localhost.localdomain', 'local', 'broadcasthost', '0.0.0.0')
       OR word GLOB 'ip6-*' AND NOT instr(word, '.')) AND names <> '';
DELETE FROM entries WHERE (number, word) IN (SELECT number, text FROM left_out);

INSERT INTO left_out SELECT number, line, CASE
  WHEN first <> '' AND number < (SELECT min(number) FROM lines WHERE instr(first, '.') OR first GLOB '*:*:*' OR names <> '')
  THEN NULL ELSE wrong.mistake END
FROM (SELECT number, mistake FROM lines WHERE mistake IS NOT NULL
      UNION SELECT number, mistake FROM entries WHERE mistake IS NOT NULL) AS wrong JOIN lines USING (number);

SELECT printf('line %d, %!.60Q: %s', number, text, ifnull(mistake, 'left out as a header'))
FROM left_out ORDER BY number;
--> line 1, 'Host,Reason': left out as a header
SELECT printf('only the first column is read; lines with more: %d, from line %d', count, number)
FROM (SELECT count(*) AS count, min(number) AS number FROM lines
      WHERE names = '' AND second <> '' AND substr(body, length(first) + 1, 2) <> ' ;'
        AND number NOT IN (SELECT number FROM left_out)) WHERE count > 0;
--> only the first column is read; lines with more: 1, from line 3
SELECT printf('lines refused: %d', count)
FROM (SELECT count(DISTINCT number) AS count FROM left_out WHERE mistake IS NOT NULL) WHERE count > 0;

-- 3. Write the filter. If a line was refused, there is an error and the old file stays. To go on without
-- such lines, remove the last constraint. An address takes up to 33 checks, so this rate lets through at most
-- 1 in 1,000 that are not listed. 420 is the file mode 0644; with a mode, writefile reports a failure.
CREATE TEMP TABLE blocked(key TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT OR IGNORE INTO blocked SELECT key FROM entries WHERE mistake IS NULL ORDER BY key;

CREATE TEMP TABLE built(filter BLOB, entries INTEGER, refused INTEGER,
  CONSTRAINT "found no entries in the first column" CHECK (entries > 0),
  CONSTRAINT "correct or remove the refused lines" CHECK (refused = 0));
INSERT INTO built SELECT bloom_build(key, NULL, 0.00003), (SELECT count(*) FROM blocked), (SELECT count(mistake) FROM left_out)
FROM (SELECT key FROM blocked UNION ALL SELECT '/' || bits FROM entries WHERE bits < 32);
SELECT printf('the filter of %d entries takes %d KB', entries, writefile('example_block_list.bloom', filter, 420) / 1000)
FROM built;
--> the filter of 20005 entries takes 54 KB

-- 4. Load it on a client. readfile gives NULL for a missing file, and a NULL filter passes every
-- key, so the table refuses it. bloom_pin refuses a file that is damaged or cut short.
CREATE TEMP TABLE filters(name TEXT PRIMARY KEY, filter BLOB,
  CONSTRAINT "the filter's file is missing" CHECK (filter IS NOT NULL));
REPLACE INTO filters VALUES ('blocked', bloom_pin(readfile('example_block_list.bloom')));

CREATE TEMP TABLE prefix_lengths AS
WITH RECURSIVE up(bits) AS (SELECT 0 UNION ALL SELECT bits + 1 FROM up WHERE bits < 31)
SELECT bits FROM up WHERE bloom_check((SELECT bloom_pin(filter) FROM filters WHERE name = 'blocked'), '/' || bits);

-- The hosts to check, each a name or an address as a URL parser or a socket gives it.
CREATE TEMP TABLE requests(host TEXT,
  name AS (lower(rtrim(trim(host), '.'))) STORED,
  bytes AS (CASE WHEN name GLOB '*.*.*.*' AND name NOT GLOB '*[^0-9.]*' THEN '[' || replace(name, '.', ',') || ']' END) STORED,
  address AS (CASE WHEN json_valid(bytes) THEN (json_extract(bytes, '$[0]') << 24) + (json_extract(bytes, '$[1]') << 16) +
                                               (json_extract(bytes, '$[2]') << 8) + json_extract(bytes, '$[3]') END) STORED);

-- The keys of those hosts that may be on the list. bloom_pin lets SQLite read the filter once for all of them.
CREATE TEMP VIEW maybe_blocked AS
SELECT host, key FROM (
  SELECT host, name AS key FROM requests
  UNION ALL
  SELECT host, printf('%d.%d.%d.%d/%d', start >> 24, start >> 16 & 255, start >> 8 & 255, start & 255, bits)
  FROM (SELECT host, bits, address & (-1 << (32 - bits)) AS start FROM requests, prefix_lengths WHERE address IS NOT NULL))
WHERE bloom_check((SELECT bloom_pin(filter) FROM filters WHERE name = 'blocked'), key);

-- 5. Check requests. The table blocked stands in for the slow lookup, such as a remote service.
INSERT INTO requests VALUES ('ADS.example.com'), ('example.com'), ('192.0.2.1'), ('192.0.2.2'), ('198.51.100.77');
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 20000)
INSERT INTO requests SELECT printf('10.0.%d.%d', i >> 8, i & 255) FROM up;

SELECT printf('%d requests, %d slow lookups', (SELECT count(*) FROM requests), count(*)) FROM maybe_blocked;
--> 20005 requests, 5 slow lookups
SELECT host, key FROM maybe_blocked WHERE key IN blocked ORDER BY host;
--> 192.0.2.1|192.0.2.1
--> 198.51.100.77|198.51.100.0/24
--> ADS.example.com|ads.example.com

ROLLBACK TO recipe;
RELEASE recipe;
