// Finds the terms of a knex query's WHERE that a skip table can search by.
'use strict';

const { fold, likeTexts, mayBeMisread, mayCancelTerms } = require('./search.js');

/** @typedef {import('./knex-internals.d.ts').Compiler} Compiler */
/** @typedef {import('./knex-internals.d.ts').Where} Where */

/**
 * Returns the JSON text of a pattern, which knex takes as that text or as a value.
 * @param {unknown} value
 */
function patternText(value) {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/**
 * True for a raw piece of SQL, a builder, or a function that fills one.
 * @param {unknown} value
 */
function isSql(value) {
  return typeof value === 'function' || typeof Object(value).toSQL === 'function';
}

/**
 * Returns the compiler of a group in parentheses, or undefined for any other term.
 * @param {Compiler} compiler
 * @param {Where} term
 */
function groupOf(compiler, term) {
  if (term.type !== 'whereWrapped' || term.not || typeof term.value !== 'function') return undefined;
  const builder = compiler.client.queryBuilder();
  term.value.call(builder, builder);
  return compiler.client.queryCompiler(builder);
}

/**
 * Compiles the WHERE once more, with a compiler that leaves the query's parameters alone.
 * @param {Compiler} compiler
 */
function sqlOfWhere({ client, builder }) {
  return client.queryCompiler(builder).where() ?? '';
}

/**
 * Returns the terms that a WHERE joins by AND.
 * @param {Compiler} compiler
 * @returns {Where[]}
 */
function requiredTerms(compiler) {
  if (mayCancelTerms(sqlOfWhere(compiler))) return [];
  return (compiler.grouped.where ?? []).flatMap((term) => {
    const group = groupOf(compiler, term);
    return group ? requiredTerms(group) : term.not ? [] : [term];
  });
}

/** @param {Where} term */
function operatorOf(term) {
  const operators = { whereIn: 'in', whereLike: 'like', whereILike: 'like', whereJsonSupersetOf: '@>' };
  if (term.type === 'whereBasic') return String(term.operator).trim().toLowerCase();
  return operators[/** @type {keyof typeof operators} */ (term.type)];
}

/** A query's WHERE, as it bears on one table of its FROM. */
class Terms {
  #compiler;
  #alias;
  #isFirstTable;
  /** @type {Where[] | undefined} */
  #required;

  /**
   * @param {Compiler} compiler
   * @param {string} alias
   * @param {boolean} isFirstTable
   */
  constructor(compiler, alias, isFirstTable) {
    this.#compiler = compiler;
    this.#alias = alias;
    this.#isFirstTable = isFirstTable;
  }

  /**
   * Returns the name of a column that may be our table's. The application's wrapIdentifier applies.
   * A bare name that two tables have is an error, or after USING the first table's.
   * @param {unknown} identifier
   */
  #columnOf(identifier) {
    if (typeof identifier !== 'string') return undefined;
    const [, table, column] = /^(?:`([^`]+)`\.)?`([^`]+)`$/.exec(fold(this.#compiler.formatter.wrap(identifier))) ?? [];
    return table === undefined || table === this.#alias ? column : undefined;
  }

  /**
   * Texts and patterns are searched for only in the first table, for the reason in _search.py.
   * @param {string | null} column
   * @param {string} operator
   */
  #requiredValues(column, operator) {
    const applies = (/** @type {Where} */ term) =>
      operatorOf(term) === operator && !term.asColumn && !isSql(term.value) && this.#columnOf(term.column) === column;
    if (column === null || !this.#isFirstTable) return [];
    this.#required ??= requiredTerms(this.#compiler);
    return this.#required.filter(applies).map((term) => term.value);
  }

  mayBeMisread() {
    return mayBeMisread(sqlOfWhere(this.#compiler));
  }

  /**
   * True if each row must have one of some values in a listed column.
   * @param {string[]} keys
   * @returns {boolean}
   */
  hasKey(keys, compiler = this.#compiler) {
    /** @type {boolean[]} */
    const sides = []; // of the ORs
    for (const term of compiler.grouped.where ?? []) {
      if (sides.length === 0 || term.bool === 'or') sides.push(false);
      const group = groupOf(compiler, term);
      const isEquality = !term.not && ['=', 'in'].includes(operatorOf(term));
      const column = isEquality ? this.#columnOf(term.column) : undefined;
      sides[sides.length - 1] ||= group ? this.hasKey(keys, group) : keys.some((key) => key === column);
    }
    return sides.length > 0 && sides.every(Boolean);
  }

  /**
   * Returns the texts that the column must contain.
   * @param {string | null} column
   */
  texts(column) {
    return this.#requiredValues(column, 'like').flatMap((value) => (typeof value === 'string' ? likeTexts(value) : []));
  }

  /**
   * Returns a JSON pattern that the column must contain.
   * @param {string | null} column
   * @returns {string | undefined}
   */
  pattern(column) {
    return this.#requiredValues(column, '@>').map(patternText)[0];
  }
}

module.exports = { Terms, isSql, patternText };
