// After `load`, a transaction's first write waits for a rival, and `load` itself does no harm.
// The argument names the driver.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { afterEach, beforeEach, describe, test } = require('node:test');
const { load } = require('sqlite-bloom');

const SCHEMA = `
  CREATE TABLE t(id INTEGER PRIMARY KEY, k TEXT COLLATE NOCASE, n);
  INSERT INTO t VALUES (1, 'a', 0), (2, 'b', 0);
  CREATE VIRTUAL TABLE "t ""fast" USING BLOOM_SKIP(t, k)`;
const UPDATE = `UPDATE t SET n = 1 WHERE id IN (SELECT id FROM "t ""fast" WHERE k = 'a')`;
const TIMEOUT_MS = 300;

let path, rival;
const opened = new Set();

function connect(file = path, timeout = TIMEOUT_MS) {
  const db =
    process.argv[2] === 'better-sqlite3'
      ? new (require('better-sqlite3'))(file, { timeout }).defaultSafeIntegers()
      : new (require('node:sqlite').DatabaseSync)(file, { allowExtension: true, returnArrays: true, timeout });
  opened.add(db);
  return db;
}

function connectAndLoad(...options) {
  const db = connect(...options);
  load(db);
  assert.equal(db.inTransaction ?? db.isTransaction, false);
  return db;
}

function close(db) {
  opened.delete(db);
  db.close();
}

const changes = (db, sql) => Number(db.prepare(sql).run().changes);
const number = (db, sql) => Number(Object.values(db.prepare(sql).get())[0]);

function assertWaits(db) {
  rival.exec('BEGIN IMMEDIATE');
  db.exec('BEGIN');
  const start = Date.now();
  assert.throws(() => db.exec(UPDATE), /database is locked/);
  assert.ok(Date.now() - start >= TIMEOUT_MS * 0.9, 'the write failed without waiting');
  rival.exec('COMMIT');
  assert.equal(changes(db, UPDATE), 1);
  db.exec('COMMIT');
}

// Writes a row of sqlite_master as no statement would.
function editSchema(sql) {
  require('node:child_process').execFileSync('sqlite3', [path, '.dbconfig defensive off', `PRAGMA writable_schema = ON; ${sql}`]);
}

for (const journalMode of ['DELETE', 'WAL']) {
  describe(journalMode, () => {
    beforeEach(() => {
      path = `${fs.mkdtempSync('waits')}/test.db`;
      rival = connectAndLoad();
      rival.exec(`PRAGMA journal_mode = ${journalMode}; ${SCHEMA}`);
    });
    afterEach(() => opened.forEach(close));

    test('the first write waits', () => assertWaits(connectAndLoad()));

    test('it waits in an attached database', () => {
      const db = connect(':memory:');
      db.exec(`ATTACH '${path}' AS "an ""other"`);
      load(db);
      assertWaits(db);
    });

    test('it waits when loaded again after the schema was read anew', () => {
      const db = connectAndLoad();
      rival.exec('ALTER TABLE t ADD COLUMN extra');
      db.exec('SELECT * FROM t');
      load(db);
      assertWaits(db);
    });

    test('it waits beside a broken table', () => {
      editSchema(`INSERT INTO sqlite_master(rowid, type, name, tbl_name, rootpage, sql)
        VALUES (0, 'table', 'x', 'x', 0, 'CREATE VIRTUAL TABLE x USING not_bloom_skip')`);
      assertWaits(connectAndLoad());
    });

    test('load inside a transaction takes no lock', () => {
      const db = connect();
      db.exec('BEGIN');
      load(db);
      rival.exec('UPDATE t SET n = 2');
      assert.equal(changes(db, 'UPDATE t SET n = 3 WHERE n = 2'), 2);
    });

    test('load gives up on a locked database, and keeps the timeout', () => {
      rival.exec('PRAGMA locking_mode = EXCLUSIVE; UPDATE t SET n = 2');
      const db = connectAndLoad(path, 86400000);
      assert.equal(number(db, 'PRAGMA busy_timeout'), 86400000);
      close(rival);
      assert.equal(changes(db, UPDATE), 1);
    });

    test('a collation can be added after load', () => {
      editSchema("UPDATE sqlite_master SET sql = replace(sql, 'n)', 'n COLLATE later)') WHERE name = 't'");
      const db = connectAndLoad();
      db.loadExtension('./collation');
      assert.equal(changes(db, UPDATE), 1);
    });

    test('load leaves a new database empty, and works on a file that it cannot read', () => {
      connectAndLoad(`${path}-new`);
      assert.equal(fs.statSync(`${path}-new`).size, 0);
      fs.writeFileSync(`${path}-encrypted`, 'not yet readable'.repeat(512));
      const functions = connectAndLoad(`${path}-encrypted`).prepare('PRAGMA function_list').all();
      assert.ok(functions.flatMap(Object.values).includes('bloom_check'));
    });
  });
}
