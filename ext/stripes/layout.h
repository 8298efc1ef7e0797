/* The bytes of a group: its directory and its stripes. This code neither calls SQLite nor
 * allocates.
 *
 * A key's bit position in a filter of m bits is floor(w * m / 2^64), where w is one of the key's
 * words (see core/filter.h). So a range of w covers the same fraction of every filter. With S
 * stripes, the words are cut into S equal ranges. Stripe s holds each member's "slice": the bytes
 * that the words of range s can reach. */
#ifndef BLOOM_STRIPES_LAYOUT_H
#define BLOOM_STRIPES_LAYOUT_H

#include "../core/format.h"

/* Limits of the format. */
#define BLOOM_GROUP_MEMBERS 1024U
#define BLOOM_GROUP_BYTES (UINT64_C(32) << 20) /* of bits, unless there is only one member */
#define BLOOM_STRIPE_ID_BITS 20
#define BLOOM_STRIPE_SLICES 4032U /* with its checksum, a stripe fills a 4096-byte page */

#define BLOOM_CHECKSUM_SIZE 8U
#define BLOOM_STRIPE_MAX (BLOOM_STRIPE_SLICES + BLOOM_CHECKSUM_SIZE)
#define BLOOM_ENTRY_SIZE (8 + 1 + BLOOM_HEADER_SIZE)

/* The integer columns of a group's row after its id, in their stored order. The table, its
 * statements and the struct below are all made from this list. `checksum` is the directory's. */
#define BLOOM_SUMMARY_COLUMNS(X) X(first_row) X(last_row) X(stripes) X(checksum)

#define BLOOM_SUMMARY_FIELD(column) int64_t column;
struct bloom_group_summary {
  int64_t id;
  BLOOM_SUMMARY_COLUMNS(BLOOM_SUMMARY_FIELD)
};
#define BLOOM_SUMMARY_FIELDS (sizeof(struct bloom_group_summary) / sizeof(int64_t))

struct bloom_member {
  int64_t rowid;
  uint64_t flags;
  uint8_t *blob;          /* the whole filter, while it is being read or written */
  uint32_t bytes;         /* of bits */
  uint32_t unpacked;      /* how many of those have been read into `blob` */
  uint16_t offset, width; /* of its slice in every stripe */
  uint8_t hashes, collation;
  bool is_null, is_deleted;
};

struct bloom_group {
  struct bloom_group_summary summary;
  unsigned count;
  size_t stripe_size; /* with the checksum */
  struct bloom_member members[BLOOM_GROUP_MEMBERS];
  uint8_t directory[BLOOM_GROUP_MEMBERS * BLOOM_ENTRY_SIZE];
};

/* A filter to put in a new group. `blob` is a verified filter, or NULL. */
struct bloom_new_member {
  int64_t rowid;
  uint8_t *blob;
};

/* Lays out a new group for rows in ascending order. The members borrow their blobs. False when
 * the rows break a limit of the format. */
BLOOM_LOCAL bool bloom_layout_create(struct bloom_group *group, int64_t id,
                                     const struct bloom_new_member *rows, unsigned count);

/* Parses a stored directory. `group->summary` must be set already. Returns false if either is
 * damaged. */
BLOOM_LOCAL bool bloom_layout_parse(struct bloom_group *group, const uint8_t *directory,
                                    size_t size);

/* The index in `members`, or "slot", of the first member whose rowid is at least `rowid`. It is
 * `count` if there is none. */
BLOOM_LOCAL unsigned bloom_layout_seek(const struct bloom_group *group, int64_t rowid);
/* The member that is not deleted and has this rowid, or NULL. */
BLOOM_LOCAL struct bloom_member *bloom_layout_find(struct bloom_group *group, int64_t rowid);
BLOOM_LOCAL void bloom_layout_delete(struct bloom_group *group, struct bloom_member *member);

/* The total size of the members' bit arrays, including those of deleted members. */
BLOOM_LOCAL uint64_t bloom_layout_bytes(const struct bloom_group *group);

/* The manifest stores the sum of these over all groups, which reveals a missing or changed
 * group. */
BLOOM_LOCAL uint64_t bloom_summary_checksum(const struct bloom_group_summary *summary);

static inline size_t bloom_directory_size(const struct bloom_group *group) {
  return (size_t)group->count * BLOOM_ENTRY_SIZE;
}

static inline size_t bloom_member_size(const struct bloom_member *member) {
  return member->is_null ? 0 : BLOOM_HEADER_SIZE + (size_t)member->bytes;
}

BLOOM_LOCAL const uint8_t *bloom_member_header(const struct bloom_group *group,
                                               const struct bloom_member *member);

static inline int64_t bloom_stripe_id(int64_t group_id, int64_t stripe) {
  return (int64_t)((uint64_t)group_id << BLOOM_STRIPE_ID_BITS) + stripe;
}

static inline int64_t bloom_stripe_of_word(const struct bloom_group *group, uint64_t word) {
  return (int64_t)bloom_multiply_high(word, (uint64_t)group->summary.stripes);
}

/* The byte of the member's bits at which its slice of a stripe starts. */
static inline size_t bloom_slice_start(const struct bloom_group *group,
                                       const struct bloom_member *member, int64_t stripe) {
  return (size_t)((uint64_t)stripe * member->bytes / (uint64_t)group->summary.stripes);
}

/* Reads the member's bit for a word. `data` must be the stripe that covers that word. */
static inline unsigned bloom_stripe_bit(const struct bloom_group *group,
                                        const struct bloom_member *member, int64_t stripe,
                                        const uint8_t *data, uint64_t word) {
  uint64_t position = bloom_multiply_high(word, (uint64_t)member->bytes * 8);
  uint64_t in_slice = position - (uint64_t)bloom_slice_start(group, member, stripe) * 8;
  BLOOM_ASSERT(in_slice / 8 < member->width);
  return bloom_bit(data + member->offset, in_slice);
}

/* Pack and unpack copy slices between a stripe and the members that have a `blob`. Unpack the
 * stripes in order; that returns false if a slice disagrees with the previous one where they
 * overlap. */
BLOOM_LOCAL void bloom_stripe_pack(const struct bloom_group *group, int64_t stripe, uint8_t *data);
BLOOM_LOCAL bool bloom_stripe_unpack(struct bloom_group *group, int64_t stripe,
                                     const uint8_t *data);
BLOOM_LOCAL bool bloom_stripe_is_valid(const struct bloom_group *group, int64_t stripe,
                                       const uint8_t *data, size_t size);

#endif
