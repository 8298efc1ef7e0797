WITH RECURSIVE numbers(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM numbers WHERE i < 100)
INSERT INTO events(batch, user, message)
SELECT :batch, printf('user %d.%d', :batch, i), printf('<request %d.%d>', :batch, i) FROM numbers;
INSERT INTO filters SELECT :batch, bloom_build(user) FROM events WHERE batch = :batch;
INSERT INTO batches(rowid, filter) SELECT batch, filter FROM filters WHERE batch = :batch;
INSERT INTO users SELECT user FROM events WHERE batch = :batch
