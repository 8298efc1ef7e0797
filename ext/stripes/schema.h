/* A store's shadow tables, and the statements over them. FORMAT.md describes their contents. */
#ifndef BLOOM_STRIPES_SCHEMA_H
#define BLOOM_STRIPES_SCHEMA_H

#include "stripes.h"

enum bloom_stripes_query {
  BLOOM_READ_MANIFEST,
  BLOOM_READ_ROW,
  BLOOM_READ_LOWEST_ROW,
  BLOOM_READ_HIGHEST_ROW,
  BLOOM_LIST_GROUPS,
  BLOOM_READ_SUMMARY,
  BLOOM_READ_GROUP,
  BLOOM_READ_STRIPE,
  BLOOM_READ_STRIPES,
  BLOOM_COUNT_STRIPES,
  BLOOM_COUNT_ROWS,
  BLOOM_WRITE_MANIFEST,
  BLOOM_WRITE_ROW,
  BLOOM_WRITE_GROUP,
  BLOOM_WRITE_STRIPE,
  BLOOM_DELETE_ROW,
  BLOOM_DELETE_GROUPS,
  BLOOM_DELETE_STRIPES
};

BLOOM_LOCAL const struct bloom_schema *bloom_stripes_schema(void);

/* The group that holds a row, or 0 if there is no such row. */
BLOOM_LOCAL int bloom_row_find(struct bloom_tables *tables, int64_t rowid, int64_t *group_id);
BLOOM_LOCAL int bloom_row_write(struct bloom_tables *tables, int64_t rowid, int64_t group_id);
/* Adds a row under a rowid that SQLite chooses. */
BLOOM_LOCAL int bloom_row_append(struct bloom_tables *tables, int64_t group_id, int64_t *rowid);
BLOOM_LOCAL int bloom_row_delete(struct bloom_tables *tables, int64_t rowid);

#endif
