-- What bloom_skip refuses. Each message gives the cause and the fix, and nothing is created.
CREATE TABLE t(id INTEGER PRIMARY KEY, a, b);
CREATE VIEW a_view AS SELECT * FROM t;
CREATE VIRTUAL TABLE virtual USING bloom_index;
CREATE TABLE no_key(a);
CREATE TABLE no_rowid(id INTEGER PRIMARY KEY, a) WITHOUT ROWID;
CREATE TABLE hidden_rowid(rowid, _rowid_, oid, a);
CREATE TABLE clash(id INTEGER PRIMARY KEY, a, bloom_command);
CREATE TABLE wide(id INTEGER PRIMARY KEY, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q);
CREATE TABLE taken_zones(mine);
CREATE TABLE busy_waiting(mine);
CREATE TRIGGER used_after_update AFTER UPDATE ON no_key BEGIN SELECT 1; END;
CREATE TEMP TABLE elsewhere(id INTEGER PRIMARY KEY, a);
CREATE TEMP TABLE at_first AS SELECT name, sql FROM sqlite_master;

-- The table.
CREATE VIRTUAL TABLE x USING bloom_skip;
--> Error: bloom_skip: needs a table and a column, as in bloom_skip(table, column, ...)
CREATE VIRTUAL TABLE x USING bloom_skip(missing, a);
--> Error: bloom_skip: schema main has no table named missing; a skip table must be in the schema of its table
CREATE VIRTUAL TABLE x USING bloom_skip(elsewhere, a);
--> Error: bloom_skip: schema main has no table named elsewhere; a skip table must be in the schema of its table
CREATE VIRTUAL TABLE x USING bloom_skip(temp.elsewhere, a);
--> Error: bloom_skip: it must be in the schema of its table: create it as temp.x
CREATE VIRTUAL TABLE x USING bloom_skip(a_view, a);
--> Error: bloom_skip: a_view is a view, whose changes no trigger can see; name an ordinary table
CREATE VIRTUAL TABLE x USING bloom_skip(virtual, filter);
--> Error: bloom_skip: virtual is a virtual table, whose changes no trigger can see; name an ordinary table
CREATE VIRTUAL TABLE x USING bloom_skip(no_rowid, a);
--> Error: bloom_skip: no_rowid is WITHOUT ROWID, and a skip table reads rows by ranges of rowids
CREATE VIRTUAL TABLE x USING bloom_skip(hidden_rowid, a);
--> Error: bloom_skip: hidden_rowid has columns named rowid, _rowid_ and oid, which hide its rowid; rename one, or give it an INTEGER PRIMARY KEY
CREATE VIRTUAL TABLE x USING bloom_skip(clash, a);
--> Error: bloom_skip: duplicate column name: bloom_command

-- The columns.
CREATE VIRTUAL TABLE x USING bloom_skip(t);
--> Error: bloom_skip: needs a table and a column, as in bloom_skip(table, column, ...)
CREATE VIRTUAL TABLE x USING bloom_skip(t, rows=10);
--> Error: bloom_skip: needs a table and a column, as in bloom_skip(table, column, ...)
CREATE VIRTUAL TABLE x USING bloom_skip(t, missing);
--> Error: bloom_skip: t has no column named missing
CREATE VIRTUAL TABLE x USING bloom_skip(t, a, A);
--> Error: bloom_skip: A is listed twice
CREATE VIRTUAL TABLE x USING bloom_skip(t, lower(a));
--> Error: bloom_skip: expected a column, substrings(column), json(column) or option=value, got lower(a); for an expression, add a generated column and list that
CREATE VIRTUAL TABLE x USING bloom_skip(t, a COLLATE NOCASE);
--> Error: bloom_skip: expected a column, substrings(column), json(column) or option=value, got a COLLATE NOCASE; for an expression, add a generated column and list that
CREATE VIRTUAL TABLE x USING bloom_skip(t, a b);
--> Error: bloom_skip: expected a column, substrings(column), json(column) or option=value, got a b; for an expression, add a generated column and list that
CREATE VIRTUAL TABLE x USING bloom_skip(t, substrings(missing));
--> Error: bloom_skip: t has no column named missing
CREATE VIRTUAL TABLE x USING bloom_skip(t, substrings());
--> Error: bloom_skip: expected a column, substrings(column), json(column) or option=value, got substrings(); for an expression, add a generated column and list that
CREATE VIRTUAL TABLE x USING bloom_skip(t, substrings(a, b));
--> Error: bloom_skip: expected a column, substrings(column), json(column) or option=value, got substrings(a, b); for an expression, add a generated column and list that
CREATE VIRTUAL TABLE x USING bloom_skip(t, substrings(a), substrings(b));
--> Error: bloom_skip: only one column can have substrings(); give substrings(b) a skip table of its own, or list a generated column that joins the two
CREATE VIRTUAL TABLE x USING bloom_skip(wide, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q);
--> Error: bloom_skip: at most 16 columns can be listed; put the rest in a second skip table

