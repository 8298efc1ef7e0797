#!/usr/bin/env bash
# The page's knex project, on better-sqlite3.
: "${root:?}"

run_knex() {
  node -e "const { knex, migrate, withTrace, newestRefused } = require('./logs.js');
async function show(query) {
  const ids = await query.pluck('id');
  console.log([...ids, (await knex.raw(process.env.LAST_SEARCH))[0].how].join(' '));
}
(async () => { $1; await knex.destroy(); })()"
}

knex_searches_prune() {
  prints $'6 20001 filters pruned\n20001 filters pruned' run_knex "
    await show(withTrace().orderBy('id')); await show(newestRefused())"
}

test_knex_prunes_after_migrating() {
  save_examples knex js
  use_knex page
  run_knex "await migrate();
    const rows = Array.from({ length: 20000 }, (_, i) => ({ trace: 't' + i, message: 'order ' + i + ' paid' }));
    await knex.batchInsert('logs', rows, 400);
    await knex('logs').insert({ trace: '7f3a', message: 'db: 100% Connection refused' });
    await knex('logs').where({ trace: 't5' }).update({ trace: '7f3a' })"
  knex_searches_prune

  cat >migrations/2_not_null.js <<'END'
exports.up = (knex) => knex.schema.alterTable('logs', (table) => table.dropNullable('trace'));
exports.down = (knex) => knex.schema.alterTable('logs', (table) => table.setNullable('trace'));
END
  run_knex 'await migrate()'
  shell logs.db '.schema logs' | grep -i 'trace. text not null'
  knex_searches_prune

  run_knex 'await knex.migrate.rollback({}, true)'
  prints 0 shell logs.db "SELECT count(*) FROM sqlite_master WHERE name LIKE 'logs%'"
}

test_knex_gives_the_same_rows_with_a_skip_table() {
  use_knex project
  cp "$root"/tests/platform/frameworks/{knex_rows.cjs,rows.json} .
  node knex_rows.cjs
}

test_knex_helper_has_types_and_can_be_imported() {
  use_knex project
  cat >imported.mts <<'END'
import knex from 'knex';
import { bloomClient, refresh } from 'sqlite-bloom/knex';
const db = knex({ client: bloomClient({ logs: ['a', 'b'] }), connection: { filename: ':memory:' }, useNullAsDefault: true });
console.log((await refresh(db)) satisfies string[]);
await db.destroy();
// @ts-expect-error it needs the base table's name too
void (() => bloomClient('logs_fast'));
END
  ../node_modules/.bin/tsc --noEmit --strict --module nodenext --types node imported.mts
  prints '[]' node imported.mts
}
