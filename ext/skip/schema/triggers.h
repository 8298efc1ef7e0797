/* The triggers through which a skip table sees each write to its base table.
 *
 * Two AFTER triggers record each row that is inserted or changed below the tail. They are plain
 * SQL, so any program can write the base table. SQLite runs a table's newest trigger first, so as
 * long as they are the newest, nothing in the user's triggers can stop them.
 *
 * Two guards are on our own ordinary tables, which a tool that flushes or reloads every table also
 * writes. They report a delete of waiting rows, and an insert of a boundary. They are created last,
 * so if the other two come after them in sqlite_master, those were put back.
 *
 * Their text is part of the stored format: a table whose triggers say anything else scans. */
#ifndef BLOOM_SKIP_SCHEMA_TRIGGERS_H
#define BLOOM_SKIP_SCHEMA_TRIGGERS_H

#include "tracker.h"

/* The triggers ask for upkeep by calling char() with these arguments; upkeep.c says why. */
enum bloom_call_argument {
  BLOOM_CALL_MARK,
  /* The skip table's name. It is 0 for an UPDATE that changed nothing that is listed; if that call
   * gives NULL, the row counts as changed anyway. */
  BLOOM_CALL_TABLE,
  BLOOM_CALL_TOKEN, /* the table's token and the start of its tail, from its boundary */
  BLOOM_CALL_TAIL_START,
  BLOOM_CALL_ID,    /* the row's id */
  BLOOM_CALL_TEXTS, /* two of the row's values whose size counts towards a zone, or numbers */
  BLOOM_CALL_ARGUMENTS = BLOOM_CALL_TEXTS + 2
};
#define BLOOM_MARK INT64_C(0x626C6F6F6D736B70) /* "bloomskp" */

/* Why the boundary says that the skip table must scan. The guards' text has the last of these. */
enum bloom_boundary_fault {
  BLOOM_NO_FAULT,
  BLOOM_MISSED_WRITES,
  BLOOM_MET_DAMAGE,
  BLOOM_TABLES_EDITED
};

/* These need a base table that is fit. `name` is the skip table's. */
BLOOM_LOCAL int bloom_triggers_create(struct bloom_tracker *tracker, const char *name);
/* Sets `*problem` unless the triggers are unchanged, in their order, and the newest. */
BLOOM_LOCAL int bloom_triggers_check(const struct bloom_tracker *tracker,
                                     const struct bloom_objects *objects, bool *are_format2,
                                     struct bloom_message *problem);

/* An error if a trigger of the user's has a name that a skip table of this name needs. */
BLOOM_LOCAL int bloom_triggers_claim_names(struct bloom_shadow *shadow, const char *name);
/* Drops those that are there, of any format, but never a user's trigger of the same name. */
BLOOM_LOCAL int bloom_triggers_drop(struct bloom_tracker *tracker);

BLOOM_LOCAL bool bloom_base_has_insert_trigger(const struct bloom_tracker *tracker,
                                               const struct bloom_objects *objects);

/* True for the text of any skip table's trigger. Those never stop each other. */
BLOOM_LOCAL bool bloom_is_skip_trigger(const char *sql);

#endif
