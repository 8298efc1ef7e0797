-- A million keys, rates down to one in a million, and bits past 2^32.
.read tests/support/numbers.sql
CREATE TABLE trials(n, fp, filters, probes);
INSERT INTO trials VALUES
  (1000000, 0.9, 1, 100000), (1000000, 0.01, 1, 100000), (1000000, 1e-6, 1, 100000),
  (1, 1e-7, 1000, 1000), (3, 1e-4, 2000, 1000), (1000, 1e-4, 20, 100000), (1000, 1e-6, 150, 100000);
CREATE TABLE keys(i INTEGER PRIMARY KEY, k);
INSERT INTO keys
SELECT (a.i - 1) * 100000 + b.i - 1, a.i * 100000 + b.i FROM numbers a CROSS JOIN numbers b WHERE a.i <= 11;
.read tests/functions/common/measure_rates.sql
--> 7 rates measured

-- 2^29 bytes hold 2^32 bits. The 5 MB after them should have their share of 700,000 set bits.
WITH big AS (SELECT bloom_build(i, 452000000, 0.01) AS f FROM numbers)
SELECT length(f) - 48 > 1 << 29, substr(f, 49 + (1 << 29), 5000000) <> zeroblob(5000000),
       (SELECT sum(bloom_check(f, i)) FROM numbers), (SELECT sum(bloom_check(f, -i)) FROM numbers)
FROM big;
--> 1|1|100000|0
