-- JSON results have one text on every SQLite. The first three end on a tie, which its printf rounds
-- either way.
.read tests/support/numbers.sql
CREATE TEMP VIEW rates AS
SELECT bloom_info(bloom_add(bloom_new_bits(131072, 1), 1, 2, 3, 4, 5)) AS json
UNION ALL SELECT bloom_info(bloom_add(bloom_new_bits(131072, 1), 1, 2, 3, 4, 5, 6, 7))
UNION ALL SELECT bloom_info(bloom_add(bloom_new_bits(262144, 1), 1))
UNION ALL SELECT bloom_info(bloom_add(bloom_new_bits(8192, 1), 1))
UNION ALL SELECT bloom_info(bloom_add(bloom_new_bits(1048576, 64), 1));
SELECT substr(json, instr(json, '"current_fp"'), instr(json, ',"overfull"') - instr(json, '"current_fp"'))
FROM rates;
--> "current_fp":3.81469726562e-05
--> "current_fp":5.34057617188e-05
--> "current_fp":3.81469726562e-06
--> "current_fp":0.0001220703125
--> "current_fp":1.89288349787e-270
SELECT bloom_plan_bits(1, 1e11, 1);
--> {"n":1,"fp":1.0e-11,"bits":100000000000,"hashes":1,"bytes":12500000048,"bits_per_key":100000000000.0,"expected_fp":1.0e-11}
SELECT bloom_plan_bits(1, 1e12, 1);
--> {"n":1,"fp":1.0e-12,"bits":1000000000000,"hashes":1,"bytes":125000000048,"bits_per_key":1.0e+12,"expected_fp":1.0e-12}
SELECT bloom_plan_bits(1e6, 64, 1);
--> {"n":1000000,"fp":1.0,"bits":64,"hashes":1,"bytes":56,"bits_per_key":6.4e-05,"expected_fp":1.0}

-- So does a picture: 8 of 64 bits is 12.5%.
SELECT substr(picture, instr(picture, '8 of'))
FROM (SELECT bloom_draw(bloom_add(bloom_new_bits(64, 1), 1, 2, 3, 4, 5, 6, 7, 8)) AS picture);
--> 8 of 64 bits set, 1 hash; false positives: 13%

-- SQLite's JSON functions nest a result instead of quoting it.
CREATE TABLE t(n, f);
INSERT INTO t SELECT i, bloom_new(i, 0.1) FROM numbers WHERE i <= 3;
SELECT json_type(json_array(bloom_plan(n, 0.1)), '$[0]'), json_type(json_array(bloom_info(f)), '$[0]'),
       json_type(json_array(bloom_plan_bits(n, 64)), '$[0]'),
       json_type(json_array(bloom_probes(f, 1)), '$[0]')
FROM t WHERE n = 2;
--> object|object|object|array

-- An index keeps only the text. Before 3.45 SQLite reads that instead, also for its own json().
CREATE INDEX t_plan ON t(bloom_plan(n, 0.1));
SELECT json_type(json_array(bloom_plan(n, 0.1)), '$[0]') = 'object'
       OR sqlite_version() < '3.45'
FROM t WHERE bloom_plan(n, 0.1) = bloom_plan(2, 0.1);
--> 1
PRAGMA integrity_check;
--> ok
