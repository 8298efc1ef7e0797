-- A term in the ON of a LEFT JOIN removes no row of an index to its left. SQLite before 3.51 offers
-- such a term to the index as if it did.
CREATE TABLE events(day INTEGER PRIMARY KEY, user TEXT);
INSERT INTO events VALUES (1, 'ann'), (2, 'bob'), (3, 'ann'), (4, 'cy');
CREATE VIRTUAL TABLE x USING bloom_index;
INSERT INTO x(rowid, filter)
SELECT day, bloom_add(bloom_new(9, 1e-9), user, CASE WHEN day > 1 THEN 'late' END) FROM events;
CREATE TABLE wanted(name TEXT);
INSERT INTO wanted VALUES ('ann'), ('nobody');

SELECT count(*), count(user) FROM x LEFT JOIN events ON day = x.rowid AND bloom_check(filter, 'ann');
--> 4|2
SELECT count(*), count(user) FROM x LEFT JOIN events ON day = x.rowid AND bloom_check(filter, 'none');
--> 4|0
SELECT count(*), count(user) FROM wanted CROSS JOIN x
LEFT JOIN events ON day = x.rowid AND bloom_check(filter, name);
--> 8|2
SELECT count(*), count(name) FROM x
LEFT JOIN wanted ON bloom_check(filter, 'bob') OR bloom_check(filter, 'cy');
--> 6|4
SELECT count(x.rowid), count(name) FROM events LEFT JOIN x ON x.rowid = day
LEFT JOIN wanted ON bloom_check(filter, 'bob');
--> 5|2

-- SQLite drops a join that cannot change the result, and the term with it.
SELECT x.rowid FROM x LEFT JOIN events ON day = x.rowid AND bloom_check(filter, 'cy') ORDER BY 1;
--> 1
--> 2
--> 3
--> 4

-- A bound value can choose another plan than the bare statement gets.
CREATE TABLE names(name TEXT COLLATE NOCASE, at INTEGER);
CREATE INDEX names_by_name ON names(name);
INSERT INTO names SELECT 'n' || day, day FROM events;
.parameter init
.parameter set :like "'n%'"
SELECT count(*), count(user) FROM names JOIN x ON x.rowid = at
LEFT JOIN events ON day = x.rowid AND bloom_check(filter, 'ann') WHERE name LIKE :like;
--> 4|2

INSERT INTO names WITH RECURSIVE up(i) AS (SELECT 5 UNION ALL SELECT i + 1 FROM up WHERE i < 500)
SELECT 'n' || i, 1 + i % 4 FROM up;
UPDATE x SET filter = bloom_add(filter, 'all');
ANALYZE;
.parameter set :like "'n1%'"
SELECT count(*), count(user) FROM names JOIN x ON x.rowid = at
LEFT JOIN events ON day = x.rowid AND bloom_check(filter, name)
WHERE bloom_check(filter, 'all') AND name LIKE :like;
--> 111|0

-- So can one that allows a partial index, with no outer join in sight.
CREATE TABLE jobs AS SELECT name, CASE WHEN rowid < 20 THEN 'open' ELSE 'done' END AS status FROM names;
INSERT INTO jobs VALUES ('bob', 'open');
CREATE INDEX open_jobs ON jobs(name) WHERE status = 'open';
ANALYZE;
.parameter set :status "'open'"
SELECT name FROM jobs JOIN x ON bloom_check(filter, name) WHERE x.rowid = 2 AND status = :status;
--> bob

-- One search inside another's key.
SELECT count(*), count(user) FROM x LEFT JOIN events ON day = x.rowid AND bloom_check(filter, 'cy')
WHERE bloom_check(filter, (SELECT 'all' FROM x y WHERE bloom_check(y.filter, 'bob')));
--> 4|1
SELECT count(*), count(user) FROM x((SELECT 'all' FROM x('bob')))
LEFT JOIN events ON day = x.rowid AND bloom_check(filter, 'cy');
--> 4|1

-- An OR in the ON of a join that SQLite drops.
SELECT count(*) FROM (SELECT x.rowid FROM (SELECT 1 FROM wanted LIMIT 1), x
LEFT JOIN events ON day = x.rowid AND (bloom_check(filter, 'bob') OR bloom_check(filter, 'cy')));
--> 4

-- A call on either side, and with the key NULL, which row 1 holds.
SELECT name, x.rowid FROM wanted LEFT JOIN x(name);
--> ann|1
--> ann|3
--> nobody|
SELECT x.rowid, user FROM x(NULL) LEFT JOIN events ON day = x.rowid + 1;
--> 1|bob

-- An OR of rowids must not cost a call its key.
SELECT rowid FROM x(NULL) WHERE rowid = 1 OR (rowid = 2 AND rowid > 0);
--> 1
SELECT count(*) FROM (SELECT name FROM wanted UNION ALL SELECT NULL) CROSS JOIN x(name)
WHERE x.rowid = 1 OR (x.rowid = 3 AND x.rowid > 0);
--> 3

-- Views and triggers.
CREATE VIEW joined AS SELECT user FROM x LEFT JOIN events ON day = x.rowid AND bloom_check(filter, 'ann');
CREATE TABLE counts AS SELECT count(*) AS n FROM joined;
CREATE TRIGGER recount AFTER INSERT ON wanted BEGIN INSERT INTO counts SELECT count(*) FROM joined; END;
INSERT INTO wanted VALUES ('zed');
SELECT group_concat(n) FROM counts;
--> 4,4

-- Both uses in one statement.
SELECT count(*), count(user) FROM x LEFT JOIN events ON day = x.rowid AND bloom_check(filter, 'ann')
WHERE bloom_check(filter, 'late') AND x.rowid < 4;
--> 2|1
