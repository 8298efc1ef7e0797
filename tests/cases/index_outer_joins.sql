-- A term in the ON of a LEFT JOIN removes no row of an index to its left. SQLite before 3.51 offers
-- such a term to the index as if it did.
CREATE TABLE events(day INTEGER PRIMARY KEY, user TEXT);
INSERT INTO events VALUES (1, 'ann'), (2, 'bob'), (3, 'ann'), (4, 'cy');
CREATE VIRTUAL TABLE x USING bloom_index;
INSERT INTO x(rowid, filter)
SELECT day, bloom_add(bloom_new(2, 1e-9), user, CASE WHEN day > 1 THEN 'late' END) FROM events;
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

-- Finding out leaves changes() alone.
CREATE TABLE seen(changed);
UPDATE names SET at = at;
INSERT INTO seen SELECT changes() FROM x WHERE bloom_check(filter, 'bob');
SELECT changed FROM seen;
--> 4

-- The SQL that runs may not show the join, and may start oddly.
CREATE VIEW joined AS SELECT user FROM x LEFT JOIN events ON day = x.rowid AND bloom_check(filter, 'ann');
CREATE TABLE counts AS SELECT count(*) AS n FROM joined;
CREATE TRIGGER recount AFTER INSERT ON wanted BEGIN INSERT INTO counts SELECT count(*) FROM joined; END;
INSERT INTO wanted VALUES ('zed');
SELECT group_concat(n) FROM counts;
--> 4,4
SELECT 'after an empty statement';; /* a comment */ ; SELECT count(*) FROM joined;
--> after an empty statement
--> 4

-- A plus sign keeps the term from the index, and so allows both uses in one statement.
SELECT count(*), count(user) FROM x LEFT JOIN events ON day = x.rowid AND bloom_check(+filter, 'ann')
WHERE bloom_check(filter, 'late') AND x.rowid < 4;
--> 2|1
