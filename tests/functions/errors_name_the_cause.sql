-- Each bad argument gets an error with the function's name, the rule and the value.
CREATE TABLE t(k);
INSERT INTO t VALUES (1), (2);
CREATE TABLE stored AS SELECT bloom_build(k, 10, 0.01) AS f FROM t;

-- n
SELECT bloom_build(k, -1, 0.01) FROM t;
--> Error: bloom_build: n must be a number of keys from 0 to 1e15, got -1
SELECT bloom_build(k, 9e999, 0.01) FROM t;
--> Error: bloom_build: n must be a number of keys from 0 to 1e15, got Inf
SELECT bloom_build(k, '1,000', 0.01) FROM t;
--> Error: bloom_build: n must be a number of keys from 0 to 1e15, got '1,000'
SELECT bloom_build(k, x'3130', 0.01) FROM t;
--> Error: bloom_build: n must be a number of keys from 0 to 1e15, got a 2-byte BLOB
SELECT bloom_plan(NULL, 0.01);
--> Error: bloom_plan: n must be a number of keys from 0 to 1e15, got NULL
SELECT bloom_plan(1000000000000001, 0.01);
--> Error: bloom_plan: n must be a number of keys from 0 to 1e15, got 1000000000000001
SELECT bloom_new('it''s %s' || hex(zeroblob(100)), 0.01);
--> Error: bloom_new: n must be a number of keys from 0 to 1e15, got 'it''s %s000000000000000000000000000000000'...

-- fp
SELECT bloom_build(k, 10, NULL) FROM t;
--> Error: bloom_build: fp must be between 0 and 1 (0.01 is 1%), got NULL
SELECT bloom_build(k, 10, 5) FROM t;
--> Error: bloom_build: fp must be between 0 and 1 (0.01 is 1%), got 5
SELECT bloom_build(k, 0.01, 1000) FROM t;
--> Error: bloom_build: fp must be between 0 and 1 (0.01 is 1%), got 1000; n comes before fp
SELECT bloom_build(k, 0.01) FROM t;
--> Error: bloom_build: n must be a number of keys, got 0.01; the order is bloom_build(key, n, fp), and n may be NULL
SELECT bloom_build(k, '1e-6') FROM t;
--> Error: bloom_build: n must be a number of keys, got '1e-6'; the order is bloom_build(key, n, fp), and n may be NULL
SELECT bloom_build(k, 1.0 / k) FROM t;
--> Error: bloom_build: n must be a number of keys, got 0.5; the order is bloom_build(key, n, fp), and n may be NULL
SELECT bloom_build(k, 'exact') FROM t;
--> Error: bloom_build: n must be a number of keys from 0 to 1e15, got 'exact'
SELECT bloom_build(k, k * 10) FROM t;
--> Error: bloom_build: n must be the same on every row of a group, got 10 and then 20
SELECT bloom_plan(10, 0);
--> Error: bloom_plan: fp must be between 0 and 1 (0.01 is 1%), got 0
SELECT bloom_plan(10, 1.0);
--> Error: bloom_plan: fp must be between 0 and 1 (0.01 is 1%), got 1.0
SELECT bloom_plan(10, '1%');
--> Error: bloom_plan: fp must be between 0 and 1 (0.01 is 1%), got '1%'
SELECT bloom_plan(1000000, 1e-15);
--> Error: bloom_plan: fp must be at least 1.09e-13 for n = 1000000 (the limit of a 64-bit hash), got 1e-15
SELECT bloom_build(k, NULL, 1e-300) FROM t;
--> Error: bloom_build: fp must be at least 1.09e-19 for n = 1 (the limit of a 64-bit hash), got 1e-300
SELECT bloom_build(k, NULL, 1.5e-19) FROM t;
--> Error: bloom_build: fp must be at least 2.18e-19 for n = 2 (the limit of a 64-bit hash), got 1.5e-19

