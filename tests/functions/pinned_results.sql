-- Filters are returned without a copy and freed with their statement. These queries keep a result
-- in use for as long as SQLite can; under AddressSanitizer they show that none outlives its memory.
.read tests/support/numbers.sql
CREATE TABLE t AS SELECT i, i % 200 AS g FROM numbers WHERE i <= 2000;
CREATE TABLE parts AS SELECT g, bloom_build(i, 1000, 1e-6) AS f FROM t GROUP BY g;

SELECT count(*), sum(bloom_pin(f) = f), bloom_pin(NULL) IS NULL FROM parts;
--> 200|200|1

-- max() and min() hold a result from an early group until the end.
SELECT (SELECT max(f) || min(f) FROM (SELECT bloom_build(i, 1000, 1e-6) AS f FROM t GROUP BY g)) =
       (SELECT max(f) || min(f) FROM parts),
       (SELECT max(bloom_pin(f)) FROM parts) = (SELECT max(f) FROM parts);
--> 1|1

-- Sorters, DISTINCT, windows and compound selects.
SELECT count(*), sum(bloom_check(f, g + 200)) FROM (
  SELECT DISTINCT g, bloom_build(i, 1000, 1e-6) AS f FROM t GROUP BY g ORDER BY f LIMIT 150);
--> 150|150
SELECT sum(bloom_check(before, g + 199)) FROM (
  SELECT g, lag(bloom_build(i, 1000, 1e-6)) OVER (ORDER BY g) AS before FROM t GROUP BY g) WHERE g > 0;
--> 199
SELECT count(*) FROM (SELECT bloom_pin(f) FROM parts UNION SELECT bloom_build(i, 1000, 1e-6) FROM t GROUP BY g);
--> 200

-- Correlated subqueries make a new filter for each row while the last is still in a register.
SELECT sum(bloom_check((SELECT bloom_build(i, 1000, 1e-6) FROM t WHERE t.g = parts.g), g + 200)),
       sum(bloom_check((SELECT bloom_pin(f) FROM parts p WHERE p.g = parts.g), g + 201))
FROM parts;
--> 200|0
WITH RECURSIVE grow(i, f) AS (
  SELECT 0, bloom_new(1000, 1e-6) UNION ALL SELECT i + 1, bloom_add(f, i + 1) FROM grow WHERE i < 100)
SELECT f = (SELECT bloom_build(i, 1000, 1e-6) FROM t WHERE i <= 100) FROM grow WHERE i = 100;
--> 1

-- More calls in one statement than are kept.
CREATE TABLE many(f);
.once many.sql
SELECT 'INSERT INTO many VALUES ' || group_concat('(bloom_add(bloom_new(1000, 1e-6), ' || i || '))') || ';'
FROM t WHERE i <= 100;
.read many.sql
SELECT sum(bloom_check(f, rowid)), sum(bloom_check(f, rowid + 1)) FROM many;
--> 100|0

-- Each run of a trigger is a lifetime of its own, inside the statement's.
CREATE TABLE inbox(g, f);
CREATE TABLE outbox(g, f);
CREATE TRIGGER forward AFTER INSERT ON inbox BEGIN
  SELECT raise(ABORT, 'refused') FROM (SELECT bloom_build(i) AS f FROM t) WHERE new.g < 0 AND length(f);
  INSERT INTO outbox SELECT new.g, bloom_union(new.f, bloom_build(-i, 1000, 1e-6)) FROM t WHERE g = new.g;
END;
INSERT INTO inbox SELECT g, bloom_build(i, 1000, 1e-6) FROM t GROUP BY g;
SELECT sum(bloom_check(f, g + 200)), sum(bloom_check(f, -g - 200)) FROM outbox;
--> 200|200
INSERT INTO inbox SELECT -1, bloom_build(i) FROM t;
--> Error: refused

-- An error with aggregates under way, in a statement and in a trigger, where their final
-- functions run after the trigger's results are freed.
SELECT bloom_build(i), bloom_union(bloom_new(1000, 0.01)), max(bloom_new(1000, 0.01)),
       sum(abs(-9223372036854775807 - (i = 1000))) FROM t WHERE i >= 1000;
--> Error: integer overflow
CREATE TRIGGER fail AFTER DELETE ON inbox BEGIN
  SELECT bloom_build(i), bloom_build(i, 1000, 0.01), bloom_union(bloom_new(1000, 0.01)),
         max(bloom_new(1000, 0.01)), count(CASE i WHEN 1000 THEN raise(ABORT, 'midway') END) FROM t;
END;
DELETE FROM inbox;
--> Error: midway
