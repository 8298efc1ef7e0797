/* Groups in the shadow tables: listing, reading, writing and dropping them. Whatever is read is
 * checked first, and whatever is written is entered in the state's ledger. */
#ifndef BLOOM_INDEX_GROUP_H
#define BLOOM_INDEX_GROUP_H

#include "layout.h"
#include "state.h"

typedef int bloom_group_visitor(void *data, const struct bloom_summary *summary);

/* Visits every group, then checks that together they make up the ledger. */
BLOOM_LOCAL int bloom_group_list(struct bloom_store *store, const struct bloom_state *state,
                                 bloom_group_visitor *visitor, void *data);

/* A group that is missing gets a summary that no group has. */
BLOOM_LOCAL int bloom_group_read_summary(struct bloom_store *store, int64_t id,
                                         struct bloom_summary *summary);

/* Reads a group's directory. */
BLOOM_LOCAL int bloom_group_read(struct bloom_store *store, int64_t id, struct bloom_group *group);

/* Finds a row in the group that is said to hold it. The second reads that group first. */
BLOOM_LOCAL int bloom_group_find_member(struct bloom_store *store, struct bloom_group *group,
                                        int64_t rowid, struct bloom_member **member);
BLOOM_LOCAL int bloom_group_read_member(struct bloom_store *store, int64_t id, int64_t rowid,
                                        struct bloom_group *group, struct bloom_member **member);

/* Gives one stripe to `reader`. */
typedef void bloom_stripe_reader(void *data, int64_t stripe, const uint8_t *bytes);
BLOOM_LOCAL int bloom_group_read_stripe(struct bloom_store *store, const struct bloom_group *group,
                                        int64_t stripe, bloom_stripe_reader *reader, void *data);

/* Reading filters back takes a pass over all of a group's stripes, so ask for every filter needed
 * and then read them together. `*blob` is the caller's to free, and is NULL for a NULL filter. */
BLOOM_LOCAL int bloom_group_want_filter(struct bloom_store *store, const struct bloom_group *group,
                                        struct bloom_member *member, uint8_t **blob);
BLOOM_LOCAL int bloom_group_read_filters(struct bloom_store *store, struct bloom_group *group);

/* Writes a group that bloom_layout_create made. */
BLOOM_LOCAL int bloom_group_write(struct bloom_store *store, struct bloom_state *state,
                                  const struct bloom_group *group);

/* Marks a member deleted. Its bits stay in the stripes until the group is merged. */
BLOOM_LOCAL int bloom_group_delete_member(struct bloom_store *store, struct bloom_state *state,
                                          struct bloom_group *group, struct bloom_member *member);

BLOOM_LOCAL int bloom_group_drop(struct bloom_store *store, struct bloom_state *state,
                                 const struct bloom_summary *summaries, unsigned count);

#endif
