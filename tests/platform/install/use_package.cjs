// Runs the SQL on standard input through the installed package, and prints its answers.
// The argument names the driver.
'use strict';

const fs = require('node:fs');
const { load } = require('sqlite-bloom');

const db =
  process.argv[2] === 'better-sqlite3'
    ? new (require('better-sqlite3'))('better.db')
    : new (require('node:sqlite').DatabaseSync)('node.db', { allowExtension: true });
load(db);
db.exec(fs.readFileSync(0, 'utf8'));
for (const { answer } of db.prepare('SELECT answer FROM answers').all()) console.log(answer);
