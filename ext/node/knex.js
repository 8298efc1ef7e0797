// bloom for knex: a client that puts a skip table in a SELECT's FROM where it helps.
// Only a statement that reads is changed. An UPDATE or a DELETE, with its subqueries, is knex's own.
'use strict';

const { Buffer } = require('node:buffer');
const bloom = require('./index.js');
const { Terms, isSql, patternText } = require('./knex-terms.js');
const { holdSnapshot, quote } = require('./queries.js');
const { fold, hasBuiltinLike, isHiddenByTemp, readDefinition, searchArguments } = require('./search.js');

/** @typedef {import('./knex-internals.d.ts').Builder} Builder */
/** @typedef {import('./knex-internals.d.ts').Where} Where */
/** @typedef {import('./knex-terms.js').CompiledWhere} CompiledWhere */

/** @type {typeof import('./knex-internals.d.ts').Client} */
// @ts-expect-error knex has no types for its dialects
const BetterSqlite3 = require('knex/lib/dialects/better-sqlite3');
/** @type {typeof import('./knex-internals.d.ts').Compiler} */
// @ts-expect-error as above
const SqliteCompiler = require('knex/lib/dialects/sqlite3/query/sqlite-querycompiler');

// A shorter text does not prune.
const MIN_TEXT_BYTES = 4;
const READING_METHODS = ['select', 'first', 'pluck'];
// SQLite would search the right table of a LEFT JOIN once for each row, and without WHERE's terms.
const INNER_JOINS = ['inner', 'cross'];
const KNOWN_JOINS = [...INNER_JOINS, 'left', 'left outer'];

/** One running SELECT. It sees the same schema from our first question until it has run. */
class Read {
  #db;
  /** @type {(() => void) | undefined} */
  #release;
  /** The names from its WITH clauses, which hide tables. */
  hiddenTables = new Set();

  /** @param {import('./index.d.ts').Connection} db @param {Map<string, string[]>} skipTables */
  constructor(db, skipTables) {
    this.#db = db;
    this.skipTables = skipTables;
  }

  get db() {
    this.#release ??= holdSnapshot(this.#db, 'main');
    return this.#db;
  }

  /** @param {string[]} names */
  isHiddenByWith(...names) {
    return names.some((name) => this.hiddenTables.has(`\`${fold(name)}\``));
  }

  end() {
    this.#release?.();
  }
}

/**
 * Once knex has a connection, it compiles and runs a statement without yielding.
 * @type {Read | undefined}
 */
let running;
const reportedMissing = new Set();

/**
 * Returns the values for a skip table's hidden columns, or undefined if it would not prune.
 * @param {Read} read
 * @param {import('./search.js').Definition} definition
 * @param {InstanceType<typeof Terms>} terms
 */
function planSearch(read, definition, terms) {
  let texts = terms.texts(definition.substrings).filter((text) => Buffer.byteLength(text) >= MIN_TEXT_BYTES);
  if (texts.length > 0 && !hasBuiltinLike(read.db)) texts = [];
  const hidden = searchArguments(terms.pattern(definition.json), texts);
  return hidden.length > 0 || terms.hasKey(definition.keys) ? hidden : undefined;
}

/** @type {WeakMap<Builder, CompiledWhere>} */
const lastWhereOf = new WeakMap();

class Compiler extends SqliteCompiler {
  /** @type {CompiledWhere['groups']} */
  #groups = new Map();
  /** @type {{where: CompiledWhere, bindings: unknown[]} | undefined} */
  #compiled;

  /**
   * FROM depends on WHERE, so this can run before WHERE's turn. It compiles only once, because the
   * application's callbacks may give other terms the next time, as when they use up an iterator.
   */
  #compileWhere() {
    if (!this.#compiled) {
      const start = this.bindings.length;
      const where = { sql: super.where() ?? '', terms: this.grouped.where ?? [], groups: this.#groups };
      lastWhereOf.set(this.builder, where);
      this.#compiled = { where, bindings: this.bindings.splice(start) };
    }
    return this.#compiled;
  }

  where() {
    const { where, bindings } = this.#compileWhere();
    this.#compiled = undefined;
    for (const binding of bindings) this.bindings.push(binding);
    return where.sql;
  }

  /** @param {Where} term */
  whereWrapped(term) {
    const fill = term.value;
    if (term.not || typeof fill !== 'function') return super.whereWrapped(term);
    /** @type {Builder | undefined} */
    let group;
    const sql = super.whereWrapped({ ...term, value: (/** @type {Builder} */ empty) => fill.call(empty, (group = empty)) });
    const where = group && lastWhereOf.get(group);
    if (where) this.#groups.set(term, where);
    return sql;
  }

  /** @param {Where} term */
  whereJsonSupersetOf(term) {
    const value = term.asColumn || isSql(term.value) ? term.value : patternText(term.value);
    const operands = `${this._columnClause(term)}, ${this._valueClause({ ...term, value })}`;
    return this._not(term, `bloom_json_contains(${operands})`);
  }

  select() {
    if (running) this.#useSkipTables(running);
    return super.select();
  }

