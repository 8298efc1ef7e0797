-- How set.db was made. It needs keys.sql and support/numbers.sql.
CREATE VIRTUAL TABLE defaults USING bloom_set;
CREATE VIRTUAL TABLE grown USING bloom_set(n=3, fp=0.05, collation=nocase);
CREATE VIRTUAL TABLE strict USING bloom_set(n=1e8, fp=1e-9, collation=binary);
CREATE TABLE added AS
SELECT k FROM golden_keys WHERE k IS NOT NULL
UNION ALL SELECT 'Key ' || i FROM numbers WHERE i <= 1000;
INSERT INTO defaults SELECT k FROM added ORDER BY rowid;
INSERT INTO grown SELECT k FROM added ORDER BY rowid;
INSERT INTO strict SELECT k FROM added ORDER BY rowid;
