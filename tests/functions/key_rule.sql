-- The key rule says "maybe" no more often than it must. Each row is: held, probe, the answer by
-- default, the answer under 'binary'.
CREATE TABLE rule(held, probe, by_default, by_binary);
INSERT INTO rule VALUES
  (42, ' +042 ', 1, 1), (42, 42.0, 1, 1), (42, '42.00', 1, 1), (42, 43, 0, 0), (42, '43', 0, 0),
  (42, 42.5, 0, 0), (42, '42.5', 0, 0), (42, -42, 0, 0), (42, '0x2A', 0, 0), (42, '42e', 0, 0),
  (42, x'3432', 0, 0), (42, x'2a00000000000000', 0, 0), (0, -0.0, 1, 1), (0, '', 0, 0),
  (0, '.', 0, 0), (0, NULL, 0, 0), (NULL, NULL, 1, 1), (NULL, 0, 0, 0), (NULL, '', 0, 0),
  ('', x'', 0, 0), (x'', zeroblob(0), 1, 1), (x'0000', zeroblob(2), 1, 1), ('abc', x'616263', 0, 0),
  ('Alice', 'ALICE', 1, 0), ('b', 'b  ', 1, 0), ('b', ' b', 0, 0), ('@[', '`{', 0, 0),
  (char(201), char(233), 0, 0), ('a' || char(0) || 'b', 'a' || char(0) || 'c', 1, 0),
  ('1.50', '15e-1', 1, 1), ('1.5', '-1.5', 0, 0), ('1.5', '0.15', 0, 0), ('1.05', '10.5', 0, 0),
  ('89014103211118510720', '089014103211118510720', 1, 1),
  ('89014103211118510720', '89014103211118510721', 0, 0),
  (9007199254740993, 9007199254740992, 0, 0), (9223372036854775807, '9223372036854775806', 0, 0),
  -- Rounding could equate these kinds, whatever their values.
  (0.5, '19.99', 1, 1), ('19.99', 0.5, 1, 1), (0.5, '-INF', 1, 1), (1, '7e3', 1, 1),
  (1, '12345678901234567890', 1, 1), (9007199254740993, 1e18, 1, 1),
  -- But not these.
  (0.5, '19', 0, 0), (0.5, 'info', 0, 0), (1, '19.99', 0, 0), ('1', '7e3', 0, 0),
  (9007199254740992, 1e18, 0, 0), (9007199254740993, 1e19, 0, 0);
SELECT quote(held), quote(probe) FROM rule
WHERE bloom_check(bloom_add(bloom_new(1, 1e-9), held), probe) IS NOT by_default
   OR bloom_check(bloom_add(bloom_new(1, 1e-9, 'binary'), held), probe) IS NOT by_binary;
SELECT count(*) FROM rule;
--> 49

-- Folding takes a different route for each range of lengths. At every length, case never matters
-- and each single letter does.
.read tests/support/numbers.sql
CREATE TABLE words AS
SELECT i, substr(replace(hex(zeroblob(100)), '0', 'aZq'), 1, i) AS word FROM numbers WHERE i <= 600;
SELECT sum(bloom_check(bloom_add(bloom_new(1, 1e-9), word), upper(word))),
       sum(bloom_check(bloom_add(bloom_new(1, 1e-9), word), lower(word) || ' ')),
       sum(bloom_check(bloom_add(bloom_new(1, 1e-9), word), word || char(0) || 'tail')),
       sum(bloom_check(bloom_add(bloom_new(1, 1e-9, 'binary'), word), upper(word)))
FROM words;
--> 600|600|600|0
SELECT count(*), sum(bloom_check(bloom_add(bloom_new(1, 1e-9), word),
                                 substr(word, 1, at.i - 1) || '_' || substr(word, at.i + 1)))
FROM words JOIN numbers at ON at.i <= words.i WHERE words.i <= 300;
--> 45150|0

-- A check leaves its key's type alone.
SELECT bloom_check(bloom_new(1, 0.01), k), typeof(k) FROM (SELECT '42' AS k UNION ALL SELECT 42.0);
--> 0|text
--> 0|real

-- An outer join supplies a NULL that b does not have. An IS join keeps it only if NULL is let through.
CREATE TABLE x(i);
CREATE TABLE a(k);
CREATE TABLE b(i, k);
INSERT INTO x VALUES (1), (2);
INSERT INTO a VALUES (NULL), ('p'), ('q');
INSERT INTO b VALUES (2, 'p');
SELECT count(*), sum(a.k IS NULL OR bloom_check((SELECT bloom_build(k) FROM b), a.k)),
       sum(bloom_check((SELECT bloom_build(k) FROM b), a.k))
FROM x LEFT JOIN b USING (i) JOIN a ON a.k IS b.k;
--> 2|2|1
