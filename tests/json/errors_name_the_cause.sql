-- A pattern that is malformed or past a limit is an error, whatever the document.
SELECT bloom_json_contains(NULL, 'beta');
--> Error: bloom_json_contains: the pattern is malformed JSON (a string needs double quotes), got 'beta'
SELECT bloom_json_contains('{}', '{"a": 1 "b": 2}');
--> Error: bloom_json_contains: the pattern is malformed JSON near '"b": 2}', got '{"a": 1 "b": 2}'
SELECT bloom_json_contains('{}', '{"a": ["b');
--> Error: bloom_json_contains: the pattern is malformed JSON (it ends too soon), got '{"a": ["b'
SELECT bloom_json_contains('{}', '["C:\users"]');
--> Error: bloom_json_contains: the pattern is malformed JSON near 'C:\users"]', got '["C:\users"]'
SELECT bloom_json_contains('{}', '[007]');
--> Error: bloom_json_contains: the pattern is malformed JSON, got '[007]'
SELECT bloom_json_contains('{}', '');
--> Error: bloom_json_contains: the pattern is malformed JSON, got ''
SELECT bloom_json_contains('{}', x'FFFF');
--> Error: bloom_json_contains: the pattern is malformed JSON, got a 2-byte BLOB
SELECT bloom_json_contains('{}', printf('%.2001c%.2001c', '[', ']'));
--> Error: bloom_json_contains: the pattern is nested more than 1000 deep
SELECT bloom_json_contains('{}', '[' || replace(printf('%.199999c', 'x'), 'x', '1,') || '1]');
--> Error: bloom_json_contains: the pattern has more than 200,000 values
SELECT bloom_json_contains('{}', printf('"%.49999999c"', 'x'));
--> Error: bloom_json_contains: the pattern has more than 50,000,000 bytes

-- Patterns at the limits are taken, and a document may be larger.
SELECT bloom_json_contains(column1, column1) FROM (VALUES (printf('%.1000c%.1000c', '[', ']')));
--> 1
SELECT bloom_json_contains('[1]', '[' || replace(printf('%.199998c', 'x'), 'x', '1,') || '1]');
--> 1
SELECT bloom_json_contains('[' || replace(printf('%.300000c', 'x'), 'x', '1,') || '2]', '[2]');
--> 1
