#!/usr/bin/env bash
# The page's knex project, on better-sqlite3.
: "${root:?}" "${build:?}" "${packages:?}"

run_knex() {
  node -e "const { knex, migrate, withTrace, containing } = require('./logs.js');
async function show(query) {
  const ids = await query.orderBy('id').pluck('id');
  console.log([...ids, (await knex.raw(process.env.LAST_SEARCH))[0].how].join(' '));
}
(async () => { $1; await knex.destroy(); })()"
}

knex_searches_prune() {
  prints $'6 20001 filters pruned\n20001 filters pruned' run_knex "
    await show(withTrace('7f3a')); await show(containing('100% connection'))"
}

test_knex_prunes_after_migrating() {
  use_node
  ln -s "$(flock "$build/npm.lock" "$root/tests/support/npm-packages" "$build" frameworks \
    better-sqlite3@13 knex@3)" node_modules
  save_examples knex js
  cd page || return
  echo '{}' >package.json
  npm install --offline --no-audit --cache cache "$packages"/*.tgz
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
