// A query gives knex's own rows, and uses the skip table where that helps.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { afterEach, beforeEach, describe, test } = require('node:test');
const makeKnex = require('knex');
const { bloomClient, refresh } = require('sqlite-bloom/knex');
const DATA = require('./rows.json');

const ROWS = 1500;
const at = (i) => new Date(Date.UTC(2025, 0, 1, 0, 17 * i));

let seed;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const choice = (list) => list[below(list.length)];

let filename, knex, plain, sent, warnings;

// `plain` names no skip table. It has our client only for whereJsonSupersetOf.
function connect(skipTables, config = {}) {
  const log = { warn: (message) => warnings.push(message) };
  return makeKnex({ client: bloomClient(skipTables), connection: { filename }, useNullAsDefault: true, log, ...config });
}

async function replaceSkipTable(module) {
  await knex.raw('DROP TABLE IF EXISTS logs_fast');
  await knex.raw(`CREATE VIRTUAL TABLE logs_fast USING ${module}`);
}

const makeLog = (i) => ({
  id: i,
  host_id: choice([null, 1, 2, 3]),
  parent_id: choice([null, 1 + below(i)]),
  at: at(i),
  Trace: i % 50 === 0 ? null : i === 7 ? '07' : `t${below(300)}`,
  message: i % 41 === 0 ? null : `${choice(DATA.words)} order ${i} ${choice(DATA.words)}`,
  level: below(4),
  doc: i % 37 === 0 ? null : JSON.stringify(i % 2 ? { n: i } : choice(DATA.documents)),
});

function setUpEachTest() {
  beforeEach(async () => {
    [seed, sent, warnings] = [1, [], []];
    filename = `${fs.mkdtempSync('rows')}/test.db`;
    [knex, plain] = [connect({ logs: 'logs_fast' }), connect()];
    await knex.raw('CREATE TABLE hosts(id INTEGER PRIMARY KEY, message TEXT)');
    await knex.raw(`CREATE TABLE logs(id INTEGER PRIMARY KEY, host_id INTEGER, parent_id INTEGER, at DATETIME,
      Trace TEXT, message TEXT, level INTEGER, doc JSON)`);
    await knex.raw('CREATE INDEX by_time ON logs(at)');
    await replaceSkipTable('bloom_skip(logs, host_id, at, trace, json(doc), substrings(message), rows=32)');
    await knex('hosts').insert([1, 2, 3, 4].map((id) => ({ id, message: `host ${id} refused` })));
    await knex.batchInsert('logs', Array.from({ length: ROWS }, (_, i) => makeLog(i + 1)), 200);
    knex.on('query', ({ sql }) => sent.push(sql));
  });
  afterEach(() => Promise.all([knex.destroy(), plain.destroy()]));
}

// Returns what `query(knex)` gives, which must be what knex alone gives.
async function same(query, uses) {
  sent = [];
  const sorted = (rows) => [rows].flat().map((row) => JSON.stringify(row)).sort();
  const found = await query(knex);
  assert.deepEqual(sorted(found), sorted(await query(plain)), sent.join('\n'));
  if (uses !== undefined) {
    assert.equal(sent.join().includes('logs_fast'), uses, sent.join('\n'));
    assert.ok(sorted(found).length > 0, 'this query is meant to find something');
  }
  return found;
}

async function assertPrunes(query) {
  await same(query, true);
  const info = JSON.parse((await knex.raw("SELECT bloom_table_info('logs_fast') AS info"))[0].info);
  assert.equal(info.last_search, 'filters');
  assert.ok(info.zones_read * 4 < info.zones);
}

const refused = (k) => k('logs').whereLike('logs.message', '%refused%');

function addRandomTerms(builder, tables, depth) {
  for (let terms = 1 + below(3); terms > 0; terms--) {
    const table = choice(tables);
    const not = below(6) === 0 ? 'Not' : '';
    const where = below(6) === 0 ? 'orWhere' : 'where';
    const [method, ...values] = choice([
      [not, `${table}.message`, 'like', `%${choice(DATA.searches)}%`],
      [not, `${table}.message`, 'like', `%${choice(['order', 'order 1', 'done', 'refused'])}%`],
      [`Json${not}SupersetOf`, `${table}.doc`, JSON.stringify(choice(DATA.patterns))],
      [`${not}In`, `${table}.trace`, Array.from({ length: below(40) }, () => `t${below(300)}`)],
      [not, `${table}.at`, '>=', at(below(ROWS))],
      [not, `${table}.host_id`, choice([null, 1, 2])],
      [not, (group) => depth > 0 && addRandomTerms(group, tables, depth - 1)],
    ]);
    builder[where + method](...values);
  }
  return builder;
}

