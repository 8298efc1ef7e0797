-- bloom_key. Each row is: held, probe, the answer by default, the answer under 'binary'.
CREATE TABLE rule(held, probe, by_default, by_binary);
INSERT INTO rule VALUES
  (bloom_key(1, 'Ab', 0.1 + 0.2), bloom_key('01', 'aB ', '0.3'), 1, 1),
  (bloom_key(1, 'Ab'), bloom_key('01', 'aB '), 1, 0),
  (bloom_key(1, 'Ab'), bloom_key(1.0, 'Ab'), 1, 1),
  (bloom_key(NULL, 1), bloom_key(NULL, 1), 1, 1),
  -- Order, boundaries and the number of parts matter.
  (bloom_key('ab', 'c'), bloom_key('a', 'bc'), 0, 0),
  (bloom_key('a', 'b'), bloom_key('b', 'a'), 0, 0),
  (bloom_key('a', 'b'), bloom_key('a', 'b', ''), 0, 0),
  (bloom_key('a', 'b'), bloom_key('a', 'b', NULL), 0, 0),
  (bloom_key(NULL, 'a'), 'a', 0, 0),
  (bloom_key(NULL, 1), bloom_key(1, NULL), 0, 0),
  (bloom_key(NULL, NULL), NULL, 0, 0),
  (bloom_key('a', 'b'), bloom_key('a', x'62'), 0, 0),
  -- Kinds of number in different columns do not meet.
  (bloom_key(1, '89014103211118510720'), bloom_key(2, '89014103211118510720'), 0, 0),
  (bloom_key(0.5, '1.5'), bloom_key(0.5, '2.5'), 0, 0),
  (bloom_key(0.5, 1), '2.5', 0, 0),
  -- One part is that part, and a key inside a key gives up its parts.
  (bloom_key('Ab'), 'ab', 1, 0),
  (bloom_key(NULL), NULL, 1, 1),
  (bloom_key(bloom_key(1, 'Ab'), 2), bloom_key('1', 'AB', 2), 1, 0),
  -- Parts of any size.
  (bloom_key(hex(zeroblob(5000)) || 'x', zeroblob(5000)), bloom_key(hex(zeroblob(5000)) || 'X', zeroblob(5000)), 1, 0),
  (bloom_key(zeroblob(5000), 1), bloom_key(zeroblob(5000), 2), 0, 0),
  -- A BLOB that only starts like a key is just bytes.
  (substr(bloom_key('a', 'bc'), 1, 20), substr(bloom_key('a', 'bc'), 1, 20), 1, 1),
  (substr(bloom_key('a', 'bc'), 1, 20), substr(bloom_key('A', 'bc'), 1, 20), 0, 0),
  (substr(bloom_key('a', 5), 1, 20), substr(bloom_key('A', 5), 1, 20), 0, 0),
  (x'8a424c4d4b45590103010000006109', x'8a424c4d4b45590103010000004109', 0, 0);
SELECT 'wrong', rowid FROM rule
WHERE bloom_check(bloom_add(bloom_new(1, 1e-9), held), probe) IS NOT by_default
   OR bloom_check(bloom_add(bloom_new(1, 1e-9, 'binary'), held), probe) IS NOT by_binary;
SELECT count(*), sum(typeof(held) = 'blob') FROM rule;
--> 24|24
