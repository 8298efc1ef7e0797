-- Lists the tables, views, indexes and triggers of the main database that belong to bloom, with the
-- module of each virtual table. The Python and Node packages both run this query. It reads only
-- sqlite_master, so it needs no extension.
--
-- An object must match by its text as well as by its name: an application may use any name that
-- bloom has not taken.
WITH
  -- What each module stores for a virtual table: the end of the object's name, and a piece of its text.
  parts(module, suffix, text) AS (VALUES
    ('bloom_set', 'state', '(id INTEGER PRIMARY KEY, version INTEGER, data BLOB)'),
    ('bloom_set', 'blocks', '(id INTEGER PRIMARY KEY, data BLOB)'),
    ('bloom_index', 'state', '(id INTEGER PRIMARY KEY, version INTEGER, data BLOB)'),
    ('bloom_index', 'rows', '(id INTEGER PRIMARY KEY, group_id INTEGER)'),
    ('bloom_index', 'groups', 'stripes INTEGER, checksum INTEGER, directory BLOB)'),
    ('bloom_index', 'stripes', '(id INTEGER PRIMARY KEY, data BLOB)'),
    ('bloom_skip', 'state', '(id INTEGER PRIMARY KEY, version INTEGER, data BLOB)'),
    ('bloom_skip', 'zones', 'row_count INTEGER, text_bytes INTEGER, checksum INTEGER)'),
    ('bloom_skip', 'keyblocks', '(id INTEGER PRIMARY KEY, data BLOB)'),
    ('bloom_skip', 'jsonblocks', '(id INTEGER PRIMARY KEY, data BLOB)'),
    ('bloom_skip', 'textstate', '(id INTEGER PRIMARY KEY, version INTEGER, data BLOB)'),
    ('bloom_skip', 'textrows', '(id INTEGER PRIMARY KEY, group_id INTEGER)'),
    ('bloom_skip', 'textgroups', 'stripes INTEGER, checksum INTEGER, directory BLOB)'),
    ('bloom_skip', 'textstripes', '(id INTEGER PRIMARY KEY, data BLOB)'),
    ('bloom_skip', 'boundary', '(bloom_start INTEGER,'),
    ('bloom_skip', 'waiting', '(id INTEGER PRIMARY KEY)'),
    ('bloom_skip', 'after_insert', ', bloom_token, bloom_start, new.'),
    ('bloom_skip', 'after_update', ', bloom_token, bloom_start, new.'),
    ('bloom_skip', 'guard', 'SET bloom_fault = '),
    ('bloom_skip', 'reload', 'SET bloom_fault = '),
    -- Format 1 of the skip table. Its tables outlast an upgrade.
    ('bloom_skip', 'tail', '(id INTEGER PRIMARY KEY, start INTEGER, waiting INTEGER)'),
    ('bloom_skip', 'keystate', '(id INTEGER PRIMARY KEY, version INTEGER, data BLOB)'),
    ('bloom_skip', 'keyrows', '(id INTEGER PRIMARY KEY, group_id INTEGER)'),
    ('bloom_skip', 'keygroups', 'stripes INTEGER, checksum INTEGER, directory BLOB)'),
    ('bloom_skip', 'keystripes', '(id INTEGER PRIMARY KEY, data BLOB)'),
    ('bloom_skip', 'seen', 'bloom_witness'),
    ('bloom_skip', 'inbox', ' AS SELECT 0 AS id, 0 AS next, 0 AS size WHERE 0'),
    ('bloom_skip', 'on_report', '_inbox" BEGIN '),
    ('bloom_skip', 'before_insert', '_inbox" VALUES (new.'),
    ('bloom_skip', 'after_insert', '_inbox" VALUES (new.'),
    ('bloom_skip', 'before_update', '_inbox" VALUES (new.'),
    ('bloom_skip', 'after_update', '_inbox" VALUES (new.'),
    ('bloom_skip', 'before_null', '_inbox" VALUES (new.'),
    ('bloom_skip', 'inputs', ' WHEN 0 BEGIN SELECT 0')),

  -- Some of our names end in a number, which `stem` leaves out.
  objects AS (SELECT *, lower(rtrim(name, '0123456789')) AS stem FROM main.sqlite_master),

  -- The parts of each virtual table whose text names a module.
  matches(owner, module, suffix, type, name) AS (
    SELECT owner.name, module, suffix, part.type, part.name
    FROM objects AS owner CROSS JOIN parts CROSS JOIN objects AS part
    WHERE owner.type = 'table' AND owner.rootpage = 0
      AND lower(owner.sql) GLOB '*using*[^a-z_(]' || module || '*'
      AND lower(owner.name) || '_' || suffix = CASE suffix WHEN 'seen' THEN part.stem ELSE lower(part.name) END
      AND instr(part.sql, text)),

  -- A module's name can also stand in a comment or an argument. So the table must have a part that
  -- only that module has, which is any but the state.
  owners(owner, module) AS (SELECT DISTINCT owner, module FROM matches WHERE suffix <> 'state')

SELECT 'table' AS type, owner AS name, module FROM owners
UNION
SELECT type, name, NULL FROM matches JOIN owners USING (owner, module)
UNION
-- A skip table's indexes hold no rows, and keep their names when it is renamed.
SELECT type, name, NULL FROM objects
WHERE type = 'index' AND (sql LIKE '% WHERE ''bloom'' < ''''' OR sql LIKE '% WHERE 0')
  AND (stem GLOB '*_columns' OR stem GLOB '*_rowids')
  AND 'bloom_skip' IN (SELECT module FROM owners)
ORDER BY type, name;
