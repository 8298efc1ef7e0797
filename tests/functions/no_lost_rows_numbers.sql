-- Seeded numbers of every magnitude, each compared with the ways a program might write it.
CREATE TABLE equal_keys(id INTEGER PRIMARY KEY, family, v);
WITH RECURSIVE seeds(family, s) AS (
  SELECT 1, 20260101 UNION ALL SELECT family + 1, s * 48271 % 2147483647 FROM seeds WHERE family < 120),
samples AS (
  SELECT family, (s * 4294967291 >> family % 60) * (1 - family % 3 / 2 * 2) AS whole,
         s / 2147483647.0 * ('1e' || (family % 44 - 22)) AS real FROM seeds),
forms(form) AS (VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9), (10))
INSERT INTO equal_keys(family, v)
SELECT family, CASE form
  WHEN 1 THEN whole WHEN 2 THEN whole * 1.0 WHEN 3 THEN printf(' %+025d', whole)
  WHEN 4 THEN whole || '.0' WHEN 5 THEN whole || '0e-1' WHEN 6 THEN whole || '.00000000000000001'
  WHEN 7 THEN real WHEN 8 THEN real || '' WHEN 9 THEN printf('%!.20e', real)
  ELSE printf('%!.30f', real) END
FROM samples, forms;
.read tests/functions/common/lost_rows.sql
--> pairs of different types|1
--> lost by default|0
--> lost by binary|0
--> lost in composite keys|0
--> lost in intersections|0
--> wrong under exact|0
