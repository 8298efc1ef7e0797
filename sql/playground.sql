-- A filter small enough to watch: 64 bits and 3 hashes. Its tables stay, so afterwards you can try
--   SELECT bloom_draw(filter, 'your word') FROM play_steps WHERE step = 8;
.load ./bloom

.mode list
DROP TABLE IF EXISTS temp.play_words;
DROP TABLE IF EXISTS temp.play_steps;
DROP TABLE IF EXISTS temp.play_numbers;

-- The first eight words go into the filter, one at a time. The others stay out.
CREATE TEMP TABLE play_words(step INTEGER PRIMARY KEY, word TEXT);
INSERT INTO play_words(word) VALUES
  ('ant'), ('bee'), ('cat'), ('dog'), ('eel'), ('fox'), ('gnu'), ('hen'),
  ('ibis'), ('jay'), ('kiwi'), ('lark'), ('mole'), ('newt'), ('owl'), ('pig'), ('quail'), ('rat'),
  ('seal'), ('toad'), ('urchin'), ('vole'), ('wasp'), ('yak'), ('zebra'), ('ape'), ('bat'), ('cod'),
  ('doe'), ('elk'), ('fly'), ('goat'), ('hare'), ('koi'), ('lynx'), ('moth'), ('orca'), ('puma'),
  ('ram'), ('swan'), ('tuna'), ('wolf'), ('wren'), ('crab'), ('deer'), ('frog'), ('gull'), ('lion');

CREATE TEMP TABLE play_steps AS
WITH RECURSIVE steps(step, word, filter) AS (
  SELECT 0, NULL, bloom_new_bits(64, 3)
  UNION ALL
  SELECT w.step, w.word, bloom_add(filter, w.word) FROM steps JOIN play_words w ON w.step = steps.step + 1
  WHERE w.step <= 8)
SELECT * FROM steps;

-- Watch the grid fill.
SELECT 'word ' || step || ' is ' || word || char(10) || bloom_draw(filter, word) || char(10)
FROM play_steps WHERE step IN (1, 4, 8);
--> word 1 is ant
-->  0  . . . X . . . . . . . . . . . .
--> 16  . . . . . . . X . . . . . . . .
--> 32  . . . . . . . . . . . . . . . X
--> 48  . . . . . . . . . . . . . . . .
--> # set   . clear   X the key's bit, set   O the key's bit, clear
--> 3 of 64 bits set, 3 hashes; false positives: 1 in 9709
--> this key: maybe: all of its bits are set
-->
--> word 4 is dog
-->  0  . . . # . . . . . . . . . . . .
--> 16  # . . . . . . # . . . X . . # .
--> 32  X X . . . . . . . . # . # . . #
--> 48  . . . . # . . . . . . # . . . .
--> # set   . clear   X the key's bit, set   O the key's bit, clear
--> 12 of 64 bits set, 3 hashes; false positives: 1 in 152
--> this key: maybe: all of its bits are set
-->
--> word 8 is hen
-->  0  . X . # . . # . . . . # X . . .
--> 16  # # . . . # . # . . . # . # # .
--> 32  # # . . . . . . . . # X # . . #
--> 48  # . . . # # . # . . . # . . . .
--> # set   . clear   X the key's bit, set   O the key's bit, clear
--> 23 of 64 bits set, 3 hashes; false positives: 1 in 22
--> this key: maybe: all of its bits are set
-->

-- A false positive: a word that was never added, whose bits were all set by others.
WITH full(filter) AS (SELECT filter FROM play_steps WHERE step = 8),
impostor(word) AS (SELECT min(word) FROM full, play_words WHERE step > 8 AND bloom_check(filter, word)),
bits AS (
  SELECT DISTINCT step, word, json_extract(value, '$.position') AS bit
  FROM full, play_words, json_each(bloom_probes(filter, word)))
SELECT printf('%s was never added, but its bit %d was set by %s', word, bit,
              (SELECT group_concat(word, ' and ') FROM bits setter WHERE step <= 8 AND bit = bits.bit))
FROM bits WHERE word IN impostor ORDER BY bit;
--> hare was never added, but its bit 11 was set by fox
--> hare was never added, but its bit 43 was set by hen
--> hare was never added, but its bit 53 was set by gnu

-- Predicted beside measured: 2,000 keys go in, and 50,000 others are checked.
CREATE TEMP TABLE play_numbers AS
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 52000) SELECT i FROM up;
.print
.print "bits a key  hashes  predicted  measured"
WITH RECURSIVE
shapes(bits_per_key, hashes) AS (
  VALUES (8, 1), (8, 2), (8, 4), (8, 6), (8, 8), (8, 12), (8, 20), -- too few hashes, then too many
         (2, 1), (4, 3), (12, 8), (16, 11)),                       -- the best for each size
plans AS (SELECT *, bloom_plan_bits(2000, 2000 * bits_per_key, hashes) AS plan FROM shapes),
filled(bits_per_key, hashes, plan, keys, filter) AS (
  SELECT *, 0, bloom_new_bits(json_extract(plan, '$.bits'), hashes) FROM plans
  UNION ALL
  SELECT bits_per_key, hashes, plan, keys + 1, bloom_add(filter, keys + 1) FROM filled WHERE keys < 2000)
SELECT printf('%10d %7d %9.2f%% %8.2f%%', bits_per_key, hashes, 100 * json_extract(plan, '$.expected_fp'),
              (SELECT 100 * avg(bloom_check(filter, i)) FROM play_numbers WHERE i > 2000))
FROM filled WHERE keys = 2000;
-->
--> bits a key  hashes  predicted  measured
-->          8       1     11.75%    12.01%
-->          8       2      4.89%     4.80%
-->          8       4      2.40%     2.41%
-->          8       6      2.16%     2.17%
-->          8       8      2.55%     2.49%
-->          8      12      4.83%     5.12%
-->          8      20     18.03%    19.73%
-->          2       1     39.59%    39.31%
-->          4       3     14.69%    14.84%
-->         12       8      0.31%     0.30%
-->         16      11      0.05%     0.03%
