-- bloom_new, bloom_add, bloom_union and bloom_intersect.
.read tests/support/numbers.sql
.read tests/support/equal_keys.sql
CREATE TABLE t AS
SELECT id AS i, v AS k FROM equal_keys UNION ALL SELECT i, 'Key ' || i FROM numbers WHERE i <= 1000
UNION ALL SELECT id, bloom_key(id, v) FROM equal_keys;
CREATE TABLE whole AS SELECT bloom_build(k, 2000, 0.01) AS f FROM t;
CREATE TABLE parts AS SELECT i % 7 AS g, bloom_build(k, 2000, 0.01) AS f FROM t GROUP BY 1;
CREATE TABLE empty AS SELECT bloom_build(k) AS f FROM t WHERE 0;

-- Adding gives the bytes that building does.
WITH RECURSIVE grow(row, f) AS (
  SELECT 0, bloom_new(2000, 0.01)
  UNION ALL SELECT row + 1, bloom_add(f, k) FROM grow JOIN t ON t.rowid = row + 1)
SELECT f = (SELECT f FROM whole) FROM grow ORDER BY row DESC LIMIT 1;
--> 1
SELECT bloom_add(bloom_new(9, 0.1, 'binary'), 'A', NULL, 2.5) = bloom_build(column1, 9, 0.1, 'binary')
FROM (VALUES (2.5), ('A'), (NULL));
--> 1
SELECT json_extract(bloom_info(bloom_add(bloom_new_bits(64, 3, 'binary'), 'a')),
                    '$.n', '$.bits', '$.hashes', '$.collation', '$.overfull');
--> [null,64,3,"binary",false]

-- The union of the parts is the whole, in any order and in either form.
SELECT bloom_union(f) = (SELECT f FROM whole) FROM parts;
--> 1
SELECT bloom_union(f) = (SELECT f FROM whole) FROM (SELECT f FROM parts ORDER BY f LIMIT 99);
--> 1
SELECT bloom_union(a.f, b.f, c.f) = (SELECT bloom_build(k, 2000, 0.01) FROM t WHERE i % 7 < 3)
FROM parts a, parts b, parts c WHERE a.g = 2 AND b.g = 0 AND c.g = 1;
--> 1

-- Different plans with one shape combine, to the same bytes in any order.
CREATE TABLE plans AS SELECT column1 AS f FROM (VALUES
  (bloom_new(1, 0.01)), (bloom_new(2, 0.01)), (bloom_new(2, 0.009)), (bloom_new(2, 0.012)),
  (bloom_new_bits(64, 7)));
SELECT count(*), sum(bloom_union(a.f, b.f) = bloom_union(b.f, a.f)),
       sum(bloom_intersect(a.f, b.f) = bloom_intersect(b.f, a.f)) FROM plans a, plans b;
--> 25|25|25
SELECT bloom_union(f) = bloom_new(2, 0.012) FROM plans;
--> 1

-- An intersection keeps the common keys and drops most others. NULL must be in every input.
WITH common AS (
  SELECT bloom_intersect((SELECT bloom_build(i, 2000, 0.001) FROM numbers WHERE i <= 2000),
                         (SELECT bloom_build(i || '', 2000, 0.001) FROM numbers WHERE i BETWEEN 1001 AND 3000)) AS f)
SELECT sum(bloom_check(f, i) AND i BETWEEN 1001 AND 2000),
       sum(bloom_check(f, i) AND i NOT BETWEEN 1001 AND 2000) < 10
FROM common CROSS JOIN numbers WHERE i <= 3000;
--> 1000|1
SELECT bloom_check(bloom_intersect(a, a), NULL), bloom_check(bloom_intersect(a, b), NULL),
       bloom_check(bloom_intersect(b, a), NULL), bloom_check(bloom_union(b, a), NULL)
FROM (SELECT bloom_add(bloom_new(1, 0.01), NULL) AS a, bloom_new(1, 0.01) AS b);
--> 1|0|0|1

-- NULL and the empty filter, in every pairing, as scalars and as aggregates.
CREATE TABLE named AS
SELECT 'null' AS name, NULL AS f UNION ALL SELECT 'empty', f FROM empty
UNION ALL SELECT 'sized', bloom_add(bloom_new(5, 0.01, 'binary'), 'x');
SELECT a.name, b.name,
       (SELECT name FROM named WHERE f IS bloom_union(a.f, b.f)),
       (SELECT name FROM named WHERE f IS bloom_intersect(a.f, b.f)),
       bloom_union(a.f, b.f) IS (SELECT bloom_union(f) FROM named WHERE name IN (a.name, b.name)) AND
       bloom_intersect(a.f, b.f) IS (SELECT bloom_intersect(f) FROM named WHERE name IN (a.name, b.name))
FROM named a CROSS JOIN named b;
--> null|null|null|null|1
--> null|empty|null|empty|1
--> null|sized|null|sized|1
--> empty|null|null|empty|1
--> empty|empty|empty|empty|1
--> empty|sized|sized|empty|1
--> sized|null|null|sized|1
--> sized|empty|sized|empty|1
--> sized|sized|sized|sized|1
SELECT bloom_union(f) = (SELECT f FROM empty), bloom_intersect(f) IS NULL, bloom_add(NULL, 1) IS NULL
FROM parts WHERE 0;
--> 1|1|1
