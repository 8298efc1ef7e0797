-- A crawler's queue that takes each URL once. A fetched URL leaves the queue, and all that remains
-- of it is a few bytes in a bloom_set. At most one new URL in a million is wrongly skipped.
.load ./bloom
SAVEPOINT recipe; -- the example leaves nothing behind

-- In use, leave out TEMP and temp., so that the crawl survives a restart.
CREATE TEMP TABLE queue(id INTEGER PRIMARY KEY, url TEXT NOT NULL);
CREATE VIRTUAL TABLE temp.seen USING bloom_set(fp=1e-6, n=1e7);

-- The queue and the set change in one transaction, so a crash cannot leave a URL seen but not queued.
CREATE TEMP TRIGGER queue_once BEFORE INSERT ON queue BEGIN
  SELECT RAISE(IGNORE) FROM seen(new.url);
  INSERT INTO seen VALUES (new.url);
END;

-- A stand-in for the web: 10,000 pages, each with a link home and three others.
CREATE TEMP TABLE links(page TEXT, link TEXT, PRIMARY KEY (page, link)) WITHOUT ROWID;
WITH RECURSIVE up(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM up WHERE i < 9999)
INSERT OR IGNORE INTO links
SELECT 'https://example.com/' || i, 'https://example.com/' || ((column1 * i + column2) % 10000)
FROM up, (VALUES (0, 0), (3, 1), (3, 2), (3, 3));

INSERT INTO queue(url) VALUES ('https://example.com/0');

-- The crawler repeats this step: it fetches the oldest URL, and then, in one transaction, queues the
-- page's links and removes the URL.
INSERT INTO queue(url) SELECT link FROM links WHERE page = (SELECT url FROM queue ORDER BY id LIMIT 1);
SELECT changes() || ' of the first page''s 4 links are new';
--> 3 of the first page's 4 links are new
DELETE FROM queue WHERE id = (SELECT min(id) FROM queue);

-- Here a trigger takes the place of the crawler's loop.
CREATE TEMP TABLE steps(n);
CREATE TEMP TRIGGER step BEFORE INSERT ON steps BEGIN
  SELECT RAISE(IGNORE) WHERE NOT EXISTS (SELECT 1 FROM queue);
  INSERT INTO queue(url) SELECT link FROM links WHERE page = (SELECT url FROM queue ORDER BY id LIMIT 1);
  DELETE FROM queue WHERE id = (SELECT min(id) FROM queue);
END;
INSERT INTO steps SELECT 1 FROM links;
SELECT printf('%d pages fetched, %d left in the queue', 1 + count(*), (SELECT count(*) FROM queue)) FROM steps;
--> 10000 pages fetched, 0 left in the queue

-- Which of a batch of URLs are new? This asks without adding them.
WITH sitemap(url) AS (VALUES ('https://example.com/42'), ('https://example.com/about'))
SELECT url FROM sitemap WHERE NOT EXISTS (SELECT 1 FROM seen(sitemap.url));
--> https://example.com/about

ROLLBACK TO recipe;
RELEASE recipe;
