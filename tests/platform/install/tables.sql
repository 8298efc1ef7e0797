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

CREATE VIRTUAL TABLE events_fast USING bloom_skip(events, user, substrings(message));
UPDATE events SET user = 'moved' WHERE id = 7;
INSERT INTO events(user, message) VALUES ('moved', 'request 2345 refused');
INSERT INTO answers SELECT 'skip: ids ' || group_concat(id)
FROM (SELECT id FROM events_fast WHERE user = 'moved' ORDER BY id);
INSERT INTO answers SELECT 'text: ids ' || group_concat(id)
FROM (SELECT id FROM events_fast('REQUEST 2345') ORDER BY id);

SELECT answer FROM answers;
--> filter: 5000 found, stranger 0
--> index: part 43
--> set: 5000 found, stranger 0
--> skip: ids 7,5001
--> text: ids 2345,5001
