// Turning the terms of a WHERE into a search of a skip table, apart from any framework.
// ext/python/sqlite_bloom/_search.py is the same for Python, and has the idea.
'use strict';

const { fetchAll } = require('./queries.js');

/** @typedef {import('./index.d.ts').Connection} Connection */
/**
 * What a skip table lists. The names are folded by `fold`.
 * @typedef {{table: string, keys: string[], substrings: string | null, json: string | null}} Definition
 */

const MAX_ARGUMENTS = 4;
const TOKENS = /'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|[();]|--|\/\*|:?\w+/g;
const CANCELLING_WORDS = new Set('or group having window order limit union intersect except'.split(' '));

/**
 * Returns a name as SQLite compares it, with A to Z in lower case.
 * @param {string} name
 */
function fold(name) {
  return name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

// bloom_table_info counts rows, so it is asked again only when the schema has changed. A rollback
// can use a schema's version twice, which is why the table's SQL is part of the stamp.
const STAMP_QUERY = `SELECT schema_version || sql FROM pragma_schema_version, main.sqlite_master
  WHERE type = 'table' AND name = ? COLLATE NOCASE`;
/** @type {Map<string, {stamp: unknown, definition: Definition}>} */
const known = new Map();

/**
 * Returns what a skip table lists, or undefined if there is no such table. Hold a snapshot.
 * @param {Connection} db
 * @param {string} name
 */
function readDefinition(db, name) {
  const stamp = fetchAll(db, STAMP_QUERY, name)[0]?.[0];
  if (stamp === undefined) return undefined;
  if (known.get(name)?.stamp !== stamp) {
    const info = JSON.parse(String(fetchAll(db, 'SELECT bloom_table_info(?)', name)[0][0]));
    if (info.type !== 'bloom_skip') throw new Error(`sqlite-bloom: ${name} is not a bloom_skip table`);
    const definition = {
      table: fold(info.table),
      keys: info.columns.map(fold),
      substrings: info.substrings && fold(info.substrings),
      json: info.json ? fold(info.json) : null,
    };
    known.set(name, { stamp, definition });
  }
  return known.get(name)?.definition;
}

/**
 * True if a query that names either table would read a temporary one.
 * @param {Connection} db
 * @param {string} table
 * @param {string} skipTable
 */
function isHiddenByTemp(db, table, skipTable) {
  const query = "SELECT 1 FROM temp.sqlite_master WHERE type IN ('table', 'view') AND name COLLATE NOCASE IN (?, ?)";
  return fetchAll(db, query, table, skipTable).length > 0;
}

/**
 * False if like() is replaced, as by ICU, and so may match other texts.
 * @param {Connection} db
 */
function hasBuiltinLike(db) {
  return fetchAll(db, "SELECT 1 FROM pragma_function_list WHERE name = 'like' AND NOT builtin").length === 0;
}

/**
 * Returns the texts that every match of a LIKE pattern with no ESCAPE contains. LIKE stops at a NUL.
 * It reads malformed UTF-8 as the characters after % and _, so they can match other bytes.
 * @param {string} pattern
 */
function likeTexts(pattern) {
  return pattern.split('\0')[0].split(/[%_\x80-\xbf\ufffd-\uffff\p{Surrogate}]/u);
}

/**
 * True for a WHERE with a comment, a semicolon, or an OR or another clause outside all parentheses.
 * After `a OR b` or `a ORDER BY b`, `AND c` need not hold for a row.
 * @param {string} sql
 */
function mayCancelTerms(sql) {
  let depth = 0;
  for (const [token] of sql.matchAll(TOKENS)) {
    depth += Number(token === '(') - Number(token === ')');
    if (['--', '/*', ';'].includes(token) || (depth <= 0 && CANCELLING_WORDS.has(token.toLowerCase()))) return true;
  }
  return false;
}

/**
 * True for raw SQL that has a WITH clause, which may hide a table, or that leaves a parenthesis or a
 * CASE open around what follows it.
 * @param {string} sql
 */
function mayAffectOtherSql(sql) {
  let depth = 0;
  let openCases = 0;
  for (const [token] of fold(sql).matchAll(TOKENS)) {
    depth += Number(token === '(') - Number(token === ')');
    openCases += Number(token === 'case') - Number(token === 'end' && openCases > 0);
    if (depth < 0 || token === 'with') return true;
  }
  return depth > 0 || openCases > 0;
}

/**
 * True for a WHERE that may have `(a, b) IN (SELECT ...)`. Where the two sides differ in type or
 * collation, SQLite compares a virtual table's columns unlike an ordinary one's.
 * @param {string} sql
 */
function mayBeMisread(sql) {
  return /\)\s*in\b\s*([^\s(]|[\s(]*(select|with)\b)/i.test(sql);
}

/**
 * Returns the hidden columns that a search sets, with their values. The longest texts are taken.
 * @param {string | undefined} pattern
 * @param {string[]} texts
 */
function searchArguments(pattern, texts) {
  const patterns = pattern === undefined ? [] : [['bloom_pattern', pattern]];
  const longest = texts.toSorted((a, b) => b.length - a.length);
  return [...patterns, ...longest.map((text, i) => [`bloom_text${i + 1}`, text])].slice(0, MAX_ARGUMENTS);
}

module.exports = {
  fold,
  hasBuiltinLike,
  isHiddenByTemp,
  likeTexts,
  mayAffectOtherSql,
  mayBeMisread,
  mayCancelTerms,
  readDefinition,
  searchArguments,
};
