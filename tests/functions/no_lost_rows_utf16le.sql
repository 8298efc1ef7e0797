-- Every pair of awkward values that SQLite calls equal passes a one-key filter, in UTF-16le.
PRAGMA encoding = 'UTF-16le';
.read tests/support/equal_keys.sql
ALTER TABLE equal_keys ADD COLUMN family DEFAULT 1;
PRAGMA encoding;
--> UTF-16le
.read tests/functions/common/lost_rows.sql
--> pairs of different types|1
--> lost by default|0
--> lost by binary|0
--> lost in composite keys|0
--> lost in intersections|0
--> wrong under exact|0
