// bloom for knex: a client that puts a skip table in a SELECT's FROM where it helps.
// Only a statement that reads is changed. An UPDATE or a DELETE, with its subqueries, is knex's own.
'use strict';

const { Buffer } = require('node:buffer');
const { randomUUID } = require('node:crypto');
const bloom = require('./index.js');
const { Terms, isSql, patternText } = require('./knex-terms.js');
const { holdSnapshot, quote } = require('./queries.js');
const { fold, hasBuiltinLike, isHiddenByTemp, mayAffectOtherSql, readDefinition, searchArguments } = require('./search.js');

/** @typedef {import('./knex-internals.d.ts').Builder} Builder */
/** @typedef {import('./knex-internals.d.ts').Where} Where */
/** @typedef {import('./knex-terms.js').CompiledWhere} CompiledWhere */
/**
 * An item of FROM that has a skip table. `sql` will replace `marker` in the statement.
 * @typedef {{marker: string, sql: string, table: string, alias: string, isFirstTable: boolean}} Candidate
 */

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

// SQLite names a selected rowid after the base table's primary key, but a virtual table's `rowid`.
const ROWID_WITHOUT_ALIAS = /\b(_?rowid_?|oid)\W*(,|from\b)/i;
// Holds a table's place in FROM until WHERE is compiled. No query of the application has this text.
const MARKER = randomUUID();

/** One running SELECT. It sees the same schema from our first question until it has run. */
class Read {
  #db;
  /** @type {(() => void) | undefined} */
  #release;
  /** The names from its WITH clauses, which hide tables. */
  hiddenTables = new Set();
  /** True once raw SQL has come that may change the meaning of what knex builds. */
  hasUnsafeRaw = false;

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

/**
 * The `toSQL` of a raw piece. It runs before that of any builder inside the piece.
 * @this {{sql: unknown, _wrappedBefore?: string, _wrappedAfter?: string}}
 * @param {unknown[]} given
 */
function compileRaw(...given) {
  const texts = [this._wrappedBefore, this.sql, this._wrappedAfter].filter((part) => typeof part === 'string');
  if (running && mayAffectOtherSql(texts.join(' '))) running.hasUnsafeRaw = true;
  return Object.getPrototypeOf(this).toSQL.apply(this, given);
}

/** @type {WeakMap<Builder, CompiledWhere>} */
const lastWhereOf = new WeakMap();

class Compiler extends SqliteCompiler {
  /** @type {CompiledWhere['groups']} */
  #groups = new Map();
  /** @type {Candidate[]} */
  #candidates = [];
  #selectsRowid = false;

  /** FROM depends on WHERE, but the application's callbacks must run once each, in knex's order. */
  select() {
    if (running) this.#markCandidates(running);
    return this.#candidates.reduce((sql, candidate) => sql.replace(candidate.marker, () => candidate.sql), super.select());
  }

  columns() {
    const sql = super.columns();
    this.#selectsRowid = ROWID_WITHOUT_ALIAS.test(sql);
    return sql;
  }

  where() {
    const where = { sql: super.where() ?? '', terms: this.grouped.where ?? [], groups: this.#groups };
    lastWhereOf.set(this.builder, where);
    if (running && !running.hasUnsafeRaw && !this.#selectsRowid) {
      for (const candidate of this.#candidates) this.#useSkipTable(running, candidate, where);
    }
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

  /** @param {Read} read */
  #markCandidates(read) {
    for (const { alias } of this.grouped.with ?? []) read.hiddenTables.add(fold(this.formatter.wrap(alias)));
    const joins = this.grouped.join ?? [];
    if (this.single.schema || !this.grouped.where || !joins.every((join) => KNOWN_JOINS.includes(join.joinType))) return;
    // `single` and each join are the builder's, which may be run again, so they are copied.
    this.single = { ...this.single, table: this.#marked(read, this.single.table, true) };
    this.grouped.join &&= joins.map((join) =>
      INNER_JOINS.includes(join.joinType) && !join.schema
        ? Object.create(join, { table: { value: this.#marked(read, join.table, false) } })
        : join,
    );
  }

  /**
   * Returns a marker for an item of FROM that has a skip table, and any other item as it is.
   * @param {Read} read
   * @param {unknown} item as given to knex: 'logs', 'logs as l', { l: 'logs' } or anything else
   * @param {boolean} isFirstTable
   */
  #marked(read, item, isFirstTable) {
    const names = typeof item === 'object' && item && !isSql(item) ? Object.values(item) : [item];
    if (!names.every((name) => typeof name === 'string')) return item;
    const sql = this.formatter.wrap(item);
    const [, table, alias = table] = /^`([^`?]+)`(?: as `([^`?]+)`)?$/.exec(fold(sql)) ?? [];
    if (!read.skipTables.has(table)) return item;
    const marker = `<${MARKER} ${this.#candidates.length}>`;
    this.#candidates.push({ marker, sql, table, alias, isFirstTable });
    return this.client.raw(marker, []);
  }

  /**
   * Puts a skip table in the candidate's place if one helps, and adds its texts and pattern to WHERE.
   * @param {Read} read
   * @param {Candidate} candidate
   * @param {CompiledWhere} where
   */
  #useSkipTable(read, candidate, where) {
    const { table, alias, isFirstTable } = candidate;
    const terms = new Terms(where, this.formatter, alias, isFirstTable);
    if (terms.hasKey(['id', 'rowid'])) return; // nothing beats a lookup by primary key

    for (const name of read.skipTables.get(table) ?? []) {
      const definition = !read.isHiddenByWith(table, name) && this.#definition(read, name, table);
      const hidden = definition && planSearch(read, definition, terms);
      if (!hidden || terms.mayBeMisread() || isHiddenByTemp(read.db, table, name)) continue;
      for (const [column, text] of hidden) {
        where.sql += ` and ${quote(alias)}.${column} = ?`;
        this.bindings.push(text);
      }
      candidate.sql = `${quote(name)} as ${quote(alias)}`;
      return;
    }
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

    /** @param {Parameters<import('./knex-internals.d.ts').Client['raw']>} given */
    raw(...given) {
      return Object.assign(super.raw(...given), { toSQL: compileRaw });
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
