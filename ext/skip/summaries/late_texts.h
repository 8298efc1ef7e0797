/* The text of late rows. A zone's filter is spread over many pages, so it is never changed. Instead
 * a batch of late rows gets one filter of its own, stored with their ids, until a rewrite has built
 * their zones again. FORMAT.md defines the bytes. */
#ifndef BLOOM_SKIP_SUMMARIES_LATE_TEXTS_H
#define BLOOM_SKIP_SUMMARIES_LATE_TEXTS_H

#include "../../vtab/id_list.h"
#include "gram_filter.h"
#include "summary.h"

#define BLOOM_ROWS_IN_LATE_BATCH 128

struct bloom_late_texts {
  struct bloom_summary *summary;
  struct bloom_tables tables;
  uint64_t stamp;  /* 63 bits of the checksum of the next four, or 0 while they were never stored */
  int64_t first;   /* the number of the first batch that is in use */
  int64_t retired; /* of the first that the current rewrite does not replace */
  int64_t next;    /* of the next to be written */
  uint64_t chain;  /* the last batch's checksum, which covers those before it */
  bool has_changed;
  int64_t measured_bytes; /* of the batches in use, or 0; measured when a large one is written */

  struct bloom_gram_builder *builder; /* has the grams of the batch that is being made */
  int64_t ids[BLOOM_ROWS_IN_LATE_BATCH];
  size_t count;
};

BLOOM_LOCAL void bloom_late_texts_open(struct bloom_late_texts *late, struct bloom_summary *summary,
                                       struct bloom_gram_builder *builder);

/* The number of batches in use. After a large one was written, large ones count as several. */
BLOOM_LOCAL int64_t bloom_late_texts_weight(const struct bloom_late_texts *late);

/* These are the late rows' part of a store's operations. */
BLOOM_LOCAL int bloom_late_texts_load(struct bloom_late_texts *late, uint64_t stamp);
BLOOM_LOCAL int bloom_late_texts_save(struct bloom_late_texts *late, bool is_bounded);
BLOOM_LOCAL int bloom_late_texts_add(struct bloom_late_texts *late, sqlite3_stmt *row);
BLOOM_LOCAL int bloom_late_texts_end_batch(struct bloom_late_texts *late);
BLOOM_LOCAL int bloom_late_texts_note_change(struct bloom_late_texts *late,
                                             enum bloom_zone_change change, struct bloom_range ids);
BLOOM_LOCAL int bloom_late_texts_measure(struct bloom_late_texts *late, int64_t *bytes);
BLOOM_LOCAL int bloom_late_texts_search(struct bloom_late_texts *late,
                                        const struct bloom_key_list *grams,
                                        struct bloom_window *window);
/* Reads every batch. Damage unless each of these sorted rows is in one. Empties the list. */
BLOOM_LOCAL int bloom_late_texts_check(struct bloom_late_texts *late,
                                       struct bloom_id_list *expected,
                                       struct bloom_range unrewritten);

#endif
