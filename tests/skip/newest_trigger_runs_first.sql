-- SQLite runs a table's newest trigger first. It does not document that, and a skip table relies on
-- it. The names are in no order, so that only their age can explain the result.
.open order.db
CREATE TABLE t(id INTEGER PRIMARY KEY, k, other);
CREATE TABLE ran(id INTEGER PRIMARY KEY, name);
CREATE TRIGGER m AFTER INSERT ON t BEGIN INSERT INTO ran(name) VALUES ('i1'); END;
CREATE TRIGGER dropped AFTER INSERT ON t BEGIN SELECT 1; END;
CREATE TRIGGER y AFTER UPDATE ON t BEGIN INSERT INTO ran(name) VALUES ('u1'); END;
CREATE TRIGGER z AFTER INSERT ON t BEGIN INSERT INTO ran(name) VALUES ('i2'); END;
CREATE TRIGGER b AFTER UPDATE OF k ON t BEGIN INSERT INTO ran(name) VALUES ('u2'); END;
DROP TRIGGER dropped;
CREATE TRIGGER a AFTER INSERT ON t WHEN new.k = 0 BEGIN INSERT INTO ran(name) VALUES ('i3'); END;
CREATE TRIGGER n AFTER UPDATE ON t BEGIN INSERT INTO ran(name) VALUES ('u3'); END;
.read tests/skip/common/fire_triggers.sql
--> i3 i2 i1 u3 u2 u1
.open order.db
.read tests/skip/common/fire_triggers.sql
--> i3 i2 i1 u3 u2 u1
VACUUM;
.read tests/skip/common/fire_triggers.sql
--> i3 i2 i1 u3 u2 u1
ALTER TABLE t RENAME TO u;
ALTER TABLE u RENAME other TO another;
ALTER TABLE u ADD more;
ALTER TABLE u RENAME TO t;
.read tests/skip/common/fire_triggers.sql
--> i3 i2 i1 u3 u2 u1
PRAGMA legacy_alter_table = ON;
ALTER TABLE t RENAME TO u;
ALTER TABLE u RENAME TO t;
.read tests/skip/common/fire_triggers.sql
--> i3 i2 i1 u3 u2 u1
BEGIN;
DROP TRIGGER m;
ROLLBACK;
.read tests/skip/common/fire_triggers.sql
--> i3 i2 i1 u3 u2 u1

-- In each kind of copy.
VACUUM INTO 'vacuumed.db';
.once dump.sql
.dump
.clone cloned.db
--> t... done
--> ran... done
--> m... done
--> y... done
--> z... done
--> b... done
--> a... done
--> n... done
.open vacuumed.db
.read tests/skip/common/fire_triggers.sql
--> i3 i2 i1 u3 u2 u1
.open cloned.db
.read tests/skip/common/fire_triggers.sql
--> i3 i2 i1 u3 u2 u1
.open restored.db
.read dump.sql
.read tests/skip/common/fire_triggers.sql
--> i3 i2 i1 u3 u2 u1
.open :memory:
ATTACH 'restored.db' AS other;
.read tests/skip/common/fire_triggers.sql
--> i3 i2 i1 u3 u2 u1
