-- What index.db's table `parts` holds, as a view. It was loaded with 150 rows in order, and then
-- every 17th was deleted.
CREATE TEMP VIEW golden_rows AS
SELECT part.i * 3 - 30 AS id,
       CASE WHEN part.i % 25 <> 0 THEN
         (SELECT bloom_build(printf('Key %d/%d', part.i, k.i), part.i * 4, 0.001,
                             CASE part.i % 4 WHEN 0 THEN 'binary' ELSE 'nocase' END)
          FROM numbers k WHERE k.i <= part.i % 40)
       END AS f
FROM numbers part WHERE part.i <= 150;