describe('searches', () => {
  setUpEachTest();

  test('keys and texts prune', async () => {
    await assertPrunes((k) => k('logs').where({ trace: 't8' }));
    await assertPrunes((k) => k('logs').whereIn('trace', ['t8', 'none', null]));
    await assertPrunes((k) => k('logs').where('trace', 't8').orWhere('trace', 't9'));
    await assertPrunes((k) => k('logs').whereILike('message', '%ORDER 777 %'));
    await assertPrunes((k) => k('logs as l').where('l.message', 'LIKE', '% ord_r 777 %'));
    await assertPrunes((k) => k({ l: 'logs' }).where((group) => group.whereLike('message', '%r 777 %')));
    assert.equal((await same((k) => k('logs').where({ at: at(700) }).first(), true)).id, 700);
  });

  test('awkward texts mean what they mean to knex', async () => {
    for (const search of DATA.searches) {
      for (const pattern of [search, `%${search}`, `${search}%`, `%${search}%`]) {
        await same((k) => k('logs').whereLike('message', pattern).pluck('id'));
      }
    }
    await same((k) => k('logs').whereLike('message', 777));
    await same((k) => k('logs').whereLike('message', '%order%1%order%').whereLike('message', '%orde%er 1%done%'));
    await same((k) => ['order', 'der 7', 'r 77', ' 777', '777 '].reduce((q, t) => q.whereLike('message', `%${t}%`), k('logs')), true);
  });

  test('a text matches malformed UTF-8 as LIKE reads it', async () => {
    await knex.raw("UPDATE logs SET message = 'bad ' || x'e9' || ' and ' || x'a9' || ' char' WHERE id = 9");
    for (const text of ['bad \ufffd and', 'bad \ud800 and', 'and © char']) {
      await same((k) => k('logs').whereLike('message', `%${text}%`).pluck('id'), true);
    }
  });

  test('queries that cannot prune stay on the base table', async () => {
    await same((k) => k('logs').where({ id: 7 }).whereLike('message', '%order%'), false);
    await same((k) => k('logs').whereLike('trace', '%t123%'), false);
    await same((k) => k('logs').whereLike('message', '%r 7%'), false);
    await same((k) => k('logs').whereNot({ trace: 't7' }), false);
    await same((k) => k('logs').whereNot('message', 'like', '%refused%'), false);
    await same((k) => k('logs').where('message', 'not like', '%refused%'), false);
    await same((k) => k('logs').whereNot((group) => group.whereLike('message', '%refused%')), false);
    await same((k) => k('logs').whereColumn('message', 'like', 'message'), false);
    await same((k) => refused(k).orWhere({ level: 1 }), false);
    await same((k) => k('logs').where({ level: 1 }).orWhere({ level: 2 }).whereLike('message', '%refused%'), false);
  });

  test('ordering, slices, counts, streams and transactions', async () => {
    await same((k) => refused(k).whereBetween('at', [at(300), at(900)]).orderBy('at', 'desc').limit(6).offset(3), true);
    await same((k) => refused(k).count(), true);
    await same((k) => refused(k).select('level', k.raw('? AS seven', [7])).max('at').groupBy('level').having('level', '>', 1), true);
    await same((k) => refused(k).stream().toArray(), true);
    await same((k) => k.transaction((trx) => refused(trx)), true);
  });

  test('a builder can be run again, cloned and printed', async () => {
    const query = refused(knex).join('logs as p', 'p.id', 'logs.parent_id').where('p.trace', 't8');
    const before = query.toString();
    assert.deepEqual(await query, await query.clone());
    assert.equal(query.toString(), before);
    assert.ok(!before.includes('logs_fast'));
  });

  test('a callback runs once, so it may use up an iterator', async () => {
    const anyOf = (traces) => (group) => traces.forEach((trace) => group.orWhere({ trace }));
    const twoTraces = () => anyOf(new Set(['t7', 't8']).values());
    await same((k) => k('logs').where(twoTraces()), true);
    await same((k) => k('logs').whereNot(twoTraces()), false);
    await same((k) => k('logs').whereIn('parent_id', k('logs').select('id').where(twoTraces())), true);
    await same((k) => k.from(k.raw(k('logs').where(twoTraces())).wrap('(', ') s')), true);
  });

  test("callbacks run in knex's order", async () => {
    await same((k) => {
      const traces = ['t7', 't8'].values();
      const next = (query) => query.where({ trace: traces.next().value });
      return k.with('first', (query) => next(query.from('logs'))).from('logs').where(next);
    }, true);
  });

  test('raw SQL around what knex builds keeps its meaning', async () => {
    const around = (before, after) => (k) => k('logs').whereRaw(before).whereLike('message', '%refused%').whereRaw(after);
    await same(around('not (1', '1)'), false);
    await same(around('CASE WHEN 1', '1 THEN 0 ELSE 1 END'), false);
    await same(around('(1)', 'CASE WHEN level < 3 THEN 1 END'), true);
    await same((k) => k('logs').whereRaw(k.raw('1').wrap('not (', '')).whereLike('message', '%refused%').whereRaw('1)'), false);
    await same((k) => refused(k).whereRaw('level between :start and :end', { start: 0, end: 3 }), true);
    await same((k) => refused(k).whereRaw('level < 3;'), false);
    await same((k) => k.from(k.raw('(WITH logs AS (SELECT * FROM main.logs LIMIT 300) SELECT * FROM ?)', [refused(k)])), false);
  });

  test("an undefined value gives knex's own error", async () => {
    await assert.rejects(knex('logs').where({ trace: undefined }), /Undefined column\(s\): \[trace\]/);
  });

  test('joins', async () => {
    const hosts = (k) => k('hosts').select('hosts.id as host', 'logs.id');
    const on = ['logs', 'logs.host_id', 'hosts.id'];
    await same((k) => refused(k).leftJoin('hosts', 'hosts.id', 'host_id'), true);
    await same((k) => hosts(k).join(...on).where('trace', 't7'), true);
    await same((k) => hosts(k).join(...on).whereLike('logs.message', '%refused%'), false);
    await same((k) => hosts(k).leftJoin(...on).where('trace', 't7'), false);
    await same((k) => hosts(k).join(...on).whereLike('hosts.message', '%refused%'), false);
    await same((k) => refused(k).rightJoin('hosts', 'hosts.id', 'host_id'), false);
    await same((k) => refused(k).joinRaw('full join hosts on hosts.id = host_id'), false);
    await same((k) => k('logs').join('logs as p', 'p.id', 'logs.parent_id').where('p.trace', 't8'), true);
  });

  test('subqueries, unions and WITH', async () => {
    await same((k) => k('logs').whereNotIn('id', refused(k).select('id')), true);
    await same((k) => k('hosts').whereNotExists(refused(k).whereColumn('host_id', 'hosts.id')), true);
    await same((k) => k.from(refused(k).as('r')).where({ level: 1 }), true);
    await same((k) => refused(k).union((other) => other.from('logs').where({ trace: 't7' })), true);
    await same((k) => k.with('r', refused(k)).from('r').where({ level: 1 }), true);
    await same((k) => refused(k).with('logs', k('hosts')), false);
    await same((k) => refused(k).with('logs_FAST', k('hosts')), false);
    await same((k) => k.with('logs', k('hosts')).from(refused(k).as('r')), false);
  });

  test("SQL of the application's own", async () => {
    await same((k) => refused(k).select('rowid as r').whereRaw('(level = 1 or level = ?)', [2]), true);
    await same((k) => k('logs').whereRaw('level = 1 or level = 2').whereLike('message', '%refused%'), false);
    await same((k) => k('logs').where('level', k.raw('1 OR level = 2')).whereLike('message', '%refused%'), false);
    await same((k) => k('logs').where((group) => group.whereRaw('level = 1 or level = 2').whereLike('message', '%paid%')), false);
  });

  test('a rowid has the name that the base table gives it', async () => {
    await same((k) => refused(k).select('logs.rowid', 'level'), false);
    await same((k) => refused(k).select(k.raw('_rowid_, level')), false);
    await same((k) => refused(k).select(k.ref('rowid')), false);
    await same((k) => refused(k).select(k.raw('??', ['logs.rowid'])), false);
  });

  test('raw SQL that goes on to another clause keeps its meaning', async () => {
    await same((k) => refused(k).whereRaw('level < 3 ORDER BY level, id').limit(5), false);
    await same((k) => refused(k).whereRaw('level < 3 group by level').count(), false);
    await same((k) => k('logs').whereRaw('level = 1 union select * from logs where level = 2').whereLike('message', '%paid%'), false);
  });

  test('an IN that a virtual table would misread stays on the base table', async () => {
    // Row 7 has the trace '07', which equals the integer 7.
    await same((k) => k('logs').where({ at: at(7) }).whereIn(['trace', 'message'], k('logs').select('id', 'message').where({ id: 7 })), false);
  });

  test('update and delete touch only the matching rows', async () => {
    for (const matching of [
      refused,
      (k) => k('logs').where({ trace: 't7' }),
      (k) => refused(k).orWhere({ trace: 't7' }),
      (k) => k('logs').whereIn('id', refused(k).select('id')),
    ]) {
      const count = (await matching(plain)).length;
      assert.ok(count > 0 && count < ROWS);
      for (const write of [(query) => query.update({ message: 'new' }), (query) => query.del()]) {
        await same(async (k) => {
          const trx = await k.transaction();
          const [changed, rows] = [await write(matching(trx)), await trx('logs')];
          await trx.rollback();
          assert.equal(changed, count);
          return rows;
        }, false);
      }
    }
  });

  test('a JSON pattern prunes alone and beside texts', async () => {
    const found = (k) => k('logs').whereJsonSupersetOf('doc', { n: 775 });
    await assertPrunes(found);
    await assertPrunes((k) => found(k).whereLike('message', '%order%775 %').whereLike('message', '%der 7%75%').whereLike('message', '%r 77%').whereLike('message', '% 775%'));
  });

  test('each pattern gives the rows of a scan', async () => {
    for (const pattern of DATA.patterns.map((value) => JSON.stringify(value))) {
      await same((k) => k('logs').whereJsonSupersetOf('doc', pattern));
      await same((k) => refused(k).whereJsonSupersetOf('doc', pattern).whereJsonSupersetOf('doc', {}));
      await same((k) => refused(k).whereJsonNotSupersetOf('doc', pattern), true);
    }
  });

  test("whereJsonSupersetOf is PostgreSQL's", async () => {
    const documents = (pattern) => knex('logs').whereJsonSupersetOf('doc', pattern).distinct().orderBy('doc').pluck('doc');
    assert.deepEqual(await documents({ user: { id: '7' } }), ['{"user":{"id":"7"},"tags":[]}']);
    assert.deepEqual(await documents('"beta"'), ['"beta"', '["web","beta"]']);
    await assert.rejects(documents('beta'), /pattern/);
  });

  test("seeded conditions give knex's rows", async () => {
    for (let round = 1; round <= 300; round++) {
      await same((k) => {
        seed = round * 7919;
        const query = k('logs').select('logs.id');
        const join = choice([undefined, undefined, 'join', 'leftJoin']);
        if (join) query[join]('logs as p', 'p.id', 'logs.parent_id');
        return addRandomTerms(query, join ? ['logs', 'p'] : ['logs'], 2);
      });
    }
  });
});

