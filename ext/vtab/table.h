/* What all of our virtual tables share: their life from CREATE to DROP, their errors, and how
 * their writes fit into SQLite's transactions. */
#ifndef BLOOM_VTAB_TABLE_H
#define BLOOM_VTAB_TABLE_H

#include "options.h"

/* All supported versions of SQLite honour `omit` for this many constraints, and test any more
 * themselves. */
#define BLOOM_MAX_TERMS 16

/* The first member of each kind's own struct. */
struct bloom_table {
  sqlite3_vtab base;
  const struct bloom_table_kind *kind;
  struct bloom_shadow shadow;
  bool has_lock; /* in this transaction */
  /* For returning.c: whether the running statement has passed its check, and the SQL of the last
   * one that passed with a RETURNING clause, or NULL. */
  bool has_checked_statement;
  char *allowed_returning;
  /* Why this release cannot read the table's options, or "". Such a table can only be dropped. */
  struct bloom_message option_error;
};

/* Version 4 of sqlite3_module (SQLite 3.44) added xIntegrity at its end. With older headers the
 * method goes right after the struct, which is where a newer host looks for it. */
struct bloom_module {
  sqlite3_module methods;
#if SQLITE_VERSION_NUMBER < 3044000
  int (*integrity)(sqlite3_vtab *, const char *, const char *, int, char **);
#define BLOOM_INTEGRITY_METHOD integrity
#else
#define BLOOM_INTEGRITY_METHOD methods.xIntegrity
#endif
};

/* The functions give a result code, and its reason in the table's shadow. */
struct bloom_table_kind {
  const char *name;
  size_t size;                                  /* of its struct, which starts zeroed */
  const struct bloom_options *(*options)(void); /* which are read into that struct before `open` */
  /* Declares the table and opens its shadow tables; on CREATE it makes them
   * too. A table that fails to open cannot be dropped, so without `create` avoid errors. */
  int (*open)(struct bloom_table *table, bool create);
  void (*close)(struct bloom_table *table); /* also after `open` has failed */
  /* Drops what it has beside its shadow tables, which are dropped next. May be NULL. */
  int (*drop)(struct bloom_table *table);
  /* Called in place of bloom_shadow_rename. May be NULL. */
  int (*rename)(struct bloom_table *table, const char *name);
  /* Reads everything. SQLITE_CORRUPT_VTAB gives the first damage found. SQLITE_NOTICE gives
   * something that is no damage: bloom_index_check reports it, and PRAGMA integrity_check does not.
   */
  int (*check_integrity)(struct bloom_table *table);
  /* Appends its fields of bloom_table_info, each after a comma. */
  int (*describe)(struct bloom_table *table, sqlite3_str *json);
  /* BLOOM_SHARED_METHODS, and its own for planning, reading, writing and xShadowName. */
  struct bloom_module module;
};

#define BLOOM_SHARED_METHODS                                                                       \
  .methods.iVersion = 4, .methods.xCreate = bloom_table_create,                                    \
  .methods.xConnect = bloom_table_connect, .methods.xDisconnect = bloom_table_disconnect,          \
  .methods.xDestroy = bloom_table_destroy, .methods.xRename = bloom_table_rename,                  \
  .methods.xBegin = bloom_table_forget_lock, .BLOOM_INTEGRITY_METHOD = bloom_table_integrity

typedef int bloom_table_opener(sqlite3 *db, void *kind, int argc, const char *const *argv,
                               sqlite3_vtab **opened, char **error);
BLOOM_LOCAL bloom_table_opener bloom_table_create, bloom_table_connect;
BLOOM_LOCAL int bloom_table_disconnect(sqlite3_vtab *base);
BLOOM_LOCAL int bloom_table_destroy(sqlite3_vtab *base);
BLOOM_LOCAL int bloom_table_rename(sqlite3_vtab *base, const char *name);
BLOOM_LOCAL int bloom_table_forget_lock(sqlite3_vtab *base);
BLOOM_LOCAL int bloom_table_integrity(sqlite3_vtab *base, const char *schema, const char *name,
                                      int quick, char **report);

BLOOM_LOCAL int bloom_table_register(sqlite3 *db, const struct bloom_table_kind *kind);

/* For `open`: declares the columns of a table that is harmless in any schema. Its xUpdate may give
 * SQLITE_CONSTRAINT only where it has written nothing that would need to be undone. */
BLOOM_LOCAL int bloom_table_declare(struct bloom_table *table, const char *sql);

/* An error if the table has options that this release cannot read. Each search starts with this;
 * writes and integrity checks call it by themselves. */
BLOOM_LOCAL int bloom_table_usable(struct bloom_table *table);

/* Passes the reason for an error on to SQLite, and returns `rc`. Each method ends with it. */
BLOOM_LOCAL int bloom_method_result(sqlite3_vtab *base, int rc);

/* After these four errors SQLite always rolls back the statement, or the whole transaction. */
static inline bool bloom_forces_rollback(int rc) {
  int primary = rc & 0xFF;
  return primary == SQLITE_NOMEM || primary == SQLITE_FULL || primary == SQLITE_IOERR ||
         primary == SQLITE_INTERRUPT;
}

/* SQLite's parser can report an interrupt as SQLITE_ERROR. Only the message then shows it. */
static inline bool bloom_parser_was_interrupted(sqlite3 *db, int rc) {
  return rc == SQLITE_ERROR && strcmp(sqlite3_errmsg(db), sqlite3_errstr(SQLITE_INTERRUPT)) == 0;
}

/* A call of xUpdate or xSync that writes. */
struct bloom_write {
  struct bloom_table *table;
  sqlite3_int64 last_insert_rowid; /* the user's, to put back */
  bool has_journal; /* its statement does, so SQLite undoes all of it after any error */
};

/* The first table of `tables` must be one that every reader reads. Whatever this returns, end with
 * bloom_write_end, which gives the method's result. */
BLOOM_LOCAL int bloom_write_start(struct bloom_write *write, struct bloom_table *table,
                                  struct bloom_tables *tables);
BLOOM_LOCAL int bloom_write_end(const struct bloom_write *write, int rc);

#endif
