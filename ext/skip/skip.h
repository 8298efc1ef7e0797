/* The bloom_skip virtual table. README.md explains its parts. */
#ifndef BLOOM_SKIP_SKIP_H
#define BLOOM_SKIP_SKIP_H

#include "../stripes/stripes.h"
#include "../vtab/range.h"
#include "../vtab/table.h"
#include "definition.h"
#include "schema/base_table.h"

/* A zone has a filter in each store that its table has. */
enum bloom_skip_store { BLOOM_KEY_STORE, BLOOM_TEXT_STORE, BLOOM_SKIP_STORES };

/* What the schema says about a skip table and its base table: schema status.h keeps it current. */
struct bloom_schema_status {
  sqlite3_stmt *watch;
  int prepared; /* how often SQLite had prepared `watch` again when this was made */
  bool is_current;

  char *tracking_index; /* the name of the empty index that marks the listed columns */
  bool has_tracking_index;
  struct bloom_base base;
  int listed[BLOOM_MAX_LISTED]; /* columns of the base; -1 for one that is gone */
  bool is_as_declared;          /* the base has the columns that SQLite was told of */
  bool is_newer;                /* the base was created after the filters */
  uint8_t encoding;             /* SQLITE_UTF8, SQLITE_UTF16LE or SQLITE_UTF16BE */
  bool has_own_nocase;          /* the program has replaced that collation */

  struct bloom_message unfit;   /* why the base cannot have a skip table, or "" */
  struct bloom_message problem; /* that, or why else the filters may be out of date, or "" */
  bool has_risky_trigger;       /* the problem is one of the user's triggers, and so is no damage */
  bool was_logged;
};

/* When the triggers' next call is worth a look at the tail. Only speed depends on it. */
struct bloom_refresh_budget {
  int64_t tail_start, rows_left, bytes_left;
  bool has_heavy_row; /* the one just written has so much text that it should not wait */
  int64_t heavy_id;
};

static inline bool bloom_refresh_budget_is_due(const struct bloom_refresh_budget *refresh_budget) {
  return refresh_budget->rows_left <= 0 || refresh_budget->bytes_left <= 0;
}

struct bloom_last_search {
  enum { BLOOM_NO_SEARCH, BLOOM_SCANNED, BLOOM_PRUNED } how;
  struct bloom_range ids; /* if it scanned */
  int64_t zones_read;     /* if it pruned */
};

struct bloom_skip {
  struct bloom_table table;
  struct bloom_definition definition;
  char *declaration;               /* NULL if SQLite could not be told the base's columns */
  struct bloom_message undeclared; /* why not */
  bool is_mirrored;                /* SQLite has been seen to hold those columns */
  bool is_being_created;
  struct bloom_schema_status schema_status;
  struct bloom_statements statements;
  struct bloom_tables zones, backlog;
  struct bloom_stripes *stores[BLOOM_SKIP_STORES];
  struct bloom_refresh_budget refresh_budget;
  struct bloom_last_search last_search;
};

static inline struct bloom_skip *bloom_skip_of(sqlite3_vtab *base) {
  return (struct bloom_skip *)base;
}

static inline struct bloom_shadow *bloom_skip_shadow(struct bloom_skip *skip) {
  return &skip->table.shadow;
}

/* The base's column with substrings, or -1. */
static inline int bloom_skip_text_column(const struct bloom_skip *skip) {
  const struct bloom_definition *it = &skip->definition;
  return bloom_has_substrings(it) ? skip->schema_status.listed[it->key_count] : -1;
}

/* Which key column this column of the base is, or -1. */
static inline int bloom_skip_key_slot(const struct bloom_skip *skip, int column) {
  for (int slot = 0; slot < skip->definition.key_count; slot++) {
    if (skip->schema_status.listed[slot] == column)
      return slot;
  }
  return -1;
}

/* The names as they are now, or as they were given if they are gone. */
static inline const char *bloom_skip_base_name(const struct bloom_skip *skip) {
  return skip->schema_status.base.name ? skip->schema_status.base.name : skip->definition.table;
}

static inline const char *bloom_skip_listed_name(const struct bloom_skip *skip, int i) {
  int column = skip->schema_status.listed[i];
  return column < 0 ? skip->definition.listed[i] : skip->schema_status.base.columns[column].name;
}

static inline bool bloom_skip_lists_generated(const struct bloom_skip *skip) {
  for (int i = 0; i < skip->definition.listed_count; i++) {
    if (skip->schema_status.base.columns[skip->schema_status.listed[i]].is_generated)
      return true;
  }
  return false;
}

/* planner.c */
BLOOM_LOCAL int bloom_skip_plan(sqlite3_vtab *base, sqlite3_index_info *info);

/* cursor.c */
BLOOM_LOCAL int bloom_skip_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened);
BLOOM_LOCAL int bloom_skip_close(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_skip_start(sqlite3_vtab_cursor *base, int offset, const char *plan_text,
                                 int argc, sqlite3_value **argv);
BLOOM_LOCAL int bloom_skip_next(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_skip_at_end(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_skip_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column);
BLOOM_LOCAL int bloom_skip_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid);

/* commands.c */
BLOOM_LOCAL int bloom_skip_build(struct bloom_skip *skip);
BLOOM_LOCAL int bloom_skip_update(sqlite3_vtab *base, int argc, sqlite3_value **argv,
                                  sqlite3_int64 *rowid);

/* audit.c, info.c */
BLOOM_LOCAL int bloom_skip_check_integrity(struct bloom_table *table);
BLOOM_LOCAL int bloom_skip_describe(struct bloom_table *table, sqlite3_str *json);

BLOOM_LOCAL int bloom_register_skip(sqlite3 *db);

#endif