-- Collations, bits and hashes
SELECT bloom_build(k, 10, 0.01, 'unicode') FROM t;
--> Error: bloom_build: collation must be 'exact', 'binary', 'nocase' or 'rtrim', got 'unicode'
SELECT bloom_new(10, 0.01, NULL);
--> Error: bloom_new: collation must be 'exact', 'binary', 'nocase' or 'rtrim', got NULL
SELECT bloom_new_bits(64, 3, 'x');
--> Error: bloom_new_bits: collation must be 'exact', 'binary', 'nocase' or 'rtrim', got 'x'
SELECT bloom_new_bits(63, 3);
--> Error: bloom_new_bits: bits must be a whole number from 64 to 1e+17, got 63
SELECT bloom_new_bits(1000, 3);
--> Error: bloom_new_bits: bits must be a multiple of 64, such as 960 or 1024, got 1000
SELECT bloom_new_bits(64, 0);
--> Error: bloom_new_bits: hashes must be a whole number from 1 to 64, got 0
SELECT bloom_plan_bits(10, 64, 65);
--> Error: bloom_plan_bits: hashes must be a whole number from 1 to 64, got 65
SELECT bloom_plan_bits(10, 64, 2.5);
--> Error: bloom_plan_bits: hashes must be a whole number from 1 to 64, got 2.5
SELECT bloom_plan_bits(10, 'many');
--> Error: bloom_plan_bits: bits must be a whole number from 64 to 1e+17, got 'many'
SELECT bloom_plan_bits(-10, 64);
--> Error: bloom_plan_bits: n must be a number of keys from 0 to 1e15, got -10

-- Options that vary within a group
SELECT bloom_build(k, k * 10, 0.01) FROM t;
--> Error: bloom_build: n must be the same on every row of a group, got 10 and then 20
SELECT bloom_build(k, nullif(k, 1), 0.01) FROM t;
--> Error: bloom_build: n must be the same on every row of a group, got NULL and then 2
SELECT bloom_build(k, nullif(k - 1, 1), 0.01) FROM t;
--> Error: bloom_build: n must be the same on every row of a group, got 1 and then NULL
SELECT bloom_build(k, 10, k / 100.0) FROM t;
--> Error: bloom_build: fp must be the same on every row of a group, got 0.01 and then 0.02
SELECT bloom_build(k, 10, 0.01, CASE k WHEN 1 THEN 'binary' ELSE 'nocase' END) FROM t;
--> Error: bloom_build: collation must be the same on every row of a group, got 'binary' and then 'nocase'
SELECT bloom_build(k, CASE k WHEN 1 THEN 10 ELSE 'ten' END, 0.01) FROM t;
--> Error: bloom_build: n must be a number of keys from 0 to 1e15, got 'ten'

