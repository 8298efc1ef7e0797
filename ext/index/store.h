/* The shadow tables of one index: their schema, the statements over them, and their errors.
 *
 * They hold all of the index's state, and no statement stays open between calls into the module.
 * That is why transactions, savepoints and other connections need no code here. */
#ifndef BLOOM_INDEX_STORE_H
#define BLOOM_INDEX_STORE_H

#include "../host/values.h"

#define BLOOM_INDEX_VERSION 1

enum bloom_query {
  BLOOM_READ_STATE,
  BLOOM_READ_ROW,
  BLOOM_LIST_GROUPS,
  BLOOM_READ_SUMMARY,
  BLOOM_READ_GROUP,
  BLOOM_READ_STRIPE,
  BLOOM_READ_STRIPES,
  BLOOM_COUNT_STRIPES,
  BLOOM_COUNT_ROWS,
  BLOOM_LOCK_STATE,
  BLOOM_WRITE_STATE,
  BLOOM_WRITE_ROW,
  BLOOM_WRITE_GROUP,
  BLOOM_WRITE_STRIPE,
  BLOOM_DELETE_ROW,
  BLOOM_DELETE_GROUPS,
  BLOOM_DELETE_STRIPES,
  BLOOM_QUERIES
};

struct bloom_store {
  sqlite3 *db;
  char *schema, *name;
  sqlite3_stmt *statements[BLOOM_QUERIES];
  bool has_written;         /* set by every write */
  bool half_written;        /* the same, but cleared when the state is written */
  struct bloom_message why; /* the reason for the last error */
};

/* Every function that returns an int returns a SQLite result code, and sets `why` with it. */

/* Touches no table, so that a damaged index can still be dropped. Close it even if this fails. */
BLOOM_LOCAL int bloom_store_open(struct bloom_store *store, sqlite3 *db, const char *schema,
                                 const char *name);
BLOOM_LOCAL void bloom_store_close(struct bloom_store *store);

BLOOM_LOCAL int bloom_store_create(struct bloom_store *store);
BLOOM_LOCAL int bloom_store_drop(struct bloom_store *store);
BLOOM_LOCAL int bloom_store_rename(struct bloom_store *store, const char *name);
BLOOM_LOCAL int bloom_is_shadow_name(const char *suffix);

BLOOM_LOCAL int bloom_store_fail(struct bloom_store *store, int rc, const char *format, ...);
/* SQLITE_CORRUPT_VTAB. `what` may hold one %lld, for `id`. */
BLOOM_LOCAL int bloom_store_damaged(struct bloom_store *store, const char *what, int64_t id);

/* A query's parameters: integers, then a BLOB if there is one. */
struct bloom_parameters {
  int count;
  int64_t integers[5];
  const uint8_t *blob;
  size_t size;
};

/* A result row: integers, then a BLOB if the query has one. It lasts until the reader returns. */
struct bloom_record {
  int64_t integers[5];
  const uint8_t *blob;
  size_t size;
};
typedef int bloom_record_reader(void *data, const struct bloom_record *record);

/* Gives each row of a query to `reader`, until that returns an error. A reader may run other
 * queries. Columns of the wrong type are damage. */
BLOOM_LOCAL int bloom_store_read(struct bloom_store *store, enum bloom_query query,
                                 const struct bloom_parameters *parameters,
                                 bloom_record_reader *reader, void *data);
BLOOM_LOCAL int bloom_store_write(struct bloom_store *store, enum bloom_query query,
                                  const struct bloom_parameters *parameters);

/* The group that holds a row, or 0 if there is no such row. */
BLOOM_LOCAL int bloom_store_find_row(struct bloom_store *store, int64_t rowid, int64_t *group_id);

/* Adds a row under a rowid that SQLite chooses. */
BLOOM_LOCAL int bloom_store_new_row(struct bloom_store *store, int64_t group_id, int64_t *rowid);

#endif
