/* What one connection knows of the writes to its base tables. The function that the triggers call
 * keeps it, and the connection's skip tables share it. */
#ifndef BLOOM_SKIP_SCHEMA_WRITE_LOG_H
#define BLOOM_SKIP_SCHEMA_WRITE_LOG_H

#include "../../vtab/statements.h"

/* Given a pointer of this type to a pointer to a log, that function hands over its log. */
#define BLOOM_WRITE_LOG_POINTER "bloom_write_log_3"

struct bloom_write_log {
  unsigned references;
  bool is_abandoned;     /* the function was replaced, as by loading bloom again */
  uint64_t rows_written; /* inserted or updated, in any table that has a skip table */

  /* An UPDATE reads a row's old values, may then run the user's triggers or a foreign key's action,
   * and only then writes. If those change the same row and it is summarized meanwhile, the UPDATE
   * can put back a value that the summary has lost, while its trigger sees no change. So until the
   * transaction ends, every UPDATE of a row that has left the tail or stopped waiting counts as a
   * change. */
  struct bloom_range left_tail;
  uint8_t *stopped_waiting; /* a bitmap, by the low bits of the id */
  char *schema;             /* has this data version until the transaction ends; NULL if none */
  unsigned data_version;
};

/* Makes `*log` the connection's current log, or NULL if the program has replaced the function. */
BLOOM_LOCAL int bloom_write_log_find(struct bloom_shadow *shadow, struct bloom_write_log **log);
BLOOM_LOCAL void bloom_write_log_release(struct bloom_write_log *log); /* which may be NULL */

/* Notes that these rows were read into the summaries. SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_write_log_note_summarized(struct bloom_write_log *log,
                                                const struct bloom_shadow *shadow,
                                                struct bloom_range ids, bool were_waiting);
/* May be true for a row that was not noted in this transaction, but never false for one that was.
 */
BLOOM_LOCAL bool bloom_write_log_was_summarized(struct bloom_write_log *log, sqlite3 *db,
                                                int64_t id);

#endif
