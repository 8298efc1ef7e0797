-- Measured false-positive rates agree with expected_fp, on keys with the patterns real ones have.
.read tests/support/numbers.sql
CREATE TABLE trials(n, fp, filters, probes);
INSERT INTO trials VALUES
  (1, 0.01, 500, 100), (6, 0.01, 2000, 50), (10, 0.1, 500, 100), (100, 0.9, 200, 100),
  (100, 0.001, 200, 1000), (1000, 0.5, 20, 1000), (100000, 0.01, 1, 100000);
CREATE TABLE keys(i INTEGER PRIMARY KEY, k);
INSERT INTO keys SELECT i - 1, i FROM numbers UNION ALL SELECT i + 99999, i + 100000 FROM numbers;
.print sequential integers
.read tests/functions/common/measure_rates.sql
--> sequential integers
--> 7 rates measured

UPDATE keys SET k = i << 32;
.print strided integers
.read tests/functions/common/measure_rates.sql
--> strided integers
--> 7 rates measured

UPDATE keys SET k = printf('%08x-%04x-4%03x-a716-446655%06x', i * 2654435761 % 4294967296,
                           i * 40503 % 65536, i % 4096, i);
.print UUIDs
.read tests/functions/common/measure_rates.sql
--> UUIDs
--> 7 rates measured

UPDATE keys SET k = printf('https://example.com/Catalog/%d/item?page=%d', i / 50, i % 50);
.print URLs
.read tests/functions/common/measure_rates.sql
--> URLs
--> 7 rates measured

UPDATE keys SET k = printf('89014103211%09d', i);
.print 20-digit ids
.read tests/functions/common/measure_rates.sql
--> 20-digit ids
--> 7 rates measured

UPDATE keys SET k = bloom_key(i / 400, printf('8901410321111851%04d', i % 400), 0.5, '1.5');
.print composite keys of mixed kinds
.read tests/functions/common/measure_rates.sql
--> composite keys of mixed kinds
--> 7 rates measured

CREATE TABLE words(word);
.import /usr/share/dict/american-english-insane words
DELETE FROM keys;
INSERT INTO keys VALUES (0, 'not a word');
INSERT INTO keys(k) SELECT word FROM words WHERE word = lower(word) AND word <> 'inf' LIMIT 199999;
.print words
.read tests/functions/common/measure_rates.sql
--> words
--> 7 rates measured
