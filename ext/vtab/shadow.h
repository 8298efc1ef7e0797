/* The tables in which a virtual table keeps its data: their schema, the statements over them, and
 * their errors.
 *
 * They hold all of its state, and no statement stays open between calls into a module. That is
 * why transactions, savepoints and other connections need no code here. */
#ifndef BLOOM_VTAB_SHADOW_H
#define BLOOM_VTAB_SHADOW_H

#include "../host/values.h"

#define BLOOM_MAX_QUERIES 24
#define BLOOM_MAX_INTEGERS 6

/* The virtual table that shadow tables belong to. A function here that returns an int returns a
 * SQLite result code, and sets `why` with it. */
struct bloom_shadow {
  sqlite3 *db;
  char *schema, *name;
  struct bloom_tables *tables; /* every set that is open, as a list */
  /* Set by each write. An error after it makes SQLite roll back, so clear it only where the tables
   * are in order and no row of the virtual table has changed. */
  bool has_written;
  bool was_refused; /* by an authorizer, so a kept statement may have a NULL compiled in */
  /* The table's arguments are a newer release's, so it is opened only to be dropped, and every set
   * is treated as one that `may_be_absent`. */
  bool may_lack_tables;
  struct bloom_message why;
};

BLOOM_LOCAL int bloom_shadow_fail(struct bloom_shadow *shadow, int rc, const char *format, ...);
/* Returns `rc`, with the connection's message as the reason. */
BLOOM_LOCAL int bloom_shadow_refused(struct bloom_shadow *shadow, int rc);
/* Reports what is wrong as SQLITE_CORRUPT_VTAB, unless an authorizer is hiding the tables. */
BLOOM_LOCAL int bloom_shadow_damaged(struct bloom_shadow *shadow, const char *format, ...);

/* Runs SQL that is made with sqlite3_mprintf's formats. */
BLOOM_LOCAL int bloom_shadow_execute(struct bloom_shadow *shadow, const char *format, ...);

struct bloom_shadow_table {
  const char *suffix;  /* with no underscore */
  const char *columns; /* "name TYPE, name TYPE, ..." */
};

struct bloom_query {
  const char *sql; /* {suffix} stands for that table */
  int integers;    /* result columns; any column after them is a BLOB */
};

struct bloom_schema {
  const struct bloom_shadow_table *tables;
  size_t table_count;
  const struct bloom_query *queries;
  size_t query_count;
  /* These tables need not exist, as in another format. So DROP and RENAME pass over a name that is
   * free, or that a table with other columns has. */
  bool may_be_absent;
};

/* One set of tables of a schema, named <virtual table>_<prefix><suffix>. */
struct bloom_tables {
  struct bloom_shadow *shadow;
  const struct bloom_schema *schema;
  const char *prefix;
  struct bloom_tables *next;
  sqlite3_stmt *statements[BLOOM_MAX_QUERIES], *lock;
  /* For each statement, how often it had been compiled when we last made sure that an empty result
   * was not an authorizer's doing. */
  int empty_confirmed_at[BLOOM_MAX_QUERIES];
  bool was_hidden; /* so its statements may have NULL compiled in for a column */
};

/* Touches no table, so that a damaged virtual table can still be dropped. The schema and the
 * prefix are borrowed. A set that is all zeros may be closed too. */
BLOOM_LOCAL void bloom_tables_open(struct bloom_tables *tables, struct bloom_shadow *shadow,
                                   const struct bloom_schema *schema, const char *prefix);
BLOOM_LOCAL void bloom_tables_close(struct bloom_tables *tables);

BLOOM_LOCAL int bloom_tables_create(struct bloom_tables *tables);
/* Who has the name of the `i`th table: a table with exactly its columns counts as ours. */
enum bloom_name_owner { BLOOM_NAME_IS_FREE, BLOOM_NAME_IS_OURS, BLOOM_NAME_IS_TAKEN };
BLOOM_LOCAL int bloom_tables_owner(const struct bloom_tables *tables, size_t i,
                                   enum bloom_name_owner *owner);
/* Deletes every row, and creates the tables that are missing. */
BLOOM_LOCAL int bloom_tables_clear(struct bloom_tables *tables);
/* Takes the write lock of the first table. Like any write, it resets changes(). */
BLOOM_LOCAL int bloom_tables_lock(struct bloom_tables *tables);
BLOOM_LOCAL bool bloom_schema_has(const struct bloom_schema *schema, const char *prefix,
                                  const char *suffix);

/* These act on every open set. */
BLOOM_LOCAL int bloom_shadow_drop(struct bloom_shadow *shadow);
BLOOM_LOCAL int bloom_shadow_rename(struct bloom_shadow *shadow, const char *name);

/* A query's parameters: integers, then a BLOB if there is one. */
struct bloom_parameters {
  int count;
  int64_t integers[BLOOM_MAX_INTEGERS];
  const uint8_t *blob;
  size_t size;
};

/* A result row: integers, then a BLOB if the query has one. It lasts until the reader returns. */
struct bloom_record {
  int64_t integers[BLOOM_MAX_INTEGERS];
  const uint8_t *blob;
  size_t size;
};
typedef int bloom_record_reader(void *data, const struct bloom_record *record);

/* Gives each row of a query to `reader`, until that returns an error or SQLITE_DONE. A reader may
 * run other queries. Columns of the wrong type are damage. */
BLOOM_LOCAL int bloom_tables_read(struct bloom_tables *tables, unsigned query,
                                  const struct bloom_parameters *parameters,
                                  bloom_record_reader *reader, void *data);
/* An INSERT or a REPLACE must write a row. */
BLOOM_LOCAL int bloom_tables_write(struct bloom_tables *tables, unsigned query,
                                   const struct bloom_parameters *parameters);

/* A reader that copies the first integer to the int64_t at `data`. */
BLOOM_LOCAL bloom_record_reader bloom_take_integer;

#endif
