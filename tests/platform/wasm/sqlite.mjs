// The native extension in node:sqlite, whose answers the reader must give.
import { DatabaseSync } from 'node:sqlite';
import { load } from 'sqlite-bloom';

export const COLLATIONS = ['nocase', 'binary', 'exact'];

export const db = new DatabaseSync(':memory:', { allowExtension: true });
load(db);
db.exec('CREATE TABLE members(key)');

export const select = (sql, ...values) =>
  db.prepare(`SELECT (${sql}) AS value`).get(...values).value;

export function build(keys, collation = 'nocase', fp = 0.01) {
  db.exec('DELETE FROM members');
  const insert = db.prepare('INSERT INTO members VALUES (?)');
  for (const key of keys) insert.run(key);
  return select('SELECT bloom_build(key, NULL, ?, ?) FROM members', fp, collation);
}

const check = db.prepare('SELECT bloom_check(?, ?) AS answer');
export const sqlAnswers = (bytes, keys) => keys.map((key) => check.get(bytes, key).answer);
