-- What a package must be able to do: a filter and each kind of table. The programs that run this
-- print the table `answers`.
CREATE TABLE events(id INTEGER PRIMARY KEY, user TEXT, message TEXT);
CREATE TABLE answers(answer TEXT);
WITH RECURSIVE numbers(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM numbers WHERE i < 5000)
INSERT INTO events SELECT i, 'user' || i, 'request ' || i || ' served' FROM numbers;

CREATE TABLE filters AS SELECT bloom_build(user) AS filter FROM events;
INSERT INTO answers
SELECT printf('filter: %d found, stranger %d', sum(bloom_check(filter, user)),
              bloom_check(filter, 'stranger'))
FROM filters, events;

CREATE VIRTUAL TABLE parts USING bloom_index;
INSERT INTO parts(rowid, filter)
SELECT id / 100, bloom_build(user, 100, 1e-6) FROM events GROUP BY id / 100;
INSERT INTO answers SELECT 'index: part ' || group_concat(rowid) FROM parts('user4321');

CREATE VIRTUAL TABLE seen USING bloom_set;
INSERT INTO seen SELECT user FROM events;
INSERT INTO answers
SELECT printf('set: %d found, stranger %d', count(*), EXISTS (SELECT 1 FROM seen('stranger')))
FROM events, seen(user);

SELECT answer FROM answers;
--> filter: 5000 found, stranger 0
--> index: part 43
--> set: 5000 found, stranger 0
