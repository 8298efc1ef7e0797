/* The tracker follows a skip table's base table through changes of schema, and says whether every
 * write to it has been seen. The other folders reach the base table only through it.
 *
 * SQLite does not tell a virtual table when a trigger or another table is dropped. So each use
 * starts with bloom_tracker_update, which reads the schema again if it has changed. */
#ifndef BLOOM_SKIP_SCHEMA_TRACKER_H
#define BLOOM_SKIP_SCHEMA_TRACKER_H

#include "../../vtab/running.h"
#include "base_table.h"
#include "definition.h"
#include "write_log.h"

/* What was last stored about the schema, for when the base table or its index is gone. names.c
 * keeps this. */
struct bloom_stored_names {
  char *block; /* NULL if nothing valid is stored; the names point into it */
  uint64_t checksum;
  const char *index, *table, *listed[BLOOM_MAX_LISTED];
  const char *columns, *end; /* the name, type and collation of each, all ending in a NUL */
};

/* What the schema says of the tracking index. tracking_index.c keeps this. */
struct bloom_tracking_index {
  char *name; /* also if it is gone */
  bool exists, is_format2, has_rowid_sentinel;
};

/* What the schema says now. tracker.c keeps this, and the other folders only read it. */
struct bloom_schema_status {
  unsigned generation; /* changes each time that this is read again */
  struct bloom_stored_names stored;
  struct bloom_base base;
  int listed[BLOOM_MAX_LISTED]; /* columns of the base; -1 for one that is gone */
  struct bloom_tracking_index tracking;
  bool has_insert_trigger; /* the base table, of anyone's */
  bool has_format2_triggers, has_format2_boundary;
  uint64_t fingerprint; /* of everything in the schema that the listed values depend on */
  uint64_t signature;   /* of the base's columns, as from bloom_columns_signature */

  uint8_t encoding;    /* SQLITE_UTF8, SQLITE_UTF16LE or SQLITE_UTF16BE */
  bool has_own_nocase; /* the program has replaced that collation */
  enum { BLOOM_NOT_COUNTED, BLOOM_NO_USER_TRIGGER, BLOOM_HAS_USER_TRIGGER } user_triggers;

  struct bloom_message why_unusable; /* why no rebuild can make the skip table prune, or "" */
  struct bloom_message problem;      /* that, or why else a write may have been missed, or "" */
};

/* Starts zeroed, and is set up by bloom_tracker_open. */
struct bloom_tracker {
  struct bloom_shadow *shadow;
  struct bloom_definition definition;
  struct bloom_statements statements;
  struct bloom_tables names_row;
  bool is_being_created;
  struct bloom_write_log *log; /* for bloom_write_log_find */

  struct bloom_schema_status status;
  bool is_current;            /* the status */
  sqlite3_stmt *schema_probe; /* SQLite prepares it again after any change of schema */
  int times_prepared;
  int64_t schema_version;
};

BLOOM_LOCAL void bloom_tracker_open(struct bloom_tracker *tracker, struct bloom_shadow *shadow,
                                    bool is_being_created);
/* The skip table has created its objects, or made them anew. */
BLOOM_LOCAL void bloom_tracker_note_built(struct bloom_tracker *tracker);
BLOOM_LOCAL void bloom_tracker_close(struct bloom_tracker *tracker);
/* Brings the status up to date. What it finds amiss is no error. */
BLOOM_LOCAL int bloom_tracker_update(struct bloom_tracker *tracker);
/* Names what the connection sees of the base table. It changes with each commit, and with any
 * setting that makes SQLite prepare its statements again. */
struct bloom_snapshot {
  unsigned data_version, generation;
  int times_prepared;
};
/* After bloom_tracker_update. False if the connection may have uncommitted writes. */
BLOOM_LOCAL bool bloom_tracker_snapshot(const struct bloom_tracker *tracker,
                                        struct bloom_snapshot *snapshot);
/* Whether a trigger or a foreign key can write the base table in the middle of an UPDATE's row. */
BLOOM_LOCAL int bloom_tracker_can_nest_writes(struct bloom_tracker *tracker, bool *can_nest);
/* Whether a running statement, or a trigger that can read the skip table, writes the base table so.
 */
BLOOM_LOCAL int bloom_tracker_may_be_written(struct bloom_tracker *tracker,
                                             enum bloom_write_form form, bool *may);

static inline const struct bloom_schema_status *
bloom_status_of(const struct bloom_tracker *tracker) {
  return &tracker->status;
}

static inline const struct bloom_base *bloom_base_of(const struct bloom_tracker *tracker) {
  return &tracker->status.base;
}

/* The names as they are now, or if they are gone as they were last seen. */
static inline const char *bloom_base_name(const struct bloom_tracker *tracker) {
  const struct bloom_schema_status *status = &tracker->status;
  if (status->base.name)
    return status->base.name;
  return status->stored.block ? status->stored.table : tracker->definition.table;
}

static inline const char *bloom_listed_name(const struct bloom_tracker *tracker, int i) {
  const struct bloom_schema_status *status = &tracker->status;
  if (status->listed[i] >= 0)
    return status->base.columns[status->listed[i]].name;
  return status->stored.block ? status->stored.listed[i] : tracker->definition.listed[i];
}

#endif
