'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { platform } = require('./platform.js');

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

/** @type {typeof import('./index.d.ts').load} */
function load(db) {
  if (typeof db?.loadExtension !== 'function') {
    throw new TypeError(
      'sqlite-bloom: load needs a database of node:sqlite (Node 22.13 or later) or better-sqlite3',
    );
  }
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

// Node reads this line to find the names for `import`, so it must stay a plain list.
module.exports = { getLoadablePath, load };
