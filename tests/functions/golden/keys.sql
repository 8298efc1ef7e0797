-- The keys behind filters.sql: one for each branch of the key rule. Its REALs are exact in binary,
-- so every SQLite version reads them alike.
CREATE TABLE golden_keys(name TEXT PRIMARY KEY, k);
INSERT INTO golden_keys VALUES
  ('null', NULL), ('zero', 0), ('integer', 42), ('negative', -7), ('big integer', 9007199254740993),
  ('least integer', -9223372036854775807 - 1), ('whole real', 42.0), ('real', -2.25),
  ('big real', (1 << 60) * 1.0), ('huge real', (1 << 62) * 1024.0), ('infinity', 9e999),
  ('plain text', ' +042 '), ('big plain text', '9007199254740993'), ('whole text', '4.20e1'),
  ('decimal', '-019.990'), ('exponent', '123e456'), ('vast exponent', '1e-99999999999999999999'),
  ('20 digits', '89014103211118510720'), ('number with NUL', '42' || char(0) || 'x'),
  ('inf', '-Inf'), ('empty text', ''), ('short', 'Ab'), ('word', 'Alice  '),
  ('12 bytes', 'Hello, World'), ('25 bytes', 'Ann0123456789@Example.com'),
  ('200 bytes', replace(hex(zeroblob(50)), '0', 'aZ')),
  ('3000 bytes', replace(hex(zeroblob(500)), '0', 'aZq')),
  ('text with NUL', 'Ab' || char(0) || 'Cd'), ('Unicode', char(201, 8364, 128512) || 'X'),
  ('empty blob', x''), ('blob', x'00ff41'), ('long blob', zeroblob(2000)),
  ('composite', bloom_key(1, 'Ab' || char(233), 0.5, NULL, x'00')),
  ('nine parts', bloom_key(1, 2, 3, 4, 5, 6, 7, 0.5, '1e5'));
