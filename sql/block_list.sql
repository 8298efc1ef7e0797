-- A block list of a million addresses in front of a slow lookup. The filter is small enough to
-- keep at hand; the list itself is consulted only on a "maybe".
.load ./bloom
SAVEPOINT recipe; -- the example leaves nothing behind

-- The slow lookup. In use it would be a large attached database or a remote service.
CREATE TEMP TABLE blocked(address TEXT PRIMARY KEY) WITHOUT ROWID;
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 1000000)
INSERT INTO blocked SELECT printf('10.%d.%d.%d', i * 13 >> 16, i * 13 >> 8 & 255, i * 13 & 255) FROM up;

CREATE TEMP TABLE filters(name TEXT PRIMARY KEY, filter BLOB);
INSERT INTO filters SELECT 'blocked', bloom_build(address, 1000000, 0.001) FROM blocked;
SELECT printf('the filter takes %.1f MB', length(filter) / 1e6) FROM filters;
--> the filter takes 1.8 MB

CREATE TEMP TABLE requests(address TEXT);
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 100000)
INSERT INTO requests SELECT printf('%d.%d.%d.%d', 10 + i % 5, i % 199, i % 251, i % 241) FROM up;

-- bloom_pin lets SQLite read the stored filter once instead of once for each request.
CREATE TEMP VIEW doubtful AS
SELECT address FROM requests
WHERE bloom_check((SELECT bloom_pin(filter) FROM filters WHERE name = 'blocked'), address);

SELECT printf('%d requests, %d slow lookups, %d blocked', (SELECT count(*) FROM requests), count(*),
              sum(EXISTS (SELECT 1 FROM blocked WHERE address = doubtful.address)))
FROM doubtful;
--> 100000 requests, 1657 slow lookups, 1545 blocked

SELECT 'without the filter', count(*) FROM requests JOIN blocked USING (address);
--> without the filter|1545

ROLLBACK TO recipe;
RELEASE recipe;
