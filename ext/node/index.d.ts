/** A `DatabaseSync` of node:sqlite, opened with `allowExtension: true`, or better-sqlite3's. */
export interface Database {
  loadExtension(path: string): unknown;
}

/**
 * Adds bloom to one connection. It also connects the skip tables, so that a transaction that starts
 * with a write that names one waits for other writers. Call it again after ATTACH or a change of
 * schema to renew that.
 */
export function load(db: Database): void;

/** Returns the path of the extension's library. Throws if the package has none for this platform. */
export function getLoadablePath(): string;

/** An open database of either driver. */
export interface Connection {
  exec(sql: string): unknown;
  prepare(sql: string): { all(): unknown[] };
  readonly inTransaction?: boolean;
  readonly isTransaction?: boolean;
}

/** A row of sqlite_master. */
export interface SchemaObject {
  type: 'table' | 'view' | 'index' | 'trigger';
  name: string;
}

/**
 * Lists everything in the main database that belongs to bloom: its virtual tables, and the tables,
 * views, indexes and triggers that they keep. The connection need not have bloom loaded.
 */
export function ownObjects(db: Connection): SchemaObject[];

/**
 * Refreshes every skip table of the main database, and returns their names. Call it after
 * migrations. If a table fails, the others are still refreshed, and the first error is thrown.
 */
export function refresh(db: Connection): string[];
