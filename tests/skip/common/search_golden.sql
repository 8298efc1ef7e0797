-- Searches each skip table of the frozen database, and says which way the last search went.
SELECT count(*), count(b.id) FROM things a LEFT JOIN by_itself b ON b.k IS a.k AND b.name = upper(a.name);
SELECT (SELECT group_concat(id) FROM by_hand WHERE name = 'changed'), group_concat(id) FROM by_itself('NUMBER 79190');
SELECT sum(a.id = b.id), count(*) FROM traces a, by_trace(substr(a.line, 1000, 20)) b;
SELECT json_extract(bloom_table_info('by_trace'), '$.last_search');
