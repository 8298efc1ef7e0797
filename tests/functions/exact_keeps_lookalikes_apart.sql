-- Under 'exact', keys that only look alike stay apart, and none passes for its type.
.read tests/support/numbers.sql
CREATE TABLE rule(held, probe, answer);
INSERT INTO rule VALUES
  (42, 42.0, 1), (42.0, 42, 1), (0, -0.0, 1), (0.0, -0.0, 1), (NULL, NULL, 1), ('a', 'a', 1),
  (1 << 60, (1 << 60) * 1.0, 1), (-9223372036854775807 - 1, -9223372036854775808.0, 1),
  (42, '42', 0), ('42', '042', 0), ('00E018', '0', 0), ('1.50', '1.5', 0), ('a', 'A', 0),
  ('a', 'a ', 0), ('a' || char(0) || 'b', 'a' || char(0) || 'c', 0), ('a', 'a' || char(0), 0),
  ('a', x'61', 0), ('', x'', 0), (0, NULL, 0), (NULL, 0, 0), (9e999, 'Inf', 0), (0.5, '19.99', 0),
  (1, '12345678901234567890', 0), ((1 << 60) + 1, (1 << 60) * 1.0, 0),
  (9223372036854775807, 9223372036854775808.0, 0);
SELECT count(*), sum(answer = (held IS probe)),
       sum(answer = bloom_check(bloom_add(bloom_new(1, 1e-9, 'exact'), held), probe)),
       sum(answer = bloom_check(bloom_add(bloom_new(1, 1e-9, 'EXACT'), bloom_key(held, 1)),
                                bloom_key(probe, 1.0)))
FROM rule;
--> 25|25|25|25

-- Absent ids with other padding, and absent integers beside one long text: the share that passes.
CREATE TABLE padded AS SELECT i, printf('%0*d', 6 + i % 7, i / 7) AS k FROM numbers;
CREATE TABLE stray AS SELECT +i AS k FROM numbers UNION ALL SELECT '12345678901234567890';
SELECT column1,
  (SELECT printf('%.2f', avg(bloom_check(f, k)))
   FROM (SELECT bloom_build(k, NULL, 0.01, column1) AS f FROM padded WHERE i % 7 = 0)
   CROSS JOIN padded WHERE i % 7 > 0),
  (SELECT printf('%.2f', avg(bloom_check(f, -i))) || ' ' || json_extract(bloom_info(min(f)), '$.always_pass')
   FROM (SELECT bloom_build(k, NULL, 0.01, column1) AS f FROM stray) CROSS JOIN numbers WHERE i <= 2000)
FROM (VALUES ('nocase'), ('binary'), ('exact'));
--> nocase|1.00|1.00 ["integer","real","long_decimal_text"]
--> binary|1.00|1.00 ["integer","real","long_decimal_text"]
--> exact|0.01|0.01 []

-- bloom_info names exactly the types that pass without their bits, also column by column.
CREATE TABLE kinds(name, sample, other);
INSERT INTO kinds VALUES
  ('integer', 1, 2), ('big_integer', '9007199254740993', '9007199254740995'), ('real', 0.5, 0.25),
  ('decimal_text', '0.1', '0.2'), ('word', 'a', 'b');
SELECT held.name, json_extract(bloom_info(f), '$.always_pass'),
       (SELECT group_concat(name) FROM kinds WHERE bloom_check(f, other))
FROM (SELECT name, bloom_add(bloom_new(1, 1e-9), sample) AS f FROM kinds) AS held;
--> integer|["long_decimal_text"]|
--> big_integer|["big_real"]|
--> real|["decimal_text"]|decimal_text
--> decimal_text|["real"]|real
--> word|[]|
SELECT json_extract(bloom_info(bloom_build(bloom_key('a', 0.5, 1e18))), '$.always_pass');
--> ["decimal_text in column 2","big_integer in column 3","decimal_text in column 3"]

-- It is a collation like the others.
SELECT json_extract(bloom_info(bloom_new_bits(64, 1, 'exact')), '$.collation'),
       bloom_union(bloom_build(1, 9, 0.1, 'exact'), bloom_build('1', 9, 0.1, 'exact'))
         = bloom_add(bloom_new(9, 0.1, 'exact'), 1.0, '1');
--> exact|1
SELECT bloom_union(bloom_new_bits(64, 1, 'exact'), bloom_new_bits(64, 1, 'binary'));
--> Error: bloom_union: the filters must have the same size and collation, got (64 bits, 1 hashes, exact) and (64 bits, 1 hashes, binary); build each with the same bits, hashes and collation
