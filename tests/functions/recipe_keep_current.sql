-- The triggers of sql/keep_current.sql, cut from the recipe itself, lose no row.
.mode list
CREATE TABLE recipe AS
SELECT substr(text, 1, instr(text, '-- Write as you like') - 1) AS setup
FROM (SELECT replace(CAST(readfile('sql/keep_current.sql') AS TEXT), '.load', '--') AS text);
SELECT writefile('index.sql', setup) > 0,
       writefile('plain.sql', replace(setup, 'VIRTUAL TABLE temp.day_filters USING bloom_index',
                                      'TEMP TABLE day_filters(day INTEGER PRIMARY KEY, filter BLOB)')) > 0
FROM recipe;
--> 1|1

.read index.sql
.read tests/functions/common/write_events.sql
--> Error: UNIQUE constraint failed: events.id
--> Error: the day must be an integer
--> 10 rows, 0 lost in 20 counts, 0 filters not built
ROLLBACK;

.read plain.sql
SELECT count(*) FROM sqlite_temp_master WHERE sql LIKE '%VIRTUAL%';
--> 0
.read tests/functions/common/write_events.sql
--> Error: UNIQUE constraint failed: events.id
--> Error: the day must be an integer
--> 10 rows, 0 lost in 20 counts, 0 filters not built
