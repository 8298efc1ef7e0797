// The reader's answers, composite keys and info equal those of the SQL functions.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { runInNewContext } from 'node:vm';
import { key, open } from 'sqlite-bloom/filter';
import { AWKWARD_KEYS, randomKeys } from './keys.mjs';
import { COLLATIONS, build, db, select, sqlAnswers } from './sqlite.mjs';

function assertSameAnswers(bytes, keys) {
  const expected = sqlAnswers(bytes, keys);
  const filter = open(bytes);
  const many = filter.checkMany(keys);
  assert.equal(many.length, keys.length);
  keys.forEach((one, i) => {
    if (many[i] !== expected[i]) assert.fail(`checkMany is wrong for ${inspect(one)}`);
    if (filter.check(one) !== (expected[i] === 1))
      assert.fail(`check is wrong for ${inspect(one)}`);
  });
  filter.release();
  return expected;
}

function assertSameInfo(bytes) {
  const expected = JSON.parse(select('bloom_info(?)', bytes));
  const info = open(bytes).info();
  for (const rate of ['fp', 'current_fp']) {
    assert.ok(Math.abs(info[rate] - expected[rate]) <= 1e-8 * expected[rate], rate);
    if (info[rate] !== null) info[rate] = expected[rate];
  }
  assert.deepEqual(info, expected);
}

for (const collation of COLLATIONS) {
  test(`a filter of one key passes just the keys that SQL passes, under ${collation}`, () => {
    for (const member of AWKWARD_KEYS) {
      const bytes = build([member], collation, 1e-9);
      assertSameAnswers(bytes, AWKWARD_KEYS);
      assertSameInfo(bytes);
    }
  });

  test(`random keys get SQL's answers at high and low rates, under ${collation}`, () => {
    for (const [seed, fp] of [0.5, 0.1, 0.01, 1e-9].entries()) {
      const keys = randomKeys(seed, 8000);
      const strings = keys.filter((one) => typeof one === 'string');
      // Without a NUL among them, checkMany takes strings in whole runs.
      for (const some of [keys, strings, strings.filter((one) => !one.includes('\0'))]) {
        const bytes = build(some.slice(0, 2000), collation, fp);
        assert.ok(assertSameAnswers(bytes, some).includes(0));
        assertSameInfo(bytes);
      }
    }
  });

  test(`key() gives bloom_key's bytes and answers, under ${collation}`, () => {
    const values = [...AWKWARD_KEYS, ...randomKeys(9, 3000)];
    const keys = [];
    for (let i = 0; i < 3000; i++) {
      const parts = values.slice(i, i + 1 + (i % 10));
      if (i % 7 === 1) parts.push(keys.at(-1));
      keys.push(key(...parts));
      assert.deepEqual(keys[i], select(`bloom_key(${parts.map(() => '?')})`, ...parts));
    }
    for (const count of [1, 3, 20, 1000]) {
      const bytes = build(keys.slice(0, count), collation);
      assertSameAnswers(bytes, keys);
      assertSameInfo(bytes);
    }
  });

  test(`keys around and beyond the size of the scratch space are whole, under ${collation}`, () => {
    const lengths = [10_751, 10_752, 21_503, 21_504, 21_845, 21_846, 65_536, 65_537, 1_000_000];
    const make = (last) =>
      lengths.flatMap((length) => {
        const [ascii, wide] = ['A', '€'].map((letter) => letter.repeat(length - 1) + last);
        return [ascii, wide, wide, new TextEncoder().encode(ascii), key(wide, ascii), 'short'];
      });
    const answers = assertSameAnswers(build(make('€'), collation, 1e-9), [
      ...make('€'),
      ...make('₭'),
    ]);
    assert.ok(answers.includes(0));
  });
}

test('checkMany finds every string when runs are full of three-byte characters', () => {
  for (const length of [20, 21, 22, 500]) {
    const keys = Array.from({ length: 2100 }, (_, i) =>
      String.fromCharCode(0x4e00 + i).repeat(length),
    );
    assert.ok(!open(build(keys, 'exact')).checkMany(keys).includes(0));
  }
});

test('every character is encoded as the driver encodes it, in short and long strings', () => {
  for (const step of [32, 4096]) {
    for (let first = 0; first < 0x110000; first += step) {
      const text = String.fromCodePoint(...Array.from({ length: step }, (_, i) => first + i));
      assert.deepEqual(key(text), select('bloom_key(?)', text));
    }
  }
});

test('the golden filters hold their keys, and give the answers and info of SQL', () => {
  for (const file of ['keys', 'filters', 'exact_filters']) {
    db.exec(readFileSync(`tests/functions/golden/${file}.sql`, 'utf8'));
  }
  // Text comes as bytes, since some versions of node:sqlite cut it at a NUL.
  const query = db.prepare(`SELECT name, typeof(k) = 'text' AS isText,
    iif(typeof(k) = 'text', CAST(k AS BLOB), k) AS k FROM golden_keys`);
  query.setReadBigInts(true);
  const keys = new Map(
    query.all().map(({ name, isText, k }) => [name, isText ? new TextDecoder().decode(k) : k]),
  );
  const rows = db.prepare('SELECT * FROM golden_filters JOIN golden_exact USING (name)').all();
  assert.equal(rows.length, keys.size + 1);
  for (const { name, ...filters } of rows) {
    for (const bytes of Object.values(filters)) {
      const members = name === 'all' ? keys.values() : [keys.get(name)];
      assert.ok(!open(bytes).checkMany(members).includes(0), name);
      assertSameAnswers(bytes, [...keys.values(), ...AWKWARD_KEYS]);
      assertSameInfo(bytes);
    }
  }
});

test('empty, full and unplanned filters give the answers and info of SQL', () => {
  const overfill = (count) => `WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up
    WHERE i < ${count}) SELECT bloom_build(i, 100) FROM up`;
  for (const sql of [
    'SELECT bloom_build(1) WHERE 0',
    'bloom_new(100, 0.01)',
    "bloom_add(bloom_new_bits(64, 1), 'ann')",
    "bloom_add(bloom_new_bits(4096, 64), 'ann')",
    overfill(200),
    overfill(10_000),
  ]) {
    assertSameAnswers(select(sql), AWKWARD_KEYS);
    assertSameInfo(select(sql));
  }
});

test('bytes may be a Buffer, a part of a buffer, an ArrayBuffer or from another realm', () => {
  const forms = (bytes) => [
    Uint8Array.of(1, ...bytes, 2).subarray(1, -1),
    globalThis.Buffer.from(bytes),
    Uint8Array.from(bytes).buffer,
    runInNewContext('Uint8Array.from(bytes)', { bytes }),
    runInNewContext('Uint8Array.from(bytes).buffer', { bytes }),
  ];
  for (const bytes of forms(build([Uint8Array.of(1, 2, 3)]))) {
    const answers = open(bytes).checkMany([...forms([1, 2, 3]), ...forms([1, 2])]);
    assert.equal(answers.join(''), '1111100000');
  }
});

test('checkMany takes any iterable of keys, also an empty one', () => {
  const filter = open(build([1, 3]));
  for (const keys of [new Set([1, 2, 3]), [1, 2, 3].values(), BigInt64Array.of(1n, 2n, 3n)]) {
    assert.deepEqual(filter.checkMany(keys), Uint8Array.of(1, 0, 1));
  }
  assert.deepEqual(filter.checkMany([]), new Uint8Array(0));
});

test('a filter keeps its own copy of the bytes', () => {
  const bytes = build(['ann']);
  const filter = open(bytes);
  bytes.fill(0);
  assert.equal(filter.check('ann'), true);
});
