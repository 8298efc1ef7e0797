/* Temporary storage, for what is written once and read back later. Like SQLite's own, it is a file
 * that goes when it is closed, unless the connection keeps such things in memory. */
#ifndef BLOOM_VTAB_SPILL_H
#define BLOOM_VTAB_SPILL_H

#include "shadow.h"

/* Starts zeroed but for `shadow`, which gets the reasons for errors. */
struct bloom_spill {
  struct bloom_shadow *shadow;
  sqlite3_file *file;
  int64_t size;
  bool is_unwanted;
};

/* Opens the file on first use. If `file` is then NULL, the caller should keep its bytes. */
BLOOM_LOCAL int bloom_spill_open(struct bloom_spill *spill);
/* Deletes the file. The spill can then be used again. */
BLOOM_LOCAL void bloom_spill_close(struct bloom_spill *spill);

BLOOM_LOCAL int bloom_spill_append(struct bloom_spill *spill, const void *bytes, size_t size,
                                   int64_t *offset);
BLOOM_LOCAL int bloom_spill_read(struct bloom_spill *spill, int64_t offset, void *bytes,
                                 size_t size);

#endif
