/* What a skip table stores beside its filters: its state, its zones, and the backlog that its
 * triggers write. Whatever is read is checked first. */
#ifndef BLOOM_SKIP_ZONES_ZONES_H
#define BLOOM_SKIP_ZONES_ZONES_H

#include "../skip.h"

#define BLOOM_SKIP_VERSION 1

/* A zone ends early once it has this much text. */
#define BLOOM_ZONE_TEXT (INT64_C(1) << 20)

/* The backlog is ordinary tables, as a trigger may not write shadow tables. */
BLOOM_LOCAL void bloom_zones_open(struct bloom_skip *skip);
BLOOM_LOCAL bool bloom_zones_are_shadow(const char *suffix);

struct bloom_skip_state {
  int64_t zones_end;  /* one above the last zone, or the lowest id if there is none */
  int64_t tail_start; /* the same, unless a trigger has lowered it because ids are used again */
  int64_t sweep_from; /* where the look for deleted rows goes on */
  int64_t waiting;    /* how many rows the triggers have recorded */
  uint64_t stamps[BLOOM_SKIP_STORES];
  uint8_t encoding;    /* of the database in which the filters were built */
  bool has_long_grams; /* the next zone will */
  bool is_stale;       /* rows were written while something was amiss */
};

BLOOM_LOCAL int bloom_skip_state_read(struct bloom_skip *skip, struct bloom_skip_state *state);
/* Checks that the stores and the waiting rows are those that the state was written with. */
BLOOM_LOCAL int bloom_skip_state_verify(struct bloom_skip *skip,
                                        const struct bloom_skip_state *state);
/* Every change ends with this. It first does the merges that are due, and stamps the stores. */
BLOOM_LOCAL int bloom_skip_state_write(struct bloom_skip *skip,
                                       const struct bloom_skip_state *state);
/* The names that are kept with the state, each ending in a NUL: the tracking index's, and the base
 * table's and the listed columns' as they last were. They are one block from sqlite3_malloc. */
BLOOM_LOCAL int bloom_skip_names_read(struct bloom_skip *skip, char **names);

/* The rows from `first` to `last`, as they were when its filters were built. Those are stored
 * under `last`. A zone that was not found has no rows. */
struct bloom_zone {
  int64_t first, last;
  int64_t rows, text_bytes;
};

/* The zone that a store has named, which must be there. */
BLOOM_LOCAL int bloom_zone_named(struct bloom_skip *skip, int64_t last, struct bloom_zone *zone);
/* The first zone that ends at `id` or above, and the last that ends below it. */
BLOOM_LOCAL int bloom_zone_from(struct bloom_skip *skip, int64_t id, struct bloom_zone *zone);
BLOOM_LOCAL int bloom_zone_below(struct bloom_skip *skip, int64_t id, struct bloom_zone *zone);
BLOOM_LOCAL int bloom_zones_count(struct bloom_skip *skip, struct bloom_range ids, int64_t *count);

/* `filters` has one for each store. The zone is dropped with its filters. */
BLOOM_LOCAL int bloom_zone_write(struct bloom_skip *skip, const struct bloom_zone *zone,
                                 uint8_t *const *filters);
BLOOM_LOCAL int bloom_zone_drop(struct bloom_skip *skip, const struct bloom_zone *zone);

/* Gives `reader` the waiting ids in a range, in order, until it returns SQLITE_DONE. */
BLOOM_LOCAL int bloom_waiting_read(struct bloom_skip *skip, struct bloom_range ids,
                                   bool is_descending, bloom_record_reader *reader, void *data);
/* Leaves `*id` alone if there are not so many. */
BLOOM_LOCAL int bloom_waiting_at(struct bloom_skip *skip, int64_t position, int64_t *id);
BLOOM_LOCAL int bloom_waiting_forget(struct bloom_skip *skip, struct bloom_skip_state *state,
                                     struct bloom_range ids);

/* Before an insert, a trigger sees an id that SQLite has yet to choose as this one. So it cannot
 * record a row that really has it, and that row always counts as waiting. */
#define BLOOM_UNCHOSEN_ID (-1)

#endif
