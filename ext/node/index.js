'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { connectSkipTables, withShortBusyTimeout } = require('./connect.js');
const { platform } = require('./platform.js');
const { inTransaction, quote } = require('./queries.js');

const libraries = path.join(__dirname, 'lib');

/** @type {Record<string, string>} */
const suffixes = { darwin: 'dylib', win32: 'dll' };

/** @type {typeof import('./index.d.ts').getLoadablePath} */
function getLoadablePath() {
  const library = path.join(libraries, platform, `bloom.${suffixes[process.platform] ?? 'so'}`);
  if (fs.existsSync(library)) return library;

  if (!fs.existsSync(libraries)) {
    throw new Error(
      `sqlite-bloom: ${libraries} is missing. Install the archive that 'make packages' writes, ` +
        'and if you use a bundler, keep sqlite-bloom out of the bundle.',
    );
  }
  const others = fs.readdirSync(libraries).join(', ');
  throw new Error(
    `sqlite-bloom has no library for ${platform}, only for ${others}. ` +
      "Run 'make packages' in bloom's source on this platform, and install that archive.",
  );
}

/** @param {import('./index.d.ts').Database} db */
function loadLibrary(db) {
  // SQLite adds the suffix. Given one, some versions hide why a load failed.
  const { dir, name } = path.parse(getLoadablePath());
  try {
    db.loadExtension(`${dir}/${name}`);
  } catch (error) {
    if (error instanceof Error && error.message === 'extension loading is not allowed') {
      const advice = 'Open the database with { allowExtension: true }.';
      throw new Error(`sqlite-bloom: ${error.message}. ${advice}`, { cause: error });
    }
    throw error;
  }
}

/** @type {typeof import('./index.d.ts').load} */
function load(db) {
  if (typeof db?.loadExtension !== 'function') {
    throw new TypeError(
      'sqlite-bloom: load needs a database of node:sqlite (Node 22.13 or later) or better-sqlite3',
    );
  }
  const connection = /** @type {typeof db & import('./index.d.ts').Connection} */ (db);
  // A driver that does not tell may be in a transaction, or have no synchronous queries.
  if (inTransaction(connection) === undefined) return loadLibrary(db);
  withShortBusyTimeout(connection, () => {
    loadLibrary(db);
    connectSkipTables(connection);
  });
}

/** @param {import('./index.d.ts').Connection} db */
function listObjects(db) {
  if (typeof db?.prepare !== 'function') {
    throw new TypeError('sqlite-bloom: expected a database of node:sqlite or better-sqlite3');
  }
  const query = fs.readFileSync(path.join(__dirname, 'objects.sql'), 'utf8');
  return /** @type {(import('./index.d.ts').SchemaObject & {module: string | null})[]} */ (
    db.prepare(query).all()
  );
}

/** @type {typeof import('./index.d.ts').ownObjects} */
function ownObjects(db) {
  return listObjects(db).map(({ type, name }) => ({ type, name }));
}

/** @type {typeof import('./index.d.ts').refresh} */
function refresh(db) {
  const names = listObjects(db)
    .filter(({ module }) => module === 'bloom_skip')
    .map(({ name }) => name);
  const wasInTransaction = inTransaction(db);
  const errors = [];
  for (const name of names) {
    try {
      db.exec(`INSERT INTO main.${quote(name)}(bloom_command) VALUES ('refresh')`);
    } catch (error) {
      errors.push(error);
      if (wasInTransaction && !inTransaction(db)) throw error; // SQLite rolled back the caller's work
    }
  }
  if (errors.length > 0) throw errors[0];
  return names;
}

// Node reads this line to find the names for `import`, so it must stay a plain list.
module.exports = { getLoadablePath, load, ownObjects, refresh };
