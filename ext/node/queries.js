// Running our own queries on an application's connection.
'use strict';

/** @typedef {import('./index.d.ts').Connection} Connection */

/** @param {string} name */
function quote(name) {
  return `"${name.replaceAll('"', '""')}"`;
}

/**
 * Undefined where the driver does not tell, as node:sqlite before Node 22.16.
 * @param {Connection} db
 */
function inTransaction(db) {
  return db.inTransaction ?? db.isTransaction;
}

/**
 * Gives a query's rows as arrays, whether the driver makes objects or arrays.
 * @param {Connection} db
 * @param {string} sql
 * @returns {unknown[][]}
 */
function fetchAll(db, sql) {
  return db.prepare(sql).all().map((row) => Object.values(/** @type {object} */ (row)));
}

/**
 * Calls `read` under a read lock, so that its queries all see one state of the database. An
 * unfinished SELECT holds the lock. Unlike BEGIN, it leaves the application's transactions alone.
 * @template T
 * @param {Connection} db
 * @param {string} schema
 * @param {() => T} read
 */
function inSnapshot(db, schema, read) {
  const rows = db.prepare(`SELECT 1 FROM ${quote(schema)}.sqlite_master`).iterate();
  try {
    rows.next();
    return read();
  } finally {
    rows.return?.();
  }
}

module.exports = { fetchAll, inSnapshot, inTransaction, quote };