describe('setups and mistakes', () => {
  setUpEachTest();

  test("the application's wrapIdentifier applies", async () => {
    const wrapIdentifier = (name, quote) => quote({ Lines: 'logs', text: 'message', message: 'trace' }[name] ?? name);
    const renamed = connect({ logs: ['logs_fast'] }, { wrapIdentifier }).on('query', ({ sql }) => sent.push(sql));
    try {
      assert.deepEqual(await renamed('Lines').whereLike('text', '%order 777 %').pluck('id'), [777]);
      assert.match(sent.pop(), /logs_fast/);
      assert.ok((await renamed('Lines').whereLike('message', 't123')).length > 0);
    } finally {
      await renamed.destroy();
    }
  });

  test('a replaced LIKE decides', async () => {
    for (const { client } of [knex, plain]) {
      const db = await client.acquireConnection();
      db.function('like', (pattern, text) => Number(text?.toLowerCase().includes(pattern.slice(1, -1)) ?? 0));
      await client.releaseConnection(db);
    }
    await same((k) => k('logs').whereLike('message', '%привет мир%'), false);
  });

  test('a missing skip table gives the rows, and one warning', async () => {
    await knex.raw('DROP TABLE logs_fast');
    await same(refused, false);
    await same(refused, false);
    assert.deepEqual(warnings, ['logs_fast does not exist, so a query reads all of logs. Is a migration due?']);
  });

  test("a temporary table with the base table's name is what a query reads", async () => {
    for (const k of [knex, plain]) await k.raw('CREATE TEMP TABLE LOGS AS SELECT * FROM main.logs LIMIT 300');
    await same(refused, false);
  });

  test('a text is never searched for in another column or table', async () => {
    await same(refused, true);
    await replaceSkipTable('bloom_skip(logs, substrings(trace))');
    await same(refused, false);
    await replaceSkipTable('bloom_skip(hosts, substrings(message))');
    await assert.rejects(refused(knex), /logs_fast is a skip table of hosts, not logs/);
    await replaceSkipTable('bloom_set');
    await assert.rejects(refused(knex), /logs_fast is not a bloom_skip table/);
    assert.throws(() => bloomClient('logs_fast'), /needs each table's skip table/);
  });

  test('a migration between planning and running a search changes no row', async () => {
    await knex.raw('PRAGMA journal_mode = WAL');
    const rival = await plain.client.acquireConnection();
    const migration = 'DROP TABLE logs_fast; CREATE VIRTUAL TABLE logs_fast USING bloom_skip(logs, substrings(trace))';
    const query = knex('logs').whereLike('message', '%order 777 %').on('query', () => rival.exec(migration));
    const found = await query.pluck('id');
    await plain.client.releaseConnection(rival);
    assert.deepEqual(found, [777]);
  });

  test('refresh works inside a transaction and outside', async () => {
    assert.deepEqual(await refresh(knex), ['logs_fast']);
    assert.deepEqual(await knex.transaction((trx) => refresh(trx)), ['logs_fast']);
  });
});
