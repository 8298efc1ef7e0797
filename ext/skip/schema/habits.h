/* Whether the user's triggers and foreign keys could hide a row from our triggers, judged from
 * their words.
 *
 * What our BEFORE trigger records falls short if the base table is written between it and the row's
 * own write, or if an inserted id comes from an expression such as random(), which SQLite computes
 * twice. Our AFTER trigger makes up for that, unless one of the user's stops it, or an UPDATE seems
 * to have changed nothing. */
#ifndef BLOOM_SKIP_SCHEMA_HABITS_H
#define BLOOM_SKIP_SCHEMA_HABITS_H

#include "base_table.h"

/* Starts zeroed, but for the base table. */
struct bloom_habits {
  const struct bloom_base *base;
  struct bloom_link *links; /* each way in which writing one table writes another */
  size_t count;
  /* What can raise IGNORE or FAIL after a write of the base table, or "". */
  struct bloom_message stops_insert, stops_update;
};

/* Adds those of a row of sqlite_master: its type, name, tbl_name and sql. */
BLOOM_LOCAL bloom_schema_reader bloom_habits_note;

/* Says what could hide a row, and how, or gives "". */
BLOOM_LOCAL struct bloom_message bloom_habits_judge(struct bloom_habits *habits);
BLOOM_LOCAL void bloom_habits_free(struct bloom_habits *habits);

#endif