-- Things that are not filters
SELECT bloom_check('alice', f) FROM stored;
--> Error: bloom_check: the arguments are swapped: the filter comes before the key, got 'alice' first
SELECT bloom_add(42, f) FROM stored;
--> Error: bloom_add: the arguments are swapped: the filter comes before the key, got 42 first
SELECT bloom_check(hex(f), 1) FROM stored;
--> Error: bloom_check: expected a filter (a BLOB from bloom_build), got '89424C4D010000070200000000E1F5050A000000'...
SELECT bloom_check(CAST(f AS TEXT), 1) FROM stored;
--> Error: bloom_check: the filter was turned into text; store and pass it as a BLOB
SELECT bloom_check(x'', 1);
--> Error: bloom_check: expected a filter (a BLOB from bloom_build), got a 0-byte BLOB
SELECT bloom_check(zeroblob(64), 1);
--> Error: bloom_check: expected a filter (a BLOB from bloom_build), got a 64-byte BLOB
SELECT bloom_check(bloom_key(1, 2), 1);
--> Error: bloom_check: expected a filter (a BLOB from bloom_build), got a 26-byte BLOB
SELECT bloom_info(1.5);
--> Error: bloom_info: expected a filter (a BLOB from bloom_build), got 1.5
SELECT bloom_pin('text');
--> Error: bloom_pin: expected a filter (a BLOB from bloom_build), got 'text'
SELECT bloom_probes(7, 7);
--> Error: bloom_probes: expected a filter (a BLOB from bloom_build), got 7
SELECT bloom_draw('text');
--> Error: bloom_draw: expected a filter (a BLOB from bloom_build), got 'text'
SELECT bloom_union(k) FROM t;
--> Error: bloom_union: expected a filter (a BLOB from bloom_build), got 1
SELECT bloom_intersect(NULL, 5);
--> Error: bloom_intersect: expected a filter (a BLOB from bloom_build), got 5
SELECT bloom_check(substr(f, 1, 20), 1) FROM stored;
--> Error: bloom_check: the filter is cut short: its header alone is 48 bytes, got 20
SELECT bloom_check(substr(f, 1, 60), 1) FROM stored;
--> Error: bloom_check: the filter is cut short: its header says 64 bytes, got 60
SELECT bloom_check(CAST(f || 'x' AS BLOB), 1) FROM stored;
--> Error: bloom_check: the filter is too long: its header says 64 bytes, got 65
SELECT bloom_check(x'89424c4d02', 1);
--> Error: bloom_check: the filter is damaged or from a newer bloom: this one reads format 1, got format 2

-- Missing arguments, and filters that do not go together
SELECT bloom_add(f) FROM stored;
--> Error: bloom_add: needs a filter and at least one key
SELECT bloom_key();
--> Error: bloom_key: needs at least one value
SELECT bloom_union();
--> Error: bloom_union: needs a column of filters, or two or more filters
SELECT bloom_add((SELECT bloom_build(k) FROM t WHERE 0), 1);
--> Error: bloom_add: this filter was built from no rows, so it has no size; start from bloom_new(n, fp) instead
SELECT bloom_union(f, NULL, bloom_new(1000, 0.01)) FROM stored;
--> Error: bloom_union: the filters must have the same size and collation, got (n = 10, fp = 0.01, 128 bits, 7 hashes, nocase) and (n = 1000, fp = 0.01, 9600 bits, 7 hashes, nocase); build each with the same n (not NULL), fp and collation
SELECT bloom_intersect(column1) FROM (VALUES (bloom_new_bits(64, 3)), (bloom_new_bits(64, 4)));
--> Error: bloom_intersect: the filters must have the same size and collation, got (64 bits, 3 hashes, nocase) and (64 bits, 4 hashes, nocase); build each with the same bits, hashes and collation
SELECT bloom_union(f, bloom_new(10, 0.01, 'binary')) FROM stored;
--> Error: bloom_union: the filters must have the same size and collation, got (n = 10, fp = 0.01, 128 bits, 7 hashes, nocase) and (n = 10, fp = 0.01, 128 bits, 7 hashes, binary); build each with the same n (not NULL), fp and collation

-- The length limit
.limit length 100000000
SELECT bloom_build(k, 1e12, 0.01) FROM t;
--> Error: bloom_build: the filter would need 1199119336232 bytes, over this connection's length limit of 100000000
.limit length 1000
SELECT bloom_new(1000, 0.01);
--> Error: bloom_new: the filter would need 1248 bytes, over this connection's length limit of 1000
SELECT bloom_build(k) FROM (WITH RECURSIVE up(k) AS (SELECT 1 UNION SELECT k % 999 + 1 FROM up) SELECT k FROM up);
--> Error: bloom_build: the filter would need 1248 bytes, over this connection's length limit of 1000
SELECT bloom_key(zeroblob(600), zeroblob(600));
--> Error: bloom_key: the key would need 1218 bytes, over this connection's length limit of 1000
SELECT bloom_draw(bloom_new_bits(1024, 1));
--> Error: string or blob too big
