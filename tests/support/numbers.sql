-- numbers(i): 1 to 100,000. Not every shell has generate_series.
CREATE TEMP TABLE numbers(i INTEGER PRIMARY KEY);
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 100000)
INSERT INTO numbers SELECT i FROM up;
