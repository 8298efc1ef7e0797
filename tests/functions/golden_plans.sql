-- Plans are the same on every platform.
.read tests/functions/golden/plans.sql
SELECT count(*), sum(json_extract(bloom_plan(n, fp), '$.bits') = bits),
       sum(json_extract(bloom_plan(n, fp), '$.hashes') = hashes)
FROM golden_plans;
--> 99|99|99
