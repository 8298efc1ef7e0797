-- `make demo`: a filter over a real word list, a prefiltered join, skipped partitions, a skip
-- table and a set.
-- It reads Debian's wamerican-insane and wngerman, and leaves nothing behind.
.load ./bloom
.mode list
PRAGMA temp.cache_size = -200000; -- 200 MB holds every table, so that no query waits for the disk
SAVEPOINT demo;

.print "1. A filter of English words, probed with German ones"
CREATE TEMP TABLE english(word TEXT);
CREATE TEMP TABLE german(word TEXT);
.import /usr/share/dict/american-english-insane english
.import /usr/share/dict/ngerman german
CREATE TEMP TABLE dictionary AS SELECT bloom_build(word) AS filter FROM english;

SELECT printf('   words:    %d, in %.1f MB of text', count(*), sum(length(word)) / 1e6) FROM english;
SELECT printf('   filter:   %.2f MB, %d hashes, planned rate %.2f%%', length(filter) / 1e6,
              json_extract(bloom_info(filter), '$.hashes'), 100 * json_extract(bloom_info(filter), '$.fp'))
FROM dictionary;
SELECT printf('   lost:     %d', count(*)) FROM english
WHERE NOT bloom_check((SELECT bloom_pin(filter) FROM dictionary), word);
SELECT printf('   measured: %.2f%% of %d German words that are not English pass',
              100 * avg(bloom_check((SELECT bloom_pin(filter) FROM dictionary), word)), count(*))
FROM german WHERE lower(word) NOT IN (SELECT lower(word) FROM english);

.print
.print "2. A million searches joined to the 1% of words that are flagged"
CREATE TEMP TABLE words(word TEXT PRIMARY KEY, flagged INTEGER);
INSERT OR IGNORE INTO words SELECT word, rowid % 100 = 0 FROM english;
CREATE TEMP TABLE searches(id INTEGER PRIMARY KEY, hour INTEGER, word TEXT);
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 1000000)
INSERT INTO searches SELECT i, (i - 1) / 1000, word FROM up CROSS JOIN english
ON english.rowid = i * 7919 % (SELECT count(*) FROM english) + 1;

.timer on
SELECT '   plain:       ' || count(*) || ' rows' FROM searches JOIN words USING (word) WHERE flagged;
SELECT '   with IN:     ' || count(*) || ' rows' FROM searches JOIN words USING (word)
WHERE flagged AND searches.word IN (SELECT word FROM words WHERE flagged);
SELECT '   with bloom:  ' || count(*) || ' rows' FROM searches JOIN words USING (word)
WHERE flagged AND bloom_check((SELECT bloom_build(word) FROM words WHERE flagged), searches.word);
.timer off

.print
.print "3. One word among the searches, with a filter for each hour"
CREATE INDEX temp.searches_by_hour ON searches(hour);
CREATE VIRTUAL TABLE temp.hour_filters USING bloom_index;
INSERT INTO hour_filters(rowid, filter) SELECT hour, bloom_build(word) FROM searches GROUP BY hour;

.timer on
SELECT '   full scan:   ' || count(*) || ' rows' FROM searches WHERE word = 'bloom';
SELECT '   pruned:      ' || count(*) || ' rows'
FROM hour_filters('bloom') CROSS JOIN searches ON hour = hour_filters.rowid WHERE word = 'bloom';
.timer off
SELECT printf('   skipped:     %d of %d hours', hours - to_read, hours)
FROM (SELECT count(*) AS to_read FROM hour_filters('bloom')),
     (SELECT count(*) AS hours FROM hour_filters);

.print
.print "4. The same search, with a skip table that keeps its own filters"
CREATE VIRTUAL TABLE temp.searches_fast USING bloom_skip(searches, word);
.timer on
SELECT '   skip table:  ' || count(*) || ' rows' FROM searches_fast WHERE word = 'bloom';
.timer off
SELECT printf('   zones:       read %d of %d, with %.1f MB of filters', json_extract(info, '$.zones_read'),
              json_extract(info, '$.zones'), json_extract(info, '$.bytes') / 1e6)
FROM (SELECT bloom_table_info('searches_fast', 'temp') AS info);

.print
.print "5. English words that contain a text"
CREATE TEMP TABLE entries(id INTEGER PRIMARY KEY, word TEXT);
INSERT INTO entries(word) SELECT word FROM english;
CREATE VIRTUAL TABLE temp.entries_fast USING bloom_skip(entries, substrings(word));
.timer on
SELECT '   LIKE:        ' || count(*) || ' rows' FROM entries WHERE word LIKE '%blossom%';
SELECT '   substrings:  ' || count(*) || ' rows' FROM entries_fast('blossom');
.timer off

.print
.print "6. Have we seen this word before?"
CREATE VIRTUAL TABLE temp.seen USING bloom_set;
INSERT OR IGNORE INTO seen SELECT word FROM searches WHERE hour % 700 < 100;
SELECT printf('   new:         %d, in %.1f MB', changes(),
              json_extract(bloom_table_info('seen', 'temp'), '$.bytes') / 1e6);
SELECT printf('   distinct:    %d of %d', count(DISTINCT word), count(*)) FROM searches WHERE hour % 700 < 100;

ROLLBACK TO demo;
RELEASE demo;
