// Finds the terms of a knex query's WHERE that a skip table can search by.
'use strict';

const { fold, likeTexts, mayBeMisread, mayCancelTerms } = require('./search.js');

/** @typedef {import('./knex-internals.d.ts').Compiler} Compiler */
/** @typedef {import('./knex-internals.d.ts').Where} Where */
/**
 * A WHERE as knex compiled it. `groups` has each term in parentheses that is not under a NOT.
 * @typedef {{sql: string, terms: Where[], groups: Map<Where, CompiledWhere>}} CompiledWhere
 */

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
 * Returns the terms that a WHERE joins by AND.
 * @param {CompiledWhere} where
 * @returns {Where[]}
 */
function requiredTerms(where) {
  if (mayCancelTerms(where.sql)) return [];
  return where.terms.flatMap((term) => {
    const group = where.groups.get(term);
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
  #where;
  #formatter;
  #alias;
  #isFirstTable;
  /** @type {Where[] | undefined} */
  #required;

  /**
   * @param {CompiledWhere} where
   * @param {Compiler['formatter']} formatter
   * @param {string} alias
   * @param {boolean} isFirstTable
   */
  constructor(where, formatter, alias, isFirstTable) {
    this.#where = where;
    this.#formatter = formatter;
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
    const [, table, column] = /^(?:`([^`]+)`\.)?`([^`]+)`$/.exec(fold(this.#formatter.wrap(identifier))) ?? [];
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
    this.#required ??= requiredTerms(this.#where);
    return this.#required.filter(applies).map((term) => term.value);
  }

  mayBeMisread() {
    return mayBeMisread(this.#where.sql);
  }

  /**
   * True if each row must have one of some values in a listed column.
   * @param {string[]} keys
   * @returns {boolean}
   */
  hasKey(keys, where = this.#where) {
    /** @type {boolean[]} */
    const sides = []; // of the ORs
    for (const term of where.terms) {
      if (sides.length === 0 || term.bool === 'or') sides.push(false);
      const group = where.groups.get(term);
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
