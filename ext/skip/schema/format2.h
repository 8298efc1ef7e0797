/* The text that a skip table of format 2 has in the schema and later ones do not. Such a table
 * prunes and stays current as it is, and 'refresh' replaces that text. */
#ifndef BLOOM_SKIP_SCHEMA_FORMAT2_H
#define BLOOM_SKIP_SCHEMA_FORMAT2_H

#include "tracker.h"

#define BLOOM_FORMAT2_HOLDS_NO_ROWS " WHERE 0"

static inline bool bloom_format2_is_trigger(const char *sql) {
  return strstr(sql, "bloom_start + (char(") != NULL;
}

/* Appends what follows the base table's name in the trigger for inserts or for updates. */
BLOOM_LOCAL void bloom_format2_append_recording(sqlite3_str *sql,
                                                const struct bloom_tracker *tracker,
                                                const char *name, bool is_update);

/* Gives the tracking index the new text, if it has format 2's and the connection lets us. */
BLOOM_LOCAL int bloom_format2_replace_index(struct bloom_tracker *tracker, const char *sql,
                                            bool *needs_reload);

#endif
