-- bloom_build, bloom_check and bloom_info.
.read tests/support/numbers.sql
CREATE TABLE t AS SELECT i, 'key ' || (i % 3000) AS k FROM numbers WHERE i <= 9000;

-- Order and repeats do not matter.
SELECT (SELECT bloom_build(k, 3000, 0.01) FROM t) =
       (SELECT bloom_build(k, 3000, 0.01) FROM (SELECT DISTINCT k FROM t ORDER BY k DESC));
--> 1

-- A NULL n is the number of distinct keys, and NULL keys take no room.
SELECT bloom_build(k) = bloom_build(k, 3000, 0.01), bloom_build(k, NULL, 1e-4) = bloom_build(k, 3000, 1e-4),
       bloom_build(nullif(k, 'key 5')) = bloom_build(nullif(k, 'key 5'), 2999, 0.01)
FROM t;
--> 1|1|1
SELECT count(*), sum(sized = counted) FROM (
  SELECT bloom_build(b.i) AS sized, bloom_build(b.i, a.i, 0.01) AS counted
  FROM numbers a JOIN numbers b ON b.i <= a.i WHERE a.i <= 400 GROUP BY a.i);
--> 400|400
SELECT json_extract(bloom_info(bloom_build(column1)), '$.n'),
       json_extract(bloom_info(bloom_build(column1, NULL, 0.01, 'binary')), '$.n')
FROM (VALUES ('a'), ('A'), (1), (1.0), ('01'));
--> 2|3
-- Large groups keep their hashes in many runs. Repeats may come together, far apart, or mostly
-- from one key.
WITH cases(keys) AS (VALUES (16383), (16384), (32768), (32769), (70001))
SELECT count(*), sum(apart), sum(together), sum(skewed) FROM (
  SELECT bloom_build(i % keys) = bloom_build(i % keys, keys, 0.01) AS apart,
         bloom_build((i - 1) * keys / 100000) = bloom_build(i % keys, keys, 0.01) AS together,
         bloom_build(min(i, keys) - 1) = bloom_build(i % keys, keys, 0.01) AS skewed
  FROM cases, numbers GROUP BY keys);
--> 5|5|5|5
-- This key's hash is 0.
SELECT bloom_build(column1) = bloom_build(column1, 2, 0.01),
       json_extract(bloom_probes(bloom_new(1e6, 0.1), max(column1)), '$[0].position')
FROM (VALUES (8964796688098990488), (1), (8964796688098990488));
--> 1|0

-- With only n, the rate is the default.
SELECT bloom_build(k, 5000) = bloom_build(k, 5000, 0.01), bloom_build(k, NULL) = bloom_build(k),
       bloom_build(k, '5000') = bloom_build(k, 5000 - i % 2 / 2.0), bloom_build(k, 0) = bloom_build(k, 1),
       json_extract(bloom_info(bloom_build(k, 5000)), '$.n', '$.fp')
FROM t;
--> 1|1|1|1|[5000,0.01]

-- Options can be written in any way, and differently from row to row.
SELECT bloom_build(k, '3000', '1e-2', 'NoCase') = bloom_build(k), bloom_build(k, 2999.5, 0.01, 'RTRIM') = bloom_build(k),
       bloom_build(k, 3000 - i % 2 / 2.0, 0.01, CASE i % 2 WHEN 0 THEN 'rtrim' ELSE 'nocase' END) = bloom_build(k),
       bloom_build(k, 3000, 0.01, 'BINARY') = bloom_build(k), bloom_build(k, 0, 0.5) = bloom_build(k, 1, 0.5)
FROM t;
--> 1|1|1|0|1

-- No filter may hold anything, and the filter of no rows holds nothing.
CREATE TABLE empty AS SELECT bloom_build(k, 100, 0.01) AS f FROM t WHERE 0;
SELECT bloom_check(NULL, 1), bloom_check(NULL, NULL), bloom_check(f, 1), bloom_check(f, NULL),
       bloom_check(f, '1e5'), bloom_info(NULL) IS NULL FROM empty;
--> 1|1|0|0|0|1
SELECT bloom_info(f) FROM empty;
--> {"n":null,"fp":null,"bits":0,"hashes":0,"bytes":48,"format":1,"collation":"nocase","bits_set":0,"estimated_keys":0,"current_fp":0.0,"overfull":false,"holds_null":false,"numbers":[],"part_numbers":[],"always_pass":[]}

-- Too many keys lose nothing, and are reported.
.log stdout
CREATE TABLE saturated AS SELECT bloom_build(k, 5, 0.01) AS f FROM t;
--> (28) bloom_build: more keys than n = 5; the false-positive rate is 1, planned 0.01
SELECT length(bloom_build(k, 3000, 0.01)) FROM t;
--> 3648
.log off
SELECT bloom_info(f), (SELECT sum(bloom_check(f, k)) FROM t) FROM saturated;
--> {"n":5,"fp":0.01,"bits":64,"hashes":7,"bytes":56,"format":1,"collation":"nocase","bits_set":64,"estimated_keys":null,"current_fp":1.0,"overfull":true,"holds_null":false,"numbers":[],"part_numbers":[],"always_pass":[]}|9000
SELECT json_extract(bloom_info(bloom_build(k, 2800, 0.01)), '$.overfull') FROM t;
--> 1

-- Filters that are exactly full are not overfull, at any size.
WITH sizes(n) AS (VALUES (1), (2), (5), (10), (50), (200), (1000))
SELECT count(*), sum(json_extract(info, '$.overfull')) FROM (
  SELECT bloom_info(bloom_build(i, n, 0.01)) AS info FROM sizes, numbers WHERE i <= 20000
  GROUP BY n, (i - 1) / n);
--> 36520|0

-- estimated_keys is within 2% from 10,000 keys up, in full and in half-full filters.
WITH cases(keys, n, fp) AS (VALUES (10000, 10000, 0.1), (10000, 10000, 0.01), (10000, 20000, 1e-6),
                                   (50000, 25000, 0.01), (100000, 100000, 0.5))
SELECT count(*), sum(abs(estimate - keys) <= keys * 0.02) FROM (
  SELECT keys, json_extract(bloom_info(bloom_build(i, n, fp)), '$.estimated_keys') AS estimate
  FROM cases, numbers GROUP BY keys, n, fp, (i - 1) / keys);
--> 33|33

SELECT json_extract(bloom_info(bloom_build(column1)), '$.holds_null', '$.numbers', '$.part_numbers')
FROM (VALUES (NULL), (1 << 60), (1e18), ('1e5'), (bloom_key('a', 1.5, 7)));
--> [true,["integer","big_integer","real","big_real","decimal_text","long_decimal_text"],[[],["real"],["integer"]]]

SELECT bloom_version() GLOB '[0-9]*.[0-9]*.[0-9]*';
--> 1
