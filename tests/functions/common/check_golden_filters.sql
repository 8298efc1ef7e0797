-- Today's code builds the golden filters byte for byte, and finds their keys in them.
.read tests/functions/golden/keys.sql
.read tests/functions/golden/filters.sql
SELECT count(*), sum(by_default = (SELECT bloom_build(k, 1, 0.01) FROM (SELECT k AS k))),
       sum(by_binary = (SELECT bloom_build(k, 1, 0.01, 'binary') FROM (SELECT k AS k))),
       sum(bloom_check(by_default, k) AND bloom_check(by_binary, k))
FROM golden_keys JOIN golden_filters USING (name);
SELECT by_default = (SELECT bloom_build(k, 40, 1e-4) FROM golden_keys),
       by_binary = (SELECT bloom_build(k, 40, 0.0001, 'binary') FROM (SELECT k FROM golden_keys ORDER BY name LIMIT 99)),
       json_extract(bloom_info(by_default), '$.bits')
FROM golden_filters WHERE name = 'all';
.read tests/functions/golden/exact_filters.sql
SELECT count(*), sum(filter = (SELECT bloom_build(k, 1, 0.01, 'exact') FROM (SELECT k AS k))),
       sum(bloom_check(filter, k)),
       (SELECT filter FROM golden_exact WHERE name = 'all')
         = (SELECT bloom_build(k, 40, 1e-4, 'exact') FROM golden_keys)
FROM golden_keys JOIN golden_exact USING (name);
