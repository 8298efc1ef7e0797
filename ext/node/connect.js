// Connecting skip tables when bloom is loaded, so that a transaction's first write can wait.
// ext/python/sqlite_bloom/_connect.py does the same for Python, and explains why.
'use strict';

const { fetchAll, holdSnapshot, inTransaction, quote } = require('./queries.js');

/** @typedef {import('./index.d.ts').Connection} Connection */

// Long enough to outlast an ordinary commit. In WAL mode readers do not wait at all.
const LONGEST_WAIT_MS = 250;

/** @param {() => unknown} work */
function ignoringErrors(work) {
  try {
    work();
  } catch {
    // Nothing here is needed: a table connects, or says why it cannot, at its first use.
  }
}

/** @param {Connection} db @param {string} schema */
function connectSchema(db, schema) {
  const tables = `SELECT name FROM ${quote(schema)}.sqlite_master WHERE type = 'table'`;
  const listTables = (/** @type {string} */ condition) =>
    fetchAll(db, `${tables} AND ${condition}`).map(([name]) => quote(String(name)));

  const skipTables = listTables("rootpage = 0 AND sql LIKE '%bloom_skip%'");
  if (skipTables.length === 0) return;
  // A skip table that connects without a collation of its base table stays unusable, and another
  // extension may be about to add one. DISTINCT needs them all, so this query then throws.
  for (const table of listTables("rootpage > 0 AND sql LIKE '%collate%'")) {
    fetchAll(db, `SELECT DISTINCT * FROM ${quote(schema)}.${table} LIMIT 0`);
  }
  for (const table of skipTables) {
    ignoringErrors(() => fetchAll(db, `PRAGMA ${quote(schema)}.table_info(${table})`));
  }
}

/**
 * Connects the skip tables of every attached database, where that can be done now.
 * @param {Connection} db
 */
function connectSkipTables(db) {
  if (inTransaction(db)) return; // our own read would keep its lock
  ignoringErrors(() => {
    for (const schema of fetchAll(db, 'PRAGMA database_list').map((row) => String(row[1]))) {
      ignoringErrors(() => {
        const release = holdSnapshot(db, schema);
        ignoringErrors(() => connectSchema(db, schema));
        release();
      });
    }
  });
}

/**
 * Keeps `work` from waiting long for a lock. Loading bloom reads the schema on new hosts.
 * @param {Connection} db
 * @param {() => void} work
 */
function withShortBusyTimeout(db, work) {
  let timeout = 0;
  ignoringErrors(() => {
    timeout = Number(fetchAll(db, 'PRAGMA busy_timeout')[0][0]);
    fetchAll(db, `PRAGMA busy_timeout = ${Math.min(timeout, LONGEST_WAIT_MS)}`);
  });
  try {
    work();
  } finally {
    if (timeout > LONGEST_WAIT_MS) fetchAll(db, `PRAGMA busy_timeout = ${timeout}`);
  }
}

module.exports = { connectSkipTables, withShortBusyTimeout };
