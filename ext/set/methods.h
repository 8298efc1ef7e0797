/* What the files of the virtual table share: its struct, its columns and its methods. */
#ifndef BLOOM_SET_METHODS_H
#define BLOOM_SET_METHODS_H

#include "../vtab/table.h"
#include "set.h"

struct bloom_set_table {
  struct bloom_table table;
  struct bloom_key_set set;
  /* The options. Only a new or cleared set takes its settings from here; all else follows the
   * stored state. */
  struct bloom_set_settings settings;
  bool has_seed;
  enum bloom_collation collation;
};

/* The call's argument is the first hidden column. As a BLOB column it converts no value. */
#define BLOOM_SET_DECLARATION                                                                      \
  "CREATE TABLE x(key, bloom_sought BLOB HIDDEN, bloom_command BLOB HIDDEN)"
enum { BLOOM_SET_KEY, BLOOM_SET_SOUGHT, BLOOM_SET_COMMAND };

static inline struct bloom_set_table *bloom_set_table_of(void *base) {
  return base;
}

/* options.c */
BLOOM_LOCAL const struct bloom_options *bloom_set_options(void);
/* The settings of a new set: the options, with a random seed unless they give one. */
BLOOM_LOCAL struct bloom_set_settings bloom_set_new_settings(const struct bloom_set_table *table);

/* call.c */
BLOOM_LOCAL int bloom_set_best_index(sqlite3_vtab *base, sqlite3_index_info *info);
BLOOM_LOCAL int bloom_set_open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **opened);
BLOOM_LOCAL int bloom_set_close_cursor(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_set_filter(sqlite3_vtab_cursor *base, int plan, const char *unused, int argc,
                                 sqlite3_value **argv);
BLOOM_LOCAL int bloom_set_next(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_set_eof(sqlite3_vtab_cursor *base);
BLOOM_LOCAL int bloom_set_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column);
BLOOM_LOCAL int bloom_set_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid);

/* insert.c */
BLOOM_LOCAL int bloom_set_update(sqlite3_vtab *base, int argc, sqlite3_value **argv,
                                 sqlite3_int64 *rowid);

#endif
