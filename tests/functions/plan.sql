-- bloom_plan and bloom_plan_bits.
.read tests/support/numbers.sql
CREATE VIEW fields AS SELECT key FROM json_each(bloom_plan(1, 0.5));
SELECT group_concat(key) FROM fields;
--> n,fp,bits,hashes,bytes,bits_per_key,expected_fp

WITH rates(fp) AS (VALUES (0.1), (0.01), (0.001), (0.0001), (1e-6))
SELECT printf('%.1f bits a key, %d hashes, %.1f MB', json_extract(p, '$.bits_per_key'),
              json_extract(p, '$.hashes'), json_extract(p, '$.bytes') / 1e6)
FROM (SELECT bloom_plan(1000000, fp) AS p FROM rates);
--> 4.8 bits a key, 3 hashes, 0.6 MB
--> 9.6 bits a key, 7 hashes, 1.2 MB
--> 14.4 bits a key, 10 hashes, 1.8 MB
--> 19.2 bits a key, 13 hashes, 2.4 MB
--> 28.8 bits a key, 20 hashes, 3.6 MB

-- Any way of writing a number will do. A fraction of a key rounds up, and none counts as one.
SELECT bloom_plan(' 1e3 ', '0.010') = bloom_plan(1000, 0.01),
       bloom_plan(999.01, 0.01) = bloom_plan(1000.0, 0.01), bloom_plan(0, 0.5) = bloom_plan(1, 0.5),
       bloom_plan(9, 0.1 + 0.2) = bloom_plan(9, 0.3), bloom_plan(9, 1 - 0.9) = bloom_plan(9, 0.1);
--> 1|1|1|1|1

-- Sizes too big to build, and the ends of both ranges.
SELECT json_extract(bloom_plan(1e12, 0.01), '$.bytes') / 1000000000;
--> 1199
SELECT json_valid(bloom_plan(1e15, 0.001)), json_valid(bloom_plan(1, 1.1e-19)),
       json_valid(bloom_plan(1e15, 0.9999999999999999)), json_valid(bloom_plan_bits(1e15, 64, 64)),
       json_valid(bloom_plan_bits(1, 1e17));
--> 1|1|1|1|1

CREATE TABLE grid AS
WITH sizes(n) AS (VALUES (1), (2), (3), (7), (20), (100), (999), (5000), (123457), (1000000)),
rates(fp) AS (VALUES (0.99), (0.9), (0.5), (0.3), (0.1), (0.015625), (0.01), (1e-3), (1e-6), (1e-9))
SELECT n, fp, json_extract(p, '$.bits') AS bits, json_extract(p, '$.hashes') AS hashes,
       json_extract(p, '$.bytes') AS bytes, json_extract(p, '$.expected_fp') AS expected
FROM (SELECT n, fp, bloom_plan(n, fp) AS p FROM sizes, rates);
SELECT count(*), sum(expected <= fp), sum(bits % 64 = 0), sum(bytes = length(bloom_new(n, fp)))
FROM grid;
--> 100|100|100|100

-- They are inverses: the planned bits meet the rate, one word fewer does not, and the rate of a
-- budget plans that budget. (plans_match_exact_odds.c checks tiny filters.)
SELECT sum(json_extract(bloom_plan_bits(n, bits), '$.expected_fp') <= fp) FROM grid;
--> 100
SELECT count(*), sum(json_extract(bloom_plan_bits(n, bits - 64), '$.expected_fp') > fp),
       sum(json_extract(bloom_plan_bits(n, bits), '$.hashes') = hashes),
       sum(json_extract(bloom_plan(n, json_extract(bloom_plan_bits(n, bits), '$.fp')), '$.bits') = bits)
FROM grid WHERE n >= 5000 AND fp >= 1e-6;
--> 27|27|27|27

-- No number of hashes beats the one chosen.
SELECT count(*), sum(json_extract(bloom_plan_bits(n, bits, i), '$.expected_fp') <
                     json_extract(bloom_plan_bits(n, bits), '$.expected_fp'))
FROM grid JOIN numbers ON i <= 64;
--> 6400|0

-- (1 - (63/64)^30)^3, and a budget is rounded down to whole words.
SELECT printf('%.9f', json_extract(bloom_plan_bits(10, 64, 3), '$.expected_fp'));
--> 0.053381441
SELECT json_extract(bloom_plan_bits(10, 1000), '$.bits');
--> 960