  /** SQLite names such a result after the base table's primary key, but a virtual table's `rowid`. */
  #selectsBareRowid() {
    const columns = (this.grouped.columns ?? []).flatMap(({ value }) => value);
    return columns.some((column) => /\b(_?rowid_?|oid)\W*(,|$)/i.test(typeof column === 'string' ? column : Object(column).sql));
  }

  /** @param {Read} read */
  #useSkipTables(read) {
    for (const { alias } of this.grouped.with ?? []) read.hiddenTables.add(fold(this.formatter.wrap(alias)));
    const joins = this.grouped.join ?? [];
    if (this.single.schema || this.#selectsBareRowid() || !joins.every((join) => KNOWN_JOINS.includes(join.joinType))) return;
    // `single` and each join are the builder's, which may be run again, so they are copied.
    this.single = { ...this.single, table: this.#withSkipTable(read, this.single.table, true) };
    this.grouped.join &&= joins.map((join) =>
      INNER_JOINS.includes(join.joinType) && !join.schema
        ? Object.create(join, { table: { value: this.#withSkipTable(read, join.table, false) } })
        : join,
    );
  }

  /**
   * Returns an item of FROM, with a skip table for its table if one helps. It then adds the
   * search's texts and pattern to WHERE.
   * @param {Read} read
   * @param {unknown} item as given to knex: 'logs', 'logs as l', { l: 'logs' } or anything else
   * @param {boolean} isFirstTable
   */
  #withSkipTable(read, item, isFirstTable) {
    const names = typeof item === 'object' && item && !isSql(item) ? Object.values(item) : [item];
    if (!names.every((name) => typeof name === 'string')) return item;
    const [, table, alias = table] = /^`([^`?]+)`(?: as `([^`?]+)`)?$/.exec(fold(this.formatter.wrap(item))) ?? [];
    const skipTables = read.skipTables.get(table)?.filter((name) => !read.isHiddenByWith(table, name));
    if (!skipTables?.length || !this.grouped.where) return item;
    const { where, bindings } = this.#compileWhere();
    const terms = new Terms(where, this.formatter, alias, isFirstTable);
    if (terms.hasKey(['id', 'rowid'])) return item; // nothing beats a lookup by primary key

    for (const name of skipTables) {
      const definition = this.#definition(read, name, table);
      const hidden = definition && planSearch(read, definition, terms);
      if (!hidden || terms.mayBeMisread() || isHiddenByTemp(read.db, table, name)) continue;
      for (const [column, text] of hidden) {
        where.sql += ` and ${quote(alias)}.${column} = ?`;
        bindings.push(text);
      }
      return this.client.raw(`${quote(name)} as ${quote(alias)}`, []);
    }
    return item;
  }

  /** @param {Read} read @param {string} name @param {string} table */
  #definition(read, name, table) {
    const definition = readDefinition(read.db, name);
    if (definition && definition.table !== table) {
      throw new Error(`sqlite-bloom: ${name} is a skip table of ${definition.table}, not ${table}`);
    }
    if (!definition && !reportedMissing.has(name)) {
      reportedMissing.add(name);
      this.client.logger.warn(`${name} does not exist, so a query reads all of ${table}. Is a migration due?`);
    }
    return definition;
  }
}

/** @type {typeof import('./knex.d.ts').bloomClient} */
function bloomClient(skipTables = {}) {
  const names = new Map(Object.entries(skipTables).map(([table, given]) => [fold(table), [given].flat()]));
  if (typeof skipTables !== 'object' || ![...names.values()].flat().every((name) => typeof name === 'string')) {
    throw new TypeError("sqlite-bloom: bloomClient needs each table's skip table, as in { logs: 'logs_fast' }");
  }

  class Client extends BetterSqlite3 {
    async acquireRawConnection() {
      const db = await super.acquireRawConnection();
      try {
        bloom.load(db);
      } catch (error) {
        db.close();
        throw error;
      }
      return db;
    }

    /** @param {Builder} builder @param {unknown[]} [bindings] */
    queryCompiler(builder, bindings) {
      return new Compiler(this, builder, bindings);
    }

    /** @param {Builder} builder */
    runner(builder) {
      const runner = super.runner(builder);
      if (!READING_METHODS.includes(builder._method ?? '')) return runner;
      const ensureConnection = runner.ensureConnection.bind(runner);
      runner.ensureConnection = (compileAndRun, options) =>
        ensureConnection(() => {
          const outer = running;
          running = new Read(runner.connection, names);
          try {
            return compileAndRun(runner, options);
          } finally {
            running.end();
            running = outer;
          }
        }, options);
      return runner;
    }
  }
  return /** @type {typeof import('knex').Knex.Client} */ (/** @type {unknown} */ (Client));
}

/** @type {typeof import('./knex.d.ts').refresh} */
async function refresh(knex) {
  const db = await knex.client.acquireConnection();
  try {
    return bloom.refresh(db);
  } finally {
    await knex.client.releaseConnection(db);
  }
}

// Node reads this line to find the names for `import`, so it must stay a plain list.
module.exports = { bloomClient, refresh };
