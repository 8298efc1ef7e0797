-- The functions work in views, triggers, indexes, generated columns, checks and defaults, also in
-- a schema that is not trusted, and after the database is opened again.
.open schema.db
.load ./bloom
PRAGMA trusted_schema = 0;
CREATE TABLE parts(
  id INTEGER PRIMARY KEY,
  f BLOB DEFAULT (bloom_new(100, 1e-6)) CHECK (bloom_info(f) IS NOT NULL),
  has_ann AS (bloom_check(f, 'ann')),
  with_bob AS (bloom_add(f, 'bob')) STORED);
CREATE INDEX by_cy ON parts(bloom_check(f, bloom_key('cy', 1)));
CREATE INDEX only_ann ON parts(id) WHERE bloom_check(f, 'ann');
CREATE TABLE visits(part, name);
CREATE TRIGGER keep AFTER INSERT ON visits BEGIN
  UPDATE parts SET f = bloom_add(f, new.name, bloom_key(new.name, 1)) WHERE id = new.part;
END;
CREATE VIEW everyone AS
SELECT bloom_union(f) AS any, bloom_intersect(f) AS each, (SELECT bloom_build(name) FROM visits) AS built,
       bloom_plan(1, 0.5), bloom_plan_bits(1, 64), bloom_version(), bloom_draw(bloom_new_bits(64, 1)),
       bloom_probes(bloom_pin(f), 1)
FROM parts;
INSERT INTO parts(id) VALUES (1), (2);
INSERT INTO visits VALUES (1, 'Ann'), (2, 'Cy');

.open schema.db
.load ./bloom
PRAGMA trusted_schema = 0;
SELECT id, has_ann, bloom_check(with_bob, 'bob'), bloom_check(f, 'bob') FROM parts;
--> 1|1|1|0
--> 2|0|1|0
SELECT id FROM parts INDEXED BY by_cy WHERE bloom_check(f, bloom_key('cy', 1)) = 1;
--> 2
SELECT id FROM parts INDEXED BY only_ann WHERE bloom_check(f, 'ann');
--> 1
SELECT bloom_check(any, 'cy'), bloom_check(each, 'cy'), bloom_check(built, 'ann') FROM everyone;
--> 1|0|1
PRAGMA integrity_check;
--> ok
