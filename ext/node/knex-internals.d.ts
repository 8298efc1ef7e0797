// What we use of knex beyond its published types. It is only for checking our own code.
import type { Knex } from 'knex';
import type { Connection, Database } from './index.d.ts';

/** One term of a WHERE. `type` names the compiler's method for it. */
export interface Where {
  type: string;
  column?: unknown;
  operator?: unknown;
  value: unknown;
  not?: boolean;
  bool: 'and' | 'or';
  asColumn?: boolean;
}

export interface Join {
  table: unknown;
  schema?: string;
  joinType: string;
}

export interface Builder {
  _method?: string;
}

export interface Runner {
  connection: Connection;
  ensureConnection(callback: (runner: Runner, options: unknown) => unknown, options: unknown): unknown;
}

export declare class Compiler {
  constructor(client: Client, builder: Builder, bindings?: unknown[]);
  client: Client;
  builder: Builder;
  bindings: unknown[];
  formatter: { wrap(identifier: unknown): string };
  single: { table?: unknown; schema?: string };
  grouped: { where?: Where[]; join?: Join[]; with?: { alias: string }[] };
  select(): string;
  columns(): string;
  where(): string | undefined;
  whereWrapped(where: Where): string;
  _columnClause(where: Where): string;
  _valueClause(where: Where): string;
  _not(where: Where, sql: string): string;
}

export declare class Client {
  logger: { warn(message: string): void };
  acquireRawConnection(): Promise<Connection & Database & { close(): void }>;
  queryCompiler(builder: Builder, bindings?: unknown[]): Compiler;
  raw(sql: string, bindings: unknown[]): Knex.Raw;
  runner(builder: Builder): Runner;
}
