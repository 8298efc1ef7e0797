-- How set2.db was made. It needs keys.sql and support/numbers.sql. Its set `drawn` has a random seed.
CREATE VIRTUAL TABLE drawn USING bloom_set;
CREATE VIRTUAL TABLE grown USING bloom_set(n=3, fp=0.05, collation=nocase, seed=1);
CREATE VIRTUAL TABLE strict USING bloom_set(n=1e8, fp=1e-9, collation=binary, seed=-2);
CREATE VIRTUAL TABLE sliding USING bloom_set(n=10, fp=1e-6, keep=3, seed=9223372036854775807);
CREATE TEMP TABLE added AS
SELECT k FROM golden_keys WHERE k IS NOT NULL
UNION ALL SELECT 'Key ' || i FROM numbers WHERE i <= 1000;
INSERT INTO drawn SELECT k FROM added ORDER BY rowid;
INSERT INTO grown SELECT k FROM added ORDER BY rowid;
INSERT INTO strict SELECT k FROM added ORDER BY rowid;

-- The first generation expires, which merges blocks. The last renews part of the one before.
INSERT INTO sliding SELECT -1000 - i FROM numbers WHERE i <= 3000;
INSERT INTO sliding(bloom_command) VALUES ('rotate');
INSERT INTO sliding SELECT 1000 + i FROM numbers WHERE i <= 100;
INSERT INTO sliding(bloom_command) VALUES ('rotate');
INSERT INTO sliding SELECT k FROM added ORDER BY rowid;
INSERT INTO sliding(bloom_command) VALUES ('rotate');
INSERT INTO sliding SELECT 'Key ' || i FROM numbers WHERE i BETWEEN 901 AND 1200;
