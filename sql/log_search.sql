-- Searching log lines for any text, as grep -iF would, without reading them all.
.load ./bloom
SAVEPOINT recipe; -- the example leaves nothing behind; leave out TEMP and temp. in real use

CREATE TEMP TABLE logs(id INTEGER PRIMARY KEY, host TEXT, message TEXT);
CREATE VIRTUAL TABLE temp.logs_fast USING bloom_skip(logs, host, substrings(message));

WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 50000)
INSERT INTO logs(host, message)
SELECT 'web' || (i % 3), CASE
  WHEN i % 12001 = 0 THEN 'ERROR Connection refused by db' || (i % 2)
  WHEN i = 30000 THEN 'WARN disk 100% full on C:\logs_old'
  ELSE 'INFO GET /orders/' || (i * 7919 % 100000) || ' 200' END
FROM up;

-- The latest lines with a text, in any case of A to Z.
SELECT id, host, message FROM logs_fast('connection refused') ORDER BY id DESC LIMIT 2;
--> 48004|web1|ERROR Connection refused by db0
--> 36003|web0|ERROR Connection refused by db1

-- Several texts must all be there. Other terms narrow the search too.
SELECT id FROM logs_fast('refused', 'db1') WHERE host = 'web1' AND id > 10000;
--> 12001

-- Nothing needs escaping, so bind what the user typed as it is.
SELECT id FROM logs_fast('100% full on c:\logs_');
--> 30000
SELECT printf('read %d of %d zones', json_extract(info, '$.zones_read'), json_extract(info, '$.zones'))
FROM (SELECT bloom_table_info('logs_fast', 'temp') AS info);
--> read 1 of 48 zones

-- A list of alerts, each a search of its own.
CREATE TEMP TABLE alerts(text TEXT);
INSERT INTO alerts VALUES ('connection refused'), ('disk 100%'), ('out of memory');
SELECT text, count(id) FROM alerts LEFT JOIN logs_fast(alerts.text) GROUP BY text;
--> connection refused|4
--> disk 100%|1
--> out of memory|0

ROLLBACK TO recipe;
RELEASE recipe;
