-- bloom_probes and bloom_draw.
.read tests/support/numbers.sql
CREATE TABLE small AS SELECT bloom_add(bloom_new_bits(64, 3), 'ant', 'bee', 0.5) AS f;
CREATE TABLE big AS SELECT bloom_build(i) AS f FROM numbers;
CREATE TABLE empty AS SELECT bloom_build(i) AS f FROM numbers WHERE 0;

-- The probes are the filter's own bits, and together they are bloom_check's answer.
WITH probes AS (
  SELECT i, f, json_extract(value, '$.position') AS position, json_extract(value, '$.set') AS is_set
  FROM small, numbers, json_each(bloom_probes(f, i)) WHERE i <= 5000),
bits AS (
  SELECT *, instr('0123456789ABCDEF', substr(hex(substr(f, 49 + position / 8, 1)), 2 - position % 8 / 4, 1)) - 1
              >> position % 4 & 1 AS stored FROM probes)
SELECT count(*), sum(entries = 3), sum(agree), sum(all_set = answer), sum(answer) > 0 FROM (
  SELECT count(*) AS entries, min(is_set = stored) AS agree, min(is_set) AS all_set, bloom_check(f, i) AS answer
  FROM bits GROUP BY i);
--> 5000|5000|5000|5000|1
SELECT bloom_probes(f, NULL), bloom_probes((SELECT f FROM empty), 1), bloom_probes(NULL, 1) IS NULL,
       bloom_draw(NULL) IS NULL FROM small;
--> []|[]|1|1

SELECT bloom_probes(f, 'cat'), bloom_draw(f, 'cat') FROM small;
--> [{"position":16,"set":false},{"position":30,"set":false},{"position":52,"set":true}]| 0  . . . # . . . . . . . . . . . .
--> 16  O . . . . . . # . . . . . . O .
--> 32  . . . . . . . . . . # . # . . #
--> 48  . . . . X . . . . . . # . . . .
--> # set   . clear   X the key's bit, set   O the key's bit, clear
--> 7 of 64 bits set, 3 hashes; false positives: 1 in 764
--> this key: definitely not: not all of its bits are set
SELECT bloom_draw(bloom_add(bloom_new_bits(320, 1), 'ant'));
-->   0  ........ ........ ........ ........ ........ ........ ........ ........
-->  64  ........ ........ ........ ........ ........ ........ ......#. ........
--> 128  ........ ........ ........ ........ ........ ........ ........ ........
--> 192  ........ ........ ........ ........ ........ ........ ........ ........
--> 256  ........ ........ ........ ........ ........ ........ ........ ........
--> # set   . clear
--> 1 of 320 bits set, 1 hash; false positives: 1 in 320
SELECT bloom_draw(bloom_add(bloom_new_bits(1088, 2), 'ant', 'bee'), 'ant');
-->    0  ......X...........................................X.............
-->  512  .........................:....................................:.
--> 1024  ........
--> each cell is 8 bits, from none set to all set: .:-=+*%@#
--> X the key's bit, set   O the key's bit, clear
--> 4 of 1088 bits set, 2 hashes; false positives: 1 in 73984
--> this key: maybe: all of its bits are set
SELECT bloom_draw(f, 1) FROM empty;
--> the empty filter has no bits: every key is definitely not in it

-- The last line gives the reason for an answer.
WITH probes(f, k) AS (
  SELECT f, 'ANT' FROM small UNION ALL SELECT f, '2.5' FROM small UNION ALL SELECT f, NULL FROM small
  UNION ALL SELECT bloom_add(f, NULL), NULL FROM small)
SELECT substr(picture, instr(picture, 'this key')) FROM (SELECT bloom_draw(f, k) AS picture FROM probes);
--> this key: maybe: all of its bits are set
--> this key: maybe: the filter holds a kind of number that can round to it
--> this key: definitely not: the filter does not hold NULL, which takes no bits
--> this key: maybe: the filter holds NULL, which takes no bits
WITH filters(f) AS (
  SELECT bloom_new(1, 0.01) UNION ALL SELECT bloom_add(bloom_new(100, 1e-9), 1)
  UNION ALL SELECT bloom_build(i, 1, 0.01) FROM numbers)
SELECT substr(picture, instr(picture, 'false')) FROM (SELECT bloom_draw(f) AS picture FROM filters);
--> false positives: none
--> false positives: under 1 in a billion
--> false positives: 100%

-- Any filter fits 80 columns and 24 lines.
WITH filters(f) AS (
  SELECT f FROM big UNION ALL SELECT bloom_new_bits(i * 64, 64) FROM numbers WHERE i <= 300
  UNION ALL SELECT bloom_new_bits(100000000, 3)),
pictures AS (SELECT '["' || replace(bloom_draw(f, 'x'), char(10), '","') || '"]' AS lines FROM filters)
SELECT max(json_array_length(lines)) <= 22, max(length(value)) <= 80 FROM pictures, json_each(lines);
--> 1|1
