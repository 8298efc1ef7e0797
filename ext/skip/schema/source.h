/* A skip table's source: its base table, and whether the schema shows that every write to that
 * table has been seen. The other folders reach the base table only through this struct.
 *
 * SQLite does not tell a virtual table when a trigger or another table is dropped. So each use
 * starts with bloom_source_update, which reads the schema again if it has changed. */
#ifndef BLOOM_SKIP_SCHEMA_SOURCE_H
#define BLOOM_SKIP_SCHEMA_SOURCE_H

#include "../../vtab/running.h"
#include "base_table.h"
#include "definition.h"
#include "write_log.h"

/* What was last stored about the schema, for when the base table or its index is gone. */
struct bloom_stored_names {
  char *block; /* NULL if nothing valid is stored; the names point into it */
  uint64_t checksum;
  const char *index, *table, *listed[BLOOM_MAX_LISTED];
  const char *columns, *end; /* the name, type and collation of each, all ending in a NUL */
};

/* What the schema says now. */
struct bloom_schema_status {
  unsigned generation; /* changes each time that this is read again */
  struct bloom_stored_names stored;
  struct bloom_base base;
  int listed[BLOOM_MAX_LISTED]; /* columns of the base; -1 for one that is gone */
  char *tracking_index;         /* its name, also if it is gone */
  bool has_tracking_index, has_rowid_sentinel;
  bool has_insert_trigger; /* the base table, of anyone's */
  bool has_format2_triggers, has_format2_index, has_format2_boundary;
  uint64_t fingerprint; /* of everything in the schema that the listed values depend on */
  uint64_t signature;   /* of the base's columns, as from bloom_columns_signature */

  uint8_t encoding;    /* SQLITE_UTF8, SQLITE_UTF16LE or SQLITE_UTF16BE */
  bool has_own_nocase; /* the program has replaced that collation */
  enum { BLOOM_NOT_COUNTED, BLOOM_NO_USER_TRIGGER, BLOOM_HAS_USER_TRIGGER } user_triggers;

  struct bloom_message unfit;   /* why no rebuild can make the skip table prune, or "" */
  struct bloom_message problem; /* that, or why else a write may have been missed, or "" */
};

/* Starts zeroed, and is set up by bloom_source_open. */
struct bloom_source {
  struct bloom_shadow *shadow;
  struct bloom_definition definition;
  struct bloom_statements statements;
  struct bloom_tables names_row;
  bool is_being_created;
  struct bloom_write_log *log; /* for bloom_write_log_find */

  struct bloom_schema_status status;
  bool is_current;     /* clear this after changing the schema */
  sqlite3_stmt *watch; /* SQLite prepares it again after any change of schema */
  int times_prepared;
  int64_t schema_version;
};

/* status.c */
BLOOM_LOCAL void bloom_source_open(struct bloom_source *source, struct bloom_shadow *shadow);
BLOOM_LOCAL void bloom_source_close(struct bloom_source *source);
/* Brings the status up to date. What it finds amiss is no error. */
BLOOM_LOCAL int bloom_source_update(struct bloom_source *source);
/* Whether a trigger or a foreign key can write the base table in the middle of an UPDATE's row. */
BLOOM_LOCAL int bloom_source_can_nest_writes(struct bloom_source *source, bool *can_nest);
/* Whether a running statement, or a trigger that it may have fired, writes the base table so. */
BLOOM_LOCAL int bloom_source_may_be_written(struct bloom_source *source, enum bloom_write_form form,
                                            bool *may);

/* The base's column with substrings, or -1. */
static inline int bloom_text_column(const struct bloom_source *source) {
  return bloom_has_substrings(&source->definition)
             ? source->status.listed[source->definition.key_count]
             : -1;
}

/* This column's place among the key columns, or -1. */
static inline int bloom_key_slot(const struct bloom_source *source, int column) {
  for (int slot = 0; slot < source->definition.key_count && column >= 0; slot++) {
    if (source->status.listed[slot] == column)
      return slot;
  }
  return -1;
}

/* The names as they are now, or if they are gone as they were last seen. */
static inline const char *bloom_base_name(const struct bloom_source *source) {
  const struct bloom_schema_status *status = &source->status;
  if (status->base.name)
    return status->base.name;
  return status->stored.block ? status->stored.table : source->definition.table;
}

static inline const char *bloom_listed_name(const struct bloom_source *source, int i) {
  const struct bloom_schema_status *status = &source->status;
  if (status->listed[i] >= 0)
    return status->base.columns[status->listed[i]].name;
  return status->stored.block ? status->stored.listed[i] : source->definition.listed[i];
}

#endif
