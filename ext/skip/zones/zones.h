/* What a skip table stores beside its summaries: its state, its zones, and the two ordinary tables
 * that its triggers use. Whatever is read is checked first.
 *
 * Every row of the base table is covered by the summaries, or is waiting, or is in the tail. */
#ifndef BLOOM_SKIP_ZONES_ZONES_H
#define BLOOM_SKIP_ZONES_ZONES_H

#include "../schema/triggers.h"
#include "../summaries/summaries.h"

/* A zone ends early once it has this much text. */
#define BLOOM_ZONE_TEXT (INT64_C(1) << 20)

/* Starts zeroed, and is set up by bloom_zones_open. */
struct bloom_zones {
  struct bloom_tracker *tracker;
  struct bloom_tables shadow_tables;  /* the state and the zones */
  struct bloom_tables trigger_tables; /* the boundary and the waiting rows */
  struct bloom_tables format1_tables;
  struct bloom_summaries summaries;
  bool has_met_damage; /* in this connection, so its next 'refresh' rebuilds */
};

struct bloom_skip_state {
  int64_t tail_start;
  int64_t sweep_from; /* where the look for deleted rows goes on */
  int64_t rewrite_from,
      rewrite_end; /* the ids that a rewrite has yet to do; none if these are equal */
  int64_t zones, rows, text_bytes; /* sums over the zones */
  int64_t token;                   /* random, and new at each rebuild */
  uint64_t fingerprint;            /* the status's, when the table was built */
  uint8_t encoding;                /* likewise */
  struct bloom_summary_state summaries[BLOOM_MAX_SUMMARIES];

  /* These are not stored, and are set by bloom_state_read. */
  int format;
  bool has_waiting;
  const char *problem; /* why the table must scan, or NULL; the fields above then may be zeros */
  bool is_damaged;     /* the problem is damage to our own tables */
};

/* The end of a message that starts with the table's name. It takes the problem. */
#define BLOOM_SCANS_AS "scans until it is sent 'refresh', as %s"

/* tables.c */

/* Touches no table. SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_zones_open(struct bloom_zones *zones, struct bloom_tracker *tracker);
BLOOM_LOCAL void bloom_zones_close(struct bloom_zones *zones);
BLOOM_LOCAL bool bloom_zones_is_shadow(const char *suffix);

/* An error if a table of the user's has the name of one of ours. */
BLOOM_LOCAL int bloom_zones_claim_names(struct bloom_zones *zones);
/* Once the names are claimed: drops the triggers, and creates or empties every table. It gives the
 * state of a table whose rows are all in the tail. */
BLOOM_LOCAL int bloom_zones_reset(struct bloom_zones *zones, struct bloom_skip_state *state);

/* The first zone that ends at `id` or above, the last that ends below it, and the one that comes
 * `offset` zones after the first. */
BLOOM_LOCAL int bloom_zone_from(struct bloom_zones *zones, int64_t id, struct bloom_zone *zone);
BLOOM_LOCAL int bloom_zone_below(struct bloom_zones *zones, int64_t id, struct bloom_zone *zone);
BLOOM_LOCAL int bloom_zone_after(struct bloom_zones *zones, int64_t id, int64_t offset,
                                 struct bloom_zone *zone);

/* These two keep the state's sums. `old` is the zone's row as it was, or NULL for a new zone. */
BLOOM_LOCAL int bloom_zone_write(struct bloom_zones *zones, struct bloom_skip_state *state,
                                 const struct bloom_zone *old, const struct bloom_zone *zone);
BLOOM_LOCAL int bloom_zone_drop(struct bloom_zones *zones, struct bloom_skip_state *state,
                                const struct bloom_zone *zone);

/* Tells every summary. */
BLOOM_LOCAL int bloom_zones_note_change(struct bloom_zones *zones, enum bloom_zone_change change,
                                        struct bloom_range ids);

/* Gives `reader` the waiting ids in a range, in order, until it returns SQLITE_DONE. */
BLOOM_LOCAL int bloom_waiting_read(struct bloom_zones *zones, struct bloom_range ids,
                                   bool is_descending, bloom_record_reader *reader, void *data);
/* Counts the waiting ids in a range, up to `limit`. */
BLOOM_LOCAL int bloom_waiting_count(struct bloom_zones *zones, struct bloom_range ids,
                                    int64_t limit, int64_t *count);
/* Leaves `*id` alone if there are not so many. */
BLOOM_LOCAL int bloom_waiting_at(struct bloom_zones *zones, int64_t position, int64_t *id);
/* This sets off the guard, so the state must be written afterwards. */
BLOOM_LOCAL int bloom_waiting_forget(struct bloom_zones *zones, struct bloom_range ids);

/* state.c */

/* Brings the tracker up to date, and reads the state. A problem is no error. */
BLOOM_LOCAL int bloom_state_read(struct bloom_zones *zones, struct bloom_skip_state *state);
/* For a state with no problem: makes one summary, or all of them, ready for use. */
BLOOM_LOCAL int bloom_summary_load(const struct bloom_skip_state *state,
                                   struct bloom_summary *summary);
BLOOM_LOCAL int bloom_summaries_load(struct bloom_zones *zones,
                                     const struct bloom_skip_state *state);
/* Every change ends with this. It saves the summaries first. */
BLOOM_LOCAL int bloom_state_write(struct bloom_zones *zones, struct bloom_skip_state *state,
                                  bool is_bounded);
/* Makes the table scan until it is rebuilt, and its triggers stop recording rows. */
BLOOM_LOCAL int bloom_state_record_fault(struct bloom_zones *zones,
                                         enum bloom_boundary_fault fault);
/* Returns `rc`. If that is damage, it adds the cure to the reason, and remembers it. */
BLOOM_LOCAL int bloom_zones_note_result(struct bloom_zones *zones, int rc);

/* integrity.c: as a table kind's check_integrity. */
BLOOM_LOCAL int bloom_zones_check_integrity(struct bloom_zones *zones);

#endif
