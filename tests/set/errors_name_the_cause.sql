-- What bloom_set refuses, and how it says so.
CREATE VIRTUAL TABLE bad USING bloom_set(fp=5);
--> Error: bloom_set: fp must be at least 1e-9 and below 1 (0.01 is 1%), got 5
CREATE VIRTUAL TABLE bad USING bloom_set(fp=0);
--> Error: bloom_set: fp must be at least 1e-9 and below 1 (0.01 is 1%), got 0
CREATE VIRTUAL TABLE bad USING bloom_set(fp=9.9e-10);
--> Error: bloom_set: fp must be at least 1e-9 and below 1 (0.01 is 1%), got 9.9e-10
CREATE VIRTUAL TABLE bad USING bloom_set(fp=1%);
--> Error: bloom_set: fp must be at least 1e-9 and below 1 (0.01 is 1%), got 1%
CREATE VIRTUAL TABLE bad USING bloom_set(fp=);
--> Error: bloom_set: fp must be at least 1e-9 and below 1 (0.01 is 1%), got nothing
CREATE VIRTUAL TABLE bad USING bloom_set(n=-1);
--> Error: bloom_set: n must be a number of keys from 0 to 100000000000000 at this fp, got -1
CREATE VIRTUAL TABLE bad USING bloom_set(n=1e999);
--> Error: bloom_set: n must be a number of keys from 0 to 100000000000000 at this fp, got 1e999
CREATE VIRTUAL TABLE bad USING bloom_set(n=1e9, fp=1e-9);
--> Error: bloom_set: n must be a number of keys from 0 to 100000000 at this fp, got 1e9
CREATE VIRTUAL TABLE bad USING bloom_set(n=1,000,000);
--> Error: bloom_set: the options are fp=, n=, collation=, keep= and seed=, got 000
CREATE VIRTUAL TABLE bad USING bloom_set(collation=unicode);
--> Error: bloom_set: collation must be 'exact', 'binary', 'nocase' or 'rtrim', got unicode
CREATE VIRTUAL TABLE bad USING bloom_set(url TEXT);
--> Error: bloom_set: the options are fp=, n=, collation=, keep= and seed=, got url TEXT
CREATE VIRTUAL TABLE bad USING bloom_set(rate=0.1);
--> Error: bloom_set: the options are fp=, n=, collation=, keep= and seed=, got rate=
CREATE VIRTUAL TABLE bad USING bloom_set(fp=0.1, FP=0.2);
--> Error: bloom_set: fp is given twice
CREATE VIRTUAL TABLE bad USING bloom_set(keep=0);
--> Error: bloom_set: keep must be a whole number of generations from 1 to 100, got 0
CREATE VIRTUAL TABLE bad USING bloom_set(keep=101);
--> Error: bloom_set: keep must be a whole number of generations from 1 to 100, got 101
CREATE VIRTUAL TABLE bad USING bloom_set(keep=1.5);
--> Error: bloom_set: keep must be a whole number of generations from 1 to 100, got 1.5
CREATE VIRTUAL TABLE bad USING bloom_set(keep=7 days);
--> Error: bloom_set: keep must be a whole number of generations from 1 to 100, got 7 days
CREATE VIRTUAL TABLE bad USING bloom_set(n=1e8, fp=1e-9, keep=4);
--> Error: bloom_set: n must be a number of keys from 0 to 25000000 at this fp and keep, got 1e8

