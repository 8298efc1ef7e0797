// Running our own queries on an application's connection.
'use strict';

/** @typedef {import('./index.d.ts').Connection} Connection */

/**
 * Both drivers' statements have these methods. Their own types vary too much to say so in Connection.
 * @param {Connection} db
 * @param {string} sql
 */
function prepare(db, sql) {
  return /** @type {{all(...values: string[]): object[], iterate(): Iterator<unknown>}} */ (db.prepare(sql));
}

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
 * @param {string[]} values
 * @returns {unknown[][]}
 */
function fetchAll(db, sql, ...values) {
  return prepare(db, sql).all(...values).map(Object.values);
}

/**
 * Takes a read lock, so that the next queries all see one state of the database, and returns the
 * function that releases it. An unfinished SELECT holds the lock. Unlike BEGIN, it leaves the
 * application's transactions alone.
 * @param {Connection} db
 * @param {string} schema
 */
function holdSnapshot(db, schema) {
  const rows = prepare(db, `SELECT 1 FROM ${quote(schema)}.sqlite_master`).iterate();
  rows.next();
  return () => void rows.return?.();
}

module.exports = { fetchAll, holdSnapshot, inTransaction, quote };
