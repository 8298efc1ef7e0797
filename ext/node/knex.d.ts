import type { Knex } from 'knex';

/**
 * Returns a better-sqlite3 client for knex's `client` option. It loads bloom on each connection, and
 * its queries use a skip table where that helps.
 *
 * @param skipTables Each base table's skip tables, by their names in the database, as in
 *   `{ logs: 'logs_fast' }`.
 */
export function bloomClient(skipTables?: Record<string, string | readonly string[]>): typeof Knex.Client;

/** Refreshes every skip table of the main database, and gives their names. Call it after migrations. */
export function refresh(knex: Knex): Promise<string[]>;
