-- Find the rows that have no match in another table. The filter rules out a match for most of them,
-- and only a "maybe" needs the lookup. Keep the NOT EXISTS: a "maybe" can still have no match.
.load ./bloom
SAVEPOINT recipe; -- the example leaves nothing behind

CREATE TEMP TABLE crawled(url TEXT PRIMARY KEY);
CREATE TEMP TABLE found(url TEXT);
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 20000)
INSERT INTO crawled SELECT 'https://example.com/page/' || (i * 20) FROM up;
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 100000)
INSERT INTO found SELECT 'https://example.com/page/' || i FROM up;

SELECT 'plain', count(*) FROM found WHERE NOT EXISTS (SELECT 1 FROM crawled WHERE url = found.url);
--> plain|95000

SELECT 'prefiltered', count(*) FROM found
WHERE NOT bloom_check((SELECT bloom_build(url) FROM crawled), found.url)
   OR NOT EXISTS (SELECT 1 FROM crawled WHERE url = found.url);
--> prefiltered|95000

ROLLBACK TO recipe;
RELEASE recipe;
