/** A `DatabaseSync` of node:sqlite, opened with `allowExtension: true`, or better-sqlite3's. */
export interface Database {
  loadExtension(path: string): unknown;
}

/** Adds bloom to one connection. */
export function load(db: Database): void;

/** Returns the path of the extension's library. Throws if the package has none for this platform. */
export function getLoadablePath(): string;