-- No error shows a seed, however it was mistyped.
CREATE VIRTUAL TABLE bad USING bloom_set(seed=);
--> Error: bloom_set: seed must be a signed 64-bit integer, written in decimal
CREATE VIRTUAL TABLE bad USING bloom_set(seed=hunter2);
--> Error: bloom_set: seed must be a signed 64-bit integer, written in decimal
CREATE VIRTUAL TABLE bad USING bloom_set(seed=0x5151);
--> Error: bloom_set: seed must be a signed 64-bit integer, written in decimal
CREATE VIRTUAL TABLE bad USING bloom_set(seed=5151.5);
--> Error: bloom_set: seed must be a signed 64-bit integer, written in decimal
CREATE VIRTUAL TABLE bad USING bloom_set(seed=9223372036854775808);
--> Error: bloom_set: seed must be a signed 64-bit integer, written in decimal
CREATE VIRTUAL TABLE bad USING bloom_set(seed=5151 fp=0.1);
--> Error: bloom_set: seed must be a signed 64-bit integer, written in decimal
CREATE VIRTUAL TABLE bad USING bloom_set(seed=00000000000000000000000000000000000000000000005151);
--> Error: bloom_set: seed must be a signed 64-bit integer, written in decimal
CREATE VIRTUAL TABLE bad USING bloom_set(seed=5151, SEED=5151);
--> Error: bloom_set: seed is given twice
CREATE VIRTUAL TABLE bad USING bloom_set(seed 5151);
--> Error: bloom_set: the options are fp=, n=, collation=, keep= and seed=
CREATE VIRTUAL TABLE bad USING bloom_set(seed=5,151,151);
--> Error: bloom_set: the options are fp=, n=, collation=, keep= and seed=
CREATE VIRTUAL TABLE bad USING bloom_set(hash_seed=5151);
--> Error: bloom_set: the options are fp=, n=, collation=, keep= and seed=
CREATE VIRTUAL TABLE bad USING bloom_set(sede=5151);
--> Error: bloom_set: the options are fp=, n=, collation=, keep= and seed=, got sede=
CREATE VIRTUAL TABLE bad USING bloom_set(fp=0.1 seed=5151);
--> Error: bloom_set: fp must be at least 1e-9 and below 1 (0.01 is 1%)
CREATE VIRTUAL TABLE bad USING bloom_set(keep=7 sede=5151);
--> Error: bloom_set: keep must be a whole number of generations from 1 to 100, got 7 sede=
SELECT count(*) FROM sqlite_master;
--> 0

CREATE VIRTUAL TABLE seen USING bloom_set;
INSERT INTO seen VALUES ('a');
SELECT * FROM seen;
--> Error: bloom_set: seen stores no keys to list, count, update or delete; test one with FROM seen(t.x), or empty it by inserting 'clear' as its bloom_command
SELECT count(*) FROM seen;
--> Error: bloom_set: seen stores no keys to list, count, update or delete; test one with FROM seen(t.x), or empty it by inserting 'clear' as its bloom_command
DELETE FROM seen;
--> Error: bloom_set: seen stores no keys to list, count, update or delete; test one with FROM seen(t.x), or empty it by inserting 'clear' as its bloom_command
SELECT 'a' IN seen;
--> Error: bloom_set: seen stores no keys to list, count, update or delete; test one with FROM seen(t.x), or empty it by inserting 'clear' as its bloom_command
-- Inside the call, a bare `key` is the set's own column.
SELECT key FROM (SELECT 'a' AS key) WHERE NOT EXISTS (SELECT 1 FROM seen(key));
--> Error: bloom_set: seen stores no keys to list, count, update or delete; test one with FROM seen(t.x), or empty it by inserting 'clear' as its bloom_command
SELECT 1 FROM seen WHERE key = 'a';
--> Error: bloom_set: seen stores no keys to compare, update or delete; in place of WHERE key = x, write FROM seen(x)
UPDATE seen SET key = 'b' WHERE key IN ('a', 'c');
--> Error: bloom_set: seen stores no keys to compare, update or delete; in place of WHERE key = x, write FROM seen(x)
DELETE FROM seen WHERE bloom_sought = 'a';
--> Error: bloom_set: seen cannot update or delete a key, since other keys may share what it stored; empty it by inserting 'clear' as its bloom_command
UPDATE OR IGNORE seen SET key = 'b' WHERE bloom_sought = 'a';
--> Error: bloom_set: seen cannot update or delete a key, since other keys may share what it stored; empty it by inserting 'clear' as its bloom_command
SELECT 1 FROM seen('a', 1);
--> Error: bloom_set: seen takes one key; for several parts write seen(bloom_key(a, b))

INSERT OR IGNORE INTO seen(bloom_command) VALUES ('clear all');
--> Error: bloom_set: the commands are 'clear' and 'rotate', got 'clear all'
INSERT OR IGNORE INTO seen(bloom_command) VALUES ('rotate');
--> Error: bloom_set: seen has no generations to rotate, since it was created without keep=
INSERT INTO seen(key, bloom_command) VALUES ('b', 'clear');
--> Error: bloom_set: a row for seen is a key alone, or a bloom_command alone
INSERT INTO seen(rowid) VALUES (5);
--> Error: bloom_set: a row for seen is a key alone, or a bloom_command alone
INSERT INTO seen(bloom_sought) VALUES ('b');
--> Error: bloom_set: a row for seen is a key alone, or a bloom_command alone
SELECT (SELECT count(*) FROM seen('a')), (SELECT count(*) FROM seen('b')), bloom_index_check('seen');
--> 1|0|ok
