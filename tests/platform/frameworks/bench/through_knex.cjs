// Reads a list of searches from each line of its input, and prints their results and times.
'use strict';

const readline = require('node:readline');
const { bloomClient } = require('sqlite-bloom/knex');

const config = { connection: { filename: process.argv[2] }, useNullAsDefault: true };
const sides = [
  [require('knex')({ ...config, client: 'better-sqlite3' }), 'plain_logs'],
  [require('knex')({ ...config, client: bloomClient({ logs: 'logs_fast' }) }), 'logs'],
];

function select(knex, table, column, value) {
  if (column === 'message') return knex(table).whereLike(column, `%${value}%`);
  if (column !== 'doc') return knex(table).where(column, value);
  const [field, wanted] = value;
  return table === 'logs'
    ? knex(table).whereJsonSupersetOf('doc', { user: { [field]: wanted } })
    : knex(table).whereJsonPath('doc', `$.user.${field}`, '=', wanted);
}

async function run([knex, table], { column, value, times, ask }) {
  const rows = select(knex, table, column, value);
  if (times) rows.whereBetween('at', times);
  if (ask === 'count') return (await rows.count({ n: '*' }))[0].n;
  return (await rows.orderBy(ask, 'desc').limit(50)).map((row) => row.id);
}

async function timed(side, search) {
  const start = process.cpuUsage();
  const result = await run(side, search);
  const { user, system } = process.cpuUsage(start);
  return [result, (user + system) / 1e6];
}

async function main() {
  const [{ version }] = await sides[0][0].raw('SELECT sqlite_version() AS version');
  console.log(`knex ${require('knex/package.json').version} on SQLite ${version}`);
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const searches = JSON.parse(line);
    for (const side of sides) await run(side, searches[0]);
    const results = [];
    for (const search of searches) results.push([...(await timed(sides[0], search)), ...(await timed(sides[1], search))]);
    console.log(JSON.stringify(results));
  }
  await Promise.all(sides.map(([knex]) => knex.destroy()));
}

main();
