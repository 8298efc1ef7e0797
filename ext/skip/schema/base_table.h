/* The base table's columns and indexes, as its schema has them now. */
#ifndef BLOOM_SKIP_SCHEMA_BASE_TABLE_H
#define BLOOM_SKIP_SCHEMA_BASE_TABLE_H

#include "objects.h"

/* INTEGER, REAL and NUMERIC act alike in a comparison. */
enum bloom_affinity { BLOOM_NO_AFFINITY, BLOOM_TEXT_AFFINITY, BLOOM_NUMERIC_AFFINITY };

struct bloom_column {
  char *name, *type, *collation;
  enum bloom_affinity affinity;
  bool is_generated;
  bool is_virtual;       /* generated each time that it is read, which can raise an error */
  uint64_t default_hash; /* of its DEFAULT, which is the value of rows older than the column */
};

/* Stands for the rowid wherever a column of the base table is named by its number. */
#define BLOOM_ID_COLUMN (-1)

#define BLOOM_MAX_INDEX_PARTS 8

/* An index that has every row. Its parts end with the rowid, or earlier at an expression. */
struct bloom_base_index {
  char *name;
  bool is_unique;
  int count;
  int unselective_parts; /* by ANALYZE, so many first parts together have only a few values */
  struct bloom_index_part {
    int column;
    bool is_descending;
    char collation;         /* as from bloom_collation_letter */
    bool sorts_like_column; /* it has the column's own collation */
  } parts[BLOOM_MAX_INDEX_PARTS];
};

/* Starts zeroed. */
struct bloom_base {
  char *name; /* NULL unless there is such a table */
  struct bloom_column *columns;
  size_t column_capacity;
  int count;
  int id;              /* the INTEGER PRIMARY KEY column, or BLOOM_ID_COLUMN if there is none */
  const char *id_name; /* that column's name, or a name for the rowid, or NULL if none is free */
  bool is_without_rowid;
  bool has_check;
  bool may_replace;            /* a constraint has ON CONFLICT REPLACE */
  bool has_foreign_key_action; /* a foreign key's action can change its rows */
  struct bloom_base_index *indexes;
  size_t index_count, index_capacity;
};

/* `table` must be an ordinary table. */
BLOOM_LOCAL int bloom_base_read(struct bloom_base *base, struct bloom_shadow *shadow,
                                const struct bloom_object *table);
BLOOM_LOCAL void bloom_base_free(struct bloom_base *base);

/* Copies the texts. SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_base_add_column(struct bloom_base *base, const char *name, const char *type,
                                      const char *collation);

/* -1 if there is no such column. */
BLOOM_LOCAL int bloom_base_find(const struct bloom_base *base, const char *name);

BLOOM_LOCAL bool bloom_base_has_index_on(const struct bloom_base *base, int column);

/* Gives the INTEGER PRIMARY KEY as BLOOM_ID_COLUMN, and any other column as it is. */
static inline int bloom_base_column_or_id(const struct bloom_base *base, int column) {
  return column == base->id ? BLOOM_ID_COLUMN : column;
}

static inline const char *bloom_base_column_name(const struct bloom_base *base, int column) {
  return column == BLOOM_ID_COLUMN ? base->id_name : base->columns[column].name;
}

/* The first letter of BINARY, NOCASE or RTRIM, or 0 for a collation that is not SQLite's own. */
BLOOM_LOCAL char bloom_collation_letter(const char *name);

static inline const char *bloom_collate_clause(char letter) {
  return letter == 'B' ? "COLLATE BINARY" : letter == 'N' ? "COLLATE NOCASE" : "COLLATE RTRIM";
}

#endif
