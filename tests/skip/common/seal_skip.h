/* The stored bytes of a skip table, and repairing its checksums whatever its tables hold. */
#ifndef BLOOM_TESTS_SEAL_SKIP_H
#define BLOOM_TESTS_SEAL_SKIP_H

#include "support.h"

enum {
  STATE_AT_REWRITE_FROM = 16,
  STATE_AT_REWRITE_END = 24,
  STATE_AT_KEY_STAMP = 80,
  STATE_AT_TEXT_STAMP = 96,
  STATE_AT_LATE_STAMP = 104,
  STATE_AT_JSON_STAMP = 112,
  STATE_AT_CHECKSUM = 128 /* in a table that has keys, substrings() and json() */
};

/* Rows of the state table. The list has the numbers of the first batch, of the first that is not
 * retired and of the next, and the last one's checksum. A batch has the checksum of the one before,
 * a count, so many ids, and a filter. */
enum { LATE_LIST_ROW = 3, FIRST_LATE_BATCH = 4 };
enum { LATE_LIST_AT_CHAIN = 24, BATCH_AT_COUNT = 8, BATCH_AT_IDS = 12 };

/* The manifest is the block with id 0: a header, and then an entry for each segment. */
enum { MANIFEST_HEADER = 24, MANIFEST_ENTRY = 48 };
enum {
  ENTRY_AT_LAST = 8,
  ENTRY_AT_SALT = 16,
  ENTRY_AT_FLAGS = 24,
  ENTRY_AT_ROWS = 32,
  ENTRY_AT_CELLS = 36,
  ENTRY_AT_BYTES = 40,
  ENTRY_AT_SLOT = 44,
  ENTRY_AT_CELL_BITS = 46,
  ENTRY_AT_STATUS = 47
};
enum segment_role { ROLE_ORDERED, ROLE_SCATTERED, ROLE_MERGING, ROLE_GARBAGE };

/* The bits of a block's id above these are its slot and its kind. */
#define BLOCK_KEY_BITS 52

/* How many segments of the named skip table have a role. */
int count_segments(sqlite3 *db, const char *name, enum segment_role role);
bool is_rewriting(sqlite3 *db, const char *name);

/* Adds the functions of seal_index.h, those that the repairs need, and these:
 *
 *   word(blob, at)                     the 8 bytes there, as an integer; 0 if there are none
 *   role_of(manifest, block id)        the role of the block's segment
 *   begin_merge(manifest, first, n)    adds a merge of n segments that has written nothing yet */
void add_skip_sealing_functions(sqlite3 *db);

/* Each checksum covers those before it here, and a repair includes all that come after it. */
enum skip_seal { SEAL_BLOCKS, SEAL_MANIFEST, SEAL_STATE, SEAL_BOUNDARY };
void seal_skip_table(sqlite3 *db, const char *name, enum skip_seal from);
/* Repairs the chain of batches, and the state's stamp of their list. SEAL_STATE must follow. */
void seal_late_texts(sqlite3 *db, const char *name);
void seal_zones(sqlite3 *db, const char *name);

#endif
