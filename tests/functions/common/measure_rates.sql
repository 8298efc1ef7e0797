-- Measures each row of trials(n, fp, filters, probes) on keys(i, k), where i counts from 0, and
-- prints those that miss expected_fp by over 4.5 standard deviations or lose a key.
-- Each filter takes n keys from the start, and its probes from the 100,000 at the end.
CREATE TEMP TABLE tested(n, fp, probes, hits, kept);
CREATE TEMP VIEW filter_to_test(n, fp, probes, first_key, last_probe, f) AS SELECT 0, 0, 0, 0, 0, 0;
CREATE TEMP TRIGGER test_filter INSTEAD OF INSERT ON filter_to_test BEGIN
  INSERT INTO tested VALUES (new.n, new.fp, new.probes,
    (SELECT sum(bloom_check(new.f, k)) FROM keys
     WHERE i > new.last_probe - new.probes AND i <= new.last_probe),
    (SELECT sum(bloom_check(new.f, k)) FROM keys
     WHERE i >= new.first_key AND i < new.first_key + new.n));
END;
INSERT INTO filter_to_test
SELECT n, fp, probes, (g.i - 1) * n, (SELECT max(i) FROM keys) - g.i * probes % (100001 - probes),
       (SELECT bloom_build(k, n, fp) FROM keys WHERE i >= (g.i - 1) * n AND i < g.i * n)
FROM trials JOIN numbers g ON g.i <= filters;

-- Besides the luck of the probes there is that of each filter, whose rate has a relative variance
-- of about k^2 / 3m.
WITH measured AS (
  SELECT n, fp, probes, bloom_plan(n, fp) AS plan, count(*) AS filters, sum(hits) AS hits,
         sum(kept) AS kept
  FROM tested GROUP BY n, fp),
expected AS (
  SELECT *, json_extract(plan, '$.expected_fp') AS p, 1.0 * filters * probes AS tries,
         json_extract(plan, '$.hashes') AS k, json_extract(plan, '$.bits') AS m
  FROM measured),
judged AS (
  SELECT *, kept <> n * filters OR (hits - tries * p) * (hits - tries * p) >
              1 + 4.5 * 4.5 * (tries * p * (1 - p) + tries * p * probes * p * k * k / (3 * m)) AS bad
  FROM expected)
SELECT printf('n %d, fp %g: %d hits, expected %.1f; kept %d', n, fp, hits, tries * p, kept)
FROM judged WHERE bad
UNION ALL SELECT count(*) || ' rates measured' FROM judged;
DROP TABLE tested;
DROP VIEW filter_to_test;