-- The options.
CREATE VIRTUAL TABLE x USING bloom_skip(t, a, size=10);
--> Error: bloom_skip: the options are rows=, fp= and refresh=, got size=10
CREATE VIRTUAL TABLE x USING bloom_skip(t, a, rows=10, ROWS=20);
--> Error: bloom_skip: rows is given twice
CREATE VIRTUAL TABLE x USING bloom_skip(t, a, rows=0);
--> Error: bloom_skip: rows must be a whole number from 1 to 65536, got '0'
CREATE VIRTUAL TABLE x USING bloom_skip(t, a, rows=65537);
--> Error: bloom_skip: rows must be a whole number from 1 to 65536, got '65537'
CREATE VIRTUAL TABLE x USING bloom_skip(t, a, rows=1.5);
--> Error: bloom_skip: rows must be a whole number from 1 to 65536, got '1.5'
CREATE VIRTUAL TABLE x USING bloom_skip(t, a, rows=many);
--> Error: bloom_skip: rows must be a whole number from 1 to 65536, got 'many'
CREATE VIRTUAL TABLE x USING bloom_skip(t, a, rows=);
--> Error: bloom_skip: rows must be a whole number from 1 to 65536, got ''
CREATE VIRTUAL TABLE x USING bloom_skip(t, a, fp=0);
--> Error: bloom_skip: fp must be from 1e-9 to below 1 (0.01 is 1%), got '0'
CREATE VIRTUAL TABLE x USING bloom_skip(t, a, fp=1);
--> Error: bloom_skip: fp must be from 1e-9 to below 1 (0.01 is 1%), got '1'
CREATE VIRTUAL TABLE x USING bloom_skip(t, a, fp=1e-10);
--> Error: bloom_skip: fp must be from 1e-9 to below 1 (0.01 is 1%), got '1e-10'
CREATE VIRTUAL TABLE x USING bloom_skip(t, a, fp=1%);
--> Error: bloom_skip: fp must be from 1e-9 to below 1 (0.01 is 1%), got '1%'
CREATE VIRTUAL TABLE x USING bloom_skip(t, a, refresh=never);
--> Error: bloom_skip: refresh must be auto or manual, got 'never'

-- A name that it needs is taken, also inside a transaction.
CREATE VIRTUAL TABLE taken USING bloom_skip(t, a);
--> Error: bloom_skip: taken needs the name taken_zones, which another table has; rename or drop that one
BEGIN;
CREATE VIRTUAL TABLE busy USING bloom_skip(t, a);
--> Error: bloom_skip: busy needs the name busy_waiting, which another table has; rename or drop that one
CREATE VIRTUAL TABLE used USING bloom_skip(t, a);
--> Error: bloom_skip: used needs the name used_after_update, which another trigger has; drop that one
COMMIT;

SELECT count(*) = (SELECT count(*) FROM at_first), sum((name, sql) NOT IN (SELECT * FROM at_first))
FROM sqlite_master;
--> 1|0

-- The limits themselves are allowed.
CREATE VIRTUAL TABLE least USING bloom_skip(t, a, rows=1, fp=1e-9);
CREATE VIRTUAL TABLE most USING bloom_skip(wide, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, rows=65536, fp=0.999);
INSERT INTO t(a) VALUES (1), (2), (3);
INSERT INTO wide(p) VALUES (1), (2), (3);
INSERT INTO most(bloom_command) VALUES ('refresh');
SELECT least.id, most.id FROM least, most WHERE least.a = 2 AND most.p = 3;
--> 2|3

-- A call needs a substrings column.
SELECT * FROM least('text');
--> Error: bloom_skip: least has no substrings(column) for a call to search; create it with one, or search its columns with WHERE

-- Without its base table it has no answer to give.
DROP TABLE t;
SELECT * FROM least;
--> Error: bloom_skip: least cannot find its table t; if that is gone or has a new name, drop least and create it again
INSERT INTO least(bloom_command) VALUES ('rebuild');
--> Error: bloom_skip: least cannot find its table t; if that is gone or has a new name, drop least and create it again
