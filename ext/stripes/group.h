/* Groups in the shadow tables: listing, reading, writing and dropping them. Whatever is read is
 * checked first, and whatever is written is entered in the manifest. */
#ifndef BLOOM_STRIPES_GROUP_H
#define BLOOM_STRIPES_GROUP_H

#include "layout.h"
#include "manifest.h"

typedef int bloom_group_visitor(void *data, const struct bloom_group_summary *summary);

/* Visits every group, then checks that together they make up the manifest's checksum. */
BLOOM_LOCAL int bloom_group_list(struct bloom_tables *tables, uint64_t groups_checksum,
                                 bloom_group_visitor *visitor, void *data);

/* Reads one group's summary. If the group is missing, all fields but the id are 0, which is never
 * valid. */
BLOOM_LOCAL int bloom_group_read_summary(struct bloom_tables *tables, int64_t id,
                                         struct bloom_group_summary *summary);

/* Both read a group's directory. The second also reports damage unless the group still has this
 * summary. */
BLOOM_LOCAL int bloom_group_read(struct bloom_tables *tables, int64_t id,
                                 struct bloom_group *group);
BLOOM_LOCAL int bloom_group_read_listed(struct bloom_tables *tables,
                                        const struct bloom_group_summary *summary,
                                        struct bloom_group *group);

/* Finds the member for a row that the table of rows lists under this group. It is damage if there
 * is none. */
BLOOM_LOCAL int bloom_group_find_member(struct bloom_tables *tables, struct bloom_group *group,
                                        int64_t rowid, struct bloom_member **member);

/* Gives one stripe to `reader`. */
typedef void bloom_stripe_reader(void *data, int64_t stripe, const uint8_t *bytes);
BLOOM_LOCAL int bloom_group_read_stripe(struct bloom_tables *tables,
                                        const struct bloom_group *group, int64_t stripe,
                                        bloom_stripe_reader *reader, void *data);

/* Reading filters back takes a pass over all of a group's stripes. So first call this for each
 * member that is wanted, then call bloom_group_read_filters once. This allocates the member's
 * `blob`, which the caller frees. It stays NULL for a NULL filter. */
BLOOM_LOCAL int bloom_group_want_filter(struct bloom_tables *tables,
                                        const struct bloom_group *group,
                                        struct bloom_member *member);
/* The same, but into the caller's buffer of bloom_member_size bytes. */
BLOOM_LOCAL void bloom_group_want_filter_in(const struct bloom_group *group,
                                            struct bloom_member *member, uint8_t *blob);
BLOOM_LOCAL int bloom_group_read_filters(struct bloom_tables *tables, struct bloom_group *group);

/* Writes a group that bloom_layout_create made. */
BLOOM_LOCAL int bloom_group_write(struct bloom_tables *tables, struct bloom_manifest *manifest,
                                  const struct bloom_group *group);

/* Marks a member deleted. Its bits stay in the stripes until the group is merged. */
BLOOM_LOCAL int bloom_group_delete_member(struct bloom_tables *tables,
                                          struct bloom_manifest *manifest,
                                          struct bloom_group *group, struct bloom_member *member);

BLOOM_LOCAL int bloom_group_drop(struct bloom_tables *tables, struct bloom_manifest *manifest,
                                 const struct bloom_group_summary *summaries, unsigned count);

#endif
