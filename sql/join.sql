-- Prefilter a join: skip the index lookup for rows that cannot match.
-- It pays when few rows match and each lookup is slow, as with a text key in a large table.
.load ./bloom
SAVEPOINT recipe; -- the example leaves nothing behind

CREATE TEMP TABLE customers(email TEXT PRIMARY KEY, country TEXT);
CREATE TEMP TABLE orders(email TEXT, total INTEGER);
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 50000)
INSERT INTO customers SELECT 'user' || i || '@example.com', CASE i % 100 WHEN 0 THEN 'IS' ELSE 'US' END FROM up;
WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < 100000)
INSERT INTO orders SELECT 'user' || (i * 7919 % 50000 + 1) || '@example.com', i % 90 FROM up;

SELECT 'plain', count(*), sum(total) FROM orders JOIN customers USING (email) WHERE country = 'IS';
--> plain|1000|40980

-- The same join with one more term, which never changes the result. The filter is built once.
SELECT 'prefiltered', count(*), sum(total) FROM orders JOIN customers USING (email)
WHERE country = 'IS'
  AND bloom_check((SELECT bloom_build(email) FROM customers WHERE country = 'IS'), orders.email);
--> prefiltered|1000|40980

-- In an outer join, put the term in ON. In WHERE it would remove the rows that have no match.
SELECT 'outer', count(*), count(country) FROM orders LEFT JOIN customers
ON customers.email = orders.email AND country = 'IS'
  AND bloom_check((SELECT bloom_build(email) FROM customers WHERE country = 'IS'), orders.email);
--> outer|100000|1000

SELECT printf('%d of %d orders reach the lookup',
              sum(bloom_check((SELECT bloom_build(email) FROM customers WHERE country = 'IS'), email)),
              count(*))
FROM orders;
--> 1912 of 100000 orders reach the lookup

ROLLBACK TO recipe;
RELEASE recipe;
