-- A set with keep= holds the keys of its last generations, and forgets the rest.
.open window.db
.load ./bloom
.read tests/support/numbers.sql
CREATE VIRTUAL TABLE seen USING bloom_set(keep=3, seed=1);
CREATE VIEW held AS
SELECT group_concat(key, '') FROM (VALUES ('a'), ('b'), ('c'), ('d'), ('e')), seen(column1);
CREATE TEMP VIEW generations AS
SELECT substr(info, instr(info, '[')) FROM (SELECT rtrim(bloom_table_info('seen'), '}') AS info);
SELECT bloom_table_info('seen');
--> {"type":"bloom_set","format":2,"collation":"exact","n":100000,"fp":0.001,"keys":0,"layers":1,"bytes":11,"current_fp":0.0,"keep":3,"generations":[0,0,0]}

INSERT OR IGNORE INTO seen VALUES ('a'), ('b'), ('c');
INSERT INTO seen(bloom_command) VALUES ('rotate');
-- A repeat is not counted as new, but is renewed. SQLite keeps what the ignored row wrote, in a
-- statement of one row or of several, inside a transaction or outside.
INSERT OR IGNORE INTO seen VALUES ('a');
SELECT changes();
--> 0
INSERT INTO seen(bloom_command) VALUES ('ROTATE');
BEGIN;
INSERT OR IGNORE INTO seen VALUES ('d'), ('b'), ('b');
SELECT changes();
--> 1
COMMIT;
SELECT * FROM held, generations;
--> abcd|[2,1,3]
-- Asking has not renewed 'c'.
INSERT INTO seen(bloom_command) VALUES ('rotate');
SELECT * FROM held, generations;
--> abd|[0,2,1]
INSERT OR IGNORE INTO seen VALUES ('c');
SELECT changes();
--> 1
-- A plain INSERT renews too.
INSERT INTO seen VALUES ('d');
INSERT INTO seen(bloom_command) VALUES ('rotate'), ('rotate');
SELECT *, bloom_index_check('seen') FROM held, generations;
--> cd|[0,0,2]|ok

-- A rotation is part of the transaction, and leaves last_insert_rowid() alone.
CREATE TABLE days(day INTEGER PRIMARY KEY);
BEGIN;
INSERT INTO days VALUES (77);
INSERT INTO seen VALUES ('e');
SAVEPOINT midnight;
INSERT OR IGNORE INTO seen(bloom_command) VALUES ('rotate');
SELECT *, changes(), last_insert_rowid() FROM held;
--> e|1|77
ROLLBACK TO midnight;
SELECT * FROM held, generations;
--> cde|[1,0,2]
INSERT INTO seen(bloom_command) VALUES ('rotate');
ROLLBACK;
SELECT * FROM held, generations;
--> cd|[0,0,2]

-- A trigger may rotate, and clearing keeps the window.
CREATE TRIGGER new_day AFTER INSERT ON days BEGIN
  INSERT INTO seen(bloom_command) VALUES ('rotate');
END;
INSERT INTO seen(key, bloom_command) VALUES (NULL, 'clear'), ('a', NULL);
INSERT INTO days VALUES (1), (2);
SELECT * FROM held, generations;
--> a|[0,0,1]

-- Keys that an older generation wrongly passes are not new, but are held for their own full time.
CREATE VIRTUAL TABLE loose USING bloom_set(keep=2, n=1, fp=0.9, seed=1);
INSERT INTO loose SELECT -i FROM numbers WHERE i <= 50;
INSERT INTO loose(bloom_command) VALUES ('rotate');
CREATE TEMP TABLE mistaken AS SELECT i FROM numbers, loose(i) WHERE i <= 5000;
INSERT OR IGNORE INTO loose SELECT i FROM mistaken;
SELECT changes(), count(*) > 500 FROM mistaken;
--> 0|1
INSERT INTO loose(bloom_command) VALUES ('rotate');
SELECT count(*), bloom_index_check('loose') FROM mistaken WHERE NOT EXISTS (SELECT 1 FROM loose(i));
--> 0|ok

-- The shortest and the longest window.
CREATE VIRTUAL TABLE shortest USING bloom_set(keep=1, seed=1);
INSERT INTO shortest(key, bloom_command) VALUES ('a', NULL), (NULL, 'rotate'), ('b', NULL);
SELECT (SELECT count(*) FROM shortest('a')), (SELECT count(*) FROM shortest('b'));
--> 0|1
CREATE VIRTUAL TABLE longest USING bloom_set(keep=100, fp=1e-9, seed=1);
INSERT INTO longest(key, bloom_command)
SELECT CASE WHEN i % 10 > 0 THEN i END, CASE WHEN i % 10 = 0 THEN 'rotate' END FROM numbers WHERE i < 1500;
SELECT min(i), max(i), count(*), bloom_index_check('longest') FROM numbers, longest(i) WHERE i < 2000;
--> 501|1499|900|ok

-- The generations outlast the connection.
.open window.db
.load ./bloom
SELECT * FROM held;
--> a
INSERT INTO days VALUES (3);
SELECT count(*) FROM seen('a');
--> 0
