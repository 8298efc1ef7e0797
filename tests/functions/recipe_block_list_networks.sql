-- A client of sql/block_list.sql finds exactly the addresses that lie in a listed network.
.read tests/functions/common/block_list_steps.sql

-- The file holds the keys that the recipe's opening comment gives, and no others.
INSERT INTO list VALUES ('0.0.0.0 Ads.Example.com.' || char(10) || '192.0.2.1/32' || char(10) || '198.51.100.9/24');
.read publish.sql
--> the filter of 3 entries takes 0 KB
SELECT readfile('example_block_list.bloom') = bloom_build(column1, NULL, 0.00003)
FROM (VALUES ('ads.example.com'), ('192.0.2.1'), ('198.51.100.0/24'), ('/24'));
--> 1

-- A name covers only itself, and a name that starts like an address is in no network.
.read client.sql
INSERT INTO requests VALUES (' ADS.example.COM. '), ('www.ads.example.com'), ('example.com'),
  ('198.51.100.1.example.com'), ('198.51.100.1'), ('1...'), (''), (NULL);
SELECT quote(host), key FROM maybe_blocked ORDER BY host;
--> ' ADS.example.COM. '|ads.example.com
--> '198.51.100.1'|198.51.100.0/24
.read drop_client.sql

-- Scattered networks of each length from 8 to 32, and the addresses on both sides of their ends.
CREATE TABLE networks AS
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 200)
SELECT address, bits, address - address % size AS low, address - address % size + size - 1 AS high
FROM (SELECT i * 2654435761 % 4294967296 AS address, 8 + i % 25 AS bits, 1 << (24 - i % 25) AS size FROM up);
CREATE TABLE edges AS
SELECT address, printf('%d.%d.%d.%d', address / 16777216, address / 65536 % 256, address / 256 % 256, address % 256) AS text
FROM (SELECT address FROM networks UNION SELECT low FROM networks UNION SELECT low - 1 FROM networks
      UNION SELECT high FROM networks UNION SELECT high + 1 FROM networks)
WHERE address BETWEEN 0 AND 4294967295;

INSERT INTO list SELECT group_concat(text || '/' || bits, char(10)) FROM networks JOIN edges USING (address);
.read publish.sql
--> the filter of 200 entries takes 0 KB
.read client.sql
INSERT INTO requests SELECT text FROM edges;
SELECT is_listed, count(*) > 300, sum(is_listed <> is_found) FROM (
  SELECT EXISTS (SELECT 1 FROM networks WHERE edges.address BETWEEN low AND high) AS is_listed,
         text IN (SELECT host FROM maybe_blocked WHERE key IN published_keys) AS is_found FROM edges)
GROUP BY is_listed;
--> 0|1|0
--> 1|1|0
.read drop_client.sql

INSERT INTO list VALUES ('0.0.0.0/0');
.read publish.sql
--> the filter of 1 entries takes 0 KB
.read client.sql
INSERT INTO requests VALUES ('0.0.0.0'), ('255.255.255.255'), ('example.com');
SELECT host FROM maybe_blocked ORDER BY host;
--> 0.0.0.0
--> 255.255.255.255
