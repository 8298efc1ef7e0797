-- Finds the pairs of values from equal_keys that SQLite calls equal, in columns of every type and
-- collation, and counts those that a filter of one of them fails to pass for the other.
-- Only pairs of rows with the same `family` are compared.
CREATE TABLE types(type);
INSERT INTO types VALUES ('BLOB'), ('INTEGER'), ('REAL'), ('NUMERIC'), ('TEXT');
CREATE TABLE collations(collation);
INSERT INTO collations VALUES ('BINARY'), ('NOCASE'), ('RTRIM');
-- A unary + takes a column's affinity away, so that the other side's applies to it.
CREATE TABLE operators(test);
INSERT INTO operators VALUES
  ('a.v = b.v'), ('a.v IS b.v'), ('a.v = +b.v'), ('a.v IN (+b.v, b.v, NULL)'),
  ('a.v IN (SELECT v FROM $right WHERE id = b.id)'),
  ('a.v IN (SELECT +v FROM $right WHERE id = b.id)');
-- Many joins find the same pair. The id, made of the columns' types and the rows' ids, keeps it once.
CREATE TABLE found(id INTEGER PRIMARY KEY, collation, a, b);

-- The left column's collation decides a comparison, so the right one's need not vary.
.output generated.sql
SELECT printf('CREATE TABLE %s_%s(id INTEGER PRIMARY KEY, family, v %s COLLATE %s);
               INSERT INTO %s_%s SELECT id, family, v FROM equal_keys;
               CREATE INDEX %s_%s_family ON %s_%s(family);',
              type, collation, type, collation, type, collation, type, collation, type, collation)
FROM types, collations;
CREATE TEMP VIEW joins AS
SELECT collation, replace(printf(
  'INSERT OR IGNORE INTO found SELECT (%d << 40) + (b.id << 20) + a.id, %Q, a.v, b.v
   FROM $right b CROSS JOIN %s_%s a ON a.family = b.family WHERE %s;',
  l.rowid * 100 + r.rowid * 10 + (collation = 'BINARY'), collation, l.type, collation, test),
  '$right', r.type || '_BINARY') AS sql
FROM types l, collations, types r, operators;
SELECT sql FROM joins;
-- An index compares by its own route.
SELECT printf('DROP INDEX %s_%s_family; CREATE INDEX %s_%s_v ON %s_%s(family, v);',
              type, collation, type, collation, type, collation)
FROM types, collations;
SELECT sql FROM joins;
.output stdout
.read generated.sql

-- bloom_key(v) is an exact image of v, type and all, so this drops only true repeats.
CREATE TABLE pairs AS
SELECT max(collation = 'BINARY') AS is_binary, a, b
FROM (SELECT collation, a, b FROM found UNION ALL SELECT collation, b, a FROM found)
GROUP BY bloom_key(a), bloom_key(b);

SELECT 'pairs of different types', sum(typeof(a) <> typeof(b)) > 200 FROM pairs;
SELECT 'lost by default', count(*) FROM pairs
WHERE NOT bloom_check((SELECT bloom_build(k, 1, 1e-9) FROM (SELECT a AS k)), b);
SELECT 'lost by binary', count(*) FROM pairs
WHERE is_binary AND NOT bloom_check(bloom_add(bloom_new(1, 1e-9, 'binary'), a), b);
SELECT 'lost in composite keys', count(*) FROM pairs
WHERE NOT bloom_check(bloom_add(bloom_new(1, 1e-9), bloom_key(7, a, 'x')), bloom_key('7', b, 'X '))
   OR NOT bloom_check(bloom_add(bloom_new(1, 1e-9), bloom_key(a, b)), bloom_key(b, a))
   OR NOT bloom_check(bloom_add(bloom_new(1, 1e-9), bloom_key(1, 2, 3, 4, 5, 6, 7, 8, a)),
                      bloom_key(1, 2, 3, 4, 5, 6, 7, 8, b))
   OR is_binary AND NOT bloom_check(bloom_add(bloom_new(1, 1e-9, 'binary'), bloom_key(a, 'x')),
                                    bloom_key(b, 'x'));
SELECT 'lost in intersections', count(*) FROM pairs
WHERE NOT bloom_check(bloom_intersect(bloom_add(bloom_new(1, 1e-9), a),
                                      bloom_add(bloom_new(1, 1e-9), b)), b);
-- Under 'exact' the rule holds both ways. Ill-formed UTF-16 can differ and still be read as the
-- same UTF-8, which bloom_key shows.
SELECT 'wrong under exact', count(*) FROM equal_keys a JOIN equal_keys b USING (family)
WHERE (a.v IS b.v OR bloom_key(a.v) = bloom_key(b.v))
  <> bloom_check(bloom_add(bloom_new_bits(1024, 12, 'exact'), a.v), b.v);
