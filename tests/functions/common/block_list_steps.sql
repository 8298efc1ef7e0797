-- Cuts the steps of sql/block_list.sql into files. publish.sql reads what was last inserted into list,
-- and leaves its keys in published. client.sql loads the filter, and drop_client.sql undoes that.
.mode list
CREATE TABLE saved(bytes);
INSERT INTO saved SELECT writefile('publish.sql', substr(text, one, four - one) || '
    DELETE FROM published_keys; INSERT INTO published_keys SELECT key FROM blocked;
    DROP TABLE list_file; DROP VIEW file_lines; DROP TABLE lines; DROP TABLE entries; DROP TABLE left_out;
    DROP TABLE blocked; DROP TABLE built;') +
  writefile('client.sql', substr(text, four, five - four)) +
  writefile('drop_client.sql', 'DROP TABLE filters; DROP TABLE prefix_lengths; DROP TABLE requests; DROP VIEW maybe_blocked;')
FROM (SELECT text, instr(text, '-- 1. ') AS one, instr(text, '-- 4. ') AS four, instr(text, '-- 5. ') AS five
      FROM (SELECT CAST(readfile('sql/block_list.sql') AS TEXT) AS text));

CREATE TABLE published_keys(key TEXT);
CREATE TEMP VIEW published AS SELECT group_concat(key, ' ') FROM published_keys
WHERE bloom_check(readfile('example_block_list.bloom'), key);

CREATE TEMP TABLE list(text);
CREATE TEMP TRIGGER save_list AFTER INSERT ON list BEGIN
  INSERT INTO saved VALUES (writefile('example_block_list.txt', CAST(new.text AS BLOB)));
END;
