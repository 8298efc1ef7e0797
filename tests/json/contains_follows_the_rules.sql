-- bloom_json_contains gives what the manual says, for each kind of value.
CREATE TABLE cases(doc, pattern, expected);
INSERT INTO cases VALUES
  -- Objects, and arrays in any order.
  ('{"a": 1, "b": {"c": 2, "d": 3}}', '{"b": {"d": 3}, "a": 1}', 1),
  ('{"a": 1, "b": {"c": 2}}', '{"c": 2}', 0),
  ('{"a": 1}', '{"a": 1, "b": null}', 0),
  ('{"a": null}', '{"a": null}', 1),
  ('[1, 2, 3]', '[3, 1, 1]', 1),
  ('[{"a": 1, "b": 2}]', '[{"a": 1}, {"b": 2}]', 1),
  ('[{"a": 1}, {"b": 2}]', '[{"a": 1, "b": 2}]', 0),
  ('[[1, 2]]', '[1]', 0),
  ('[1, 2]', '[[1]]', 0),
  -- Empty arrays and objects match their own kind.
  ('{"a": 1}', '{}', 1), ('[1]', '[]', 1), ('[]', '{}', 0), ('{}', '[]', 0), ('1', '[]', 0),
  ('[1, [2]]', '[[]]', 1), ('{"a": 1}', '{"a": {}}', 0),
  -- An array contains a bare scalar only at the top level.
  ('["x", "y"]', '"y"', 1), ('"y"', '"y"', 1), ('"y"', '["y"]', 0), ('[["y"]]', '"y"', 0),
  ('{"a": ["y"]}', '{"a": "y"}', 0), ('{"a": "y"}', '"y"', 0),
  -- Numbers are equal by their exact value, and differ from every other type.
  ('[100]', '[1e2, 100.00, 1000E-1]', 1), ('[0]', '[-0.0]', 1), ('[1]', '[-1]', 0), ('[1]', '[10]', 0),
  ('[7]', '["7"]', 0), ('[1]', '[true]', 0), ('[0]', '[false]', 0), ('[""]', '[null]', 0),
  ('[9007199254740993]', '[9007199254740992.0]', 0), ('[1e400]', '[1e401]', 0),
  ('[18446744073709551615]', '[18446744073709551614]', 0),
  -- Strings and keys are equal when their characters are.
  ('{"\u00e9\/": "\ud83c\udf38"}', '{"é/": "🌸"}', 1), ('["a"]', '["A"]', 0),
  ('["a\u0000b"]', '["a\u0000c"]', 0), ('["a\u0000"]', '["a"]', 0),
  ('{"a.b": 1}', '{"a": {"b": 1}}', 0), ('{"": {"": 1}}', '{"": 1}', 0), ('{"0": 1}', '[1]', 0),
  -- Only the first use of a repeated key counts.
  ('{"a": 1, "a": 2}', '{"a": 1}', 1), ('{"a": 1, "a": 2}', '{"a": 2}', 0),
  ('{"a": 1}', '{"a": 1, "a": 2}', 1), ('{"a": 2}', '{"a": 1, "a": 2}', 0),
  -- SQL numbers, text in a BLOB, and text that a C program stored with its final NUL.
  (7, '7.0', 1), ('[7]', 7, 1), (2.5, '25e-1', 1), ('[2.5]', 2.5, 1), (7, '"7"', 0),
  (CAST('{"a": 1}' AS BLOB), '{"a": 1}', 1), ('[1,22]', CAST('[22,1]' AS BLOB), 1),
  ('[1]' || char(0), '[1]', 1),
  -- Malformed documents, even where the part that the pattern asks for is whole.
  ('{"a": 1', '{"a": 1}', 0), ('{"a": 1, "b": 01}', '{"a": 1}', 0), ('[1] 2', '[1]', 0),
  ('[1, "\q"]', '[1]', 0), ('[1, nil]', '[1]', 0), ('', '{}', 0), (x'', '{}', 0), (x'FFFF', '{}', 0),
  (x'4C176113', '{}', 0), (printf('%.2001c%.2001c', '[', ']'), '[]', 0),
  (NULL, '{}', NULL), ('{}', NULL, NULL);
SELECT count(*) FROM cases WHERE bloom_json_contains(doc, pattern) IS expected;
--> 64
SELECT doc, pattern FROM cases WHERE bloom_json_contains(doc, pattern) IS NOT expected;

-- JSON5 and JSONB match on the hosts that read them, and match nothing on the others.
CREATE TABLE newer(doc, first_host);
INSERT INTO newer VALUES ('{a: 0x1, /* one */}', '3.42'), ('{"a": +1}', '3.42'), (x'4C17611331', '3.45'),
                         (x'6C176134307831', '3.45');
SELECT count(*) FROM newer WHERE bloom_json_contains(doc, '{"a": 1}') = (sqlite_version() >= first_host);
--> 4

-- The arguments keep their types.
SELECT bloom_json_contains(doc, pattern), typeof(doc), typeof(pattern) FROM cases WHERE doc = 2.5 OR pattern = 7;
--> 1|text|integer
--> 1|real|text

-- Two calls in one statement keep their own patterns.
SELECT bloom_json_contains(column1, '[1]'), bloom_json_contains(column1, '[2]') FROM (VALUES ('[1]'), ('[2]'));
--> 1|0
--> 0|1

-- It works in a schema that is not trusted.
PRAGMA trusted_schema = 0;
CREATE TABLE events(doc CHECK (bloom_json_contains(doc, '{}')), is_beta AS (bloom_json_contains(doc, '{"tags": ["beta"]}')));
CREATE INDEX errors ON events(is_beta) WHERE bloom_json_contains(doc, '{"level": "error"}');
CREATE VIEW betas AS SELECT count(*) FROM events WHERE bloom_json_contains(doc, '{"tags": ["beta"]}');
INSERT OR IGNORE INTO events VALUES ('{"level": "error", "tags": ["beta"]}'), ('{"level": "info"}'), ('{"level"');
SELECT (SELECT count(*) FROM events), * FROM betas;
--> 2|1
SELECT is_beta FROM events INDEXED BY errors WHERE bloom_json_contains(doc, '{"level": "error"}');
--> 1
PRAGMA integrity_check;
--> ok
