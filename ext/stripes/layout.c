/* Lays out a group's directory and stripes, and packs and unpacks their bytes. */
#include "layout.h"

#include "../vtab/range.h"

enum entry_offset { ENTRY_STATE = 8, ENTRY_HEADER = 9 };
enum entry_state { ENTRY_NULL = 1, ENTRY_DELETED = 2 };

#define SHORT_SLICE 32U
#define FETCH_AHEAD 96U
#define MAX_STRIPES (INT64_C(1) << BLOOM_STRIPE_ID_BITS)

static size_t entry_offset(const struct bloom_group *group, const struct bloom_member *member) {
  return (size_t)(member - group->members) * BLOOM_ENTRY_SIZE;
}

const uint8_t *bloom_member_header(const struct bloom_group *group,
                                   const struct bloom_member *member) {
  return group->directory + entry_offset(group, member) + ENTRY_HEADER;
}

static int64_t directory_checksum(const struct bloom_group *group) {
  return (int64_t)XXH3_64bits(group->directory, bloom_directory_size(group));
}

uint64_t bloom_summary_checksum(const struct bloom_group_summary *summary) {
  int64_t fields[BLOOM_SUMMARY_FIELDS];
  memcpy(fields, summary, sizeof fields);
  uint8_t bytes[sizeof fields];
  for (size_t i = 0; i < BLOOM_COUNT(fields); i++)
    bloom_store64(bytes + 8 * i, (uint64_t)fields[i]);
  return XXH3_64bits(bytes, sizeof bytes);
}

static bool parse_entry(const uint8_t *entry, struct bloom_member *member) {
  struct bloom_header header = {0};
  bool is_null = (entry[ENTRY_STATE] & ENTRY_NULL) != 0;
  if (!is_null) {
    /* The directory holds a filter's header without its bits, so a wrong length is expected. */
    enum bloom_fault fault = bloom_parse(entry + ENTRY_HEADER, BLOOM_HEADER_SIZE, &header);
    if (fault != BLOOM_VALID && fault != BLOOM_WRONG_LENGTH)
      return false;
  }
  *member = (struct bloom_member){
      .rowid = (int64_t)bloom_load64(entry),
      .flags = header.flags,
      .bytes = (uint32_t)(header.shape.bits / 8),
      .hashes = (uint8_t)header.shape.hashes,
      .collation = (uint8_t)header.collation,
      .is_null = is_null,
      .is_deleted = (entry[ENTRY_STATE] & ENTRY_DELETED) != 0,
  };
  return entry[ENTRY_STATE] <= (ENTRY_NULL | ENTRY_DELETED) &&
         bloom_filter_size(header.shape) <= INT32_MAX;
}

uint64_t bloom_layout_bytes(const struct bloom_group *group) {
  uint64_t bytes = 0;
  for (unsigned i = 0; i < group->count; i++)
    bytes += group->members[i].bytes;
  return bytes;
}

static bool parse_entries(struct bloom_group *group) {
  for (unsigned i = 0; i < group->count; i++) {
    struct bloom_member *member = &group->members[i];
    if (!parse_entry(group->directory + entry_offset(group, member), member) ||
        (i > 0 && member->rowid <= member[-1].rowid))
      return false;
  }
  return group->count == 1 || bloom_layout_bytes(group) <= BLOOM_GROUP_BYTES;
}

/* The bytes in each slice of a filter. A stripe's range of bits need not start or end on a byte, so
 * each slice has one extra byte, and neighbouring slices overlap. */
static uint32_t slice_width(uint32_t bytes, uint32_t stripes) {
  uint32_t width = (bytes + stripes - 1) / stripes + 1;
  return width < bytes ? width : bytes;
}

/* Sets each member's offset and width for this number of stripes. Returns false if the slices do
 * not fit in a stripe. */
static bool place_slices(struct bloom_group *group, int64_t stripes) {
  uint32_t used = 0;
  for (unsigned i = 0; i < group->count; i++) {
    struct bloom_member *member = &group->members[i];
    uint32_t width = slice_width(member->bytes, (uint32_t)stripes);
    if (width > BLOOM_STRIPE_SLICES - used)
      return false;
    member->offset = (uint16_t)used;
    member->width = (uint16_t)width;
    used += width;
  }
  group->stripe_size = used + BLOOM_CHECKSUM_SIZE;
  return true;
}

static int64_t min_stripes(struct bloom_group *group) {
  int64_t too_few = 0;
  int64_t enough = 1;
  while (!place_slices(group, enough)) {
    too_few = enough;
    enough *= 2;
  }
  while (enough - too_few > 1) {
    int64_t middle = (too_few + enough) / 2;
    if (place_slices(group, middle))
      enough = middle;
    else
      too_few = middle;
  }
  return enough;
}

bool bloom_layout_create(struct bloom_group *group, int64_t id, const struct bloom_new_member *rows,
                         unsigned count) {
  BLOOM_ASSERT(count <= BLOOM_GROUP_MEMBERS);
  group->count = count;
  memset(group->directory, 0, bloom_directory_size(group));
  for (unsigned i = 0; i < count; i++) {
    uint8_t *entry = group->directory + entry_offset(group, &group->members[i]);
    bloom_store64(entry, (uint64_t)rows[i].rowid);
    if (rows[i].blob)
      memcpy(entry + ENTRY_HEADER, rows[i].blob, BLOOM_HEADER_SIZE);
    else
      entry[ENTRY_STATE] = ENTRY_NULL;
  }
  if (count == 0 || !parse_entries(group))
    return false;
  for (unsigned i = 0; i < count; i++)
    group->members[i].blob = rows[i].blob;
  group->summary = (struct bloom_group_summary){.id = id,
                                                .first_row = rows[0].rowid,
                                                .last_row = rows[count - 1].rowid,
                                                .stripes = min_stripes(group),
                                                .checksum = directory_checksum(group)};
  BLOOM_ASSERT(group->summary.stripes <= MAX_STRIPES);
  return place_slices(group, group->summary.stripes);
}

bool bloom_layout_parse(struct bloom_group *group, const uint8_t *directory, size_t size) {
  const struct bloom_group_summary *summary = &group->summary;
  if (size == 0 || size > sizeof group->directory || size % BLOOM_ENTRY_SIZE != 0)
    return false;
  group->count = (unsigned)(size / BLOOM_ENTRY_SIZE);
  memcpy(group->directory, directory, size);
  return summary->checksum == directory_checksum(group) && parse_entries(group) &&
         summary->first_row == group->members[0].rowid &&
         summary->last_row == group->members[group->count - 1].rowid && summary->stripes >= 1 &&
         summary->stripes <= MAX_STRIPES && place_slices(group, summary->stripes);
}

unsigned bloom_layout_seek(const struct bloom_group *group, int64_t rowid) {
  return (unsigned)bloom_seek_id(group->members, group->count, sizeof *group->members, rowid);
}

struct bloom_member *bloom_layout_find(struct bloom_group *group, int64_t rowid) {
  unsigned slot = bloom_layout_seek(group, rowid);
  struct bloom_member *member = group->members + slot;
  return slot < group->count && member->rowid == rowid && !member->is_deleted ? member : NULL;
}

void bloom_layout_delete(struct bloom_group *group, struct bloom_member *member) {
  BLOOM_ASSERT(!member->is_deleted);
  member->is_deleted = true;
  group->directory[entry_offset(group, member) + ENTRY_STATE] |= ENTRY_DELETED;
  group->summary.checksum = directory_checksum(group);
}

/* The checksum includes the stripe's id, to catch an intact stripe that is stored in the wrong
 * row. */
static uint64_t stripe_checksum(const struct bloom_group *group, int64_t stripe,
                                const uint8_t *data) {
  return XXH3_64bits(data, group->stripe_size - BLOOM_CHECKSUM_SIZE) ^
         (uint64_t)bloom_stripe_id(group->summary.id, stripe);
}

/* The bytes of a slice that hold bits. The last slices can run past the end of the filter, and are
 * padded with zeros. */
static size_t slice_used(const struct bloom_member *member, size_t start) {
  return member->bytes - start < member->width ? member->bytes - start : member->width;
}

/* A full group has hundreds of slices of a few bytes, each from a different filter. For speed, this
 * prefetches the bytes for later stripes, and copies a short slice with a fixed length. The next
 * slice overwrites the excess. */
void bloom_stripe_pack(const struct bloom_group *group, int64_t stripe, uint8_t *data) {
  size_t slices = group->stripe_size - BLOOM_CHECKSUM_SIZE;
  for (const struct bloom_member *it = group->members; it < group->members + group->count; it++) {
    if (!it->blob)
      continue;
    size_t start = bloom_slice_start(group, it, stripe);
    const uint8_t *from = it->blob + BLOOM_HEADER_SIZE + start;
    uint8_t *to = data + it->offset;
    if (it->width <= SHORT_SLICE && start + FETCH_AHEAD < it->bytes &&
        it->offset + SHORT_SLICE <= slices) {
      __builtin_prefetch(from + FETCH_AHEAD);
      memcpy(to, from, SHORT_SLICE);
    } else {
      size_t used = slice_used(it, start);
      memcpy(to, from, used);
      memset(to + used, 0, it->width - used);
    }
  }
  bloom_store64(data + slices, stripe_checksum(group, stripe, data));
}

bool bloom_stripe_unpack(struct bloom_group *group, int64_t stripe, const uint8_t *data) {
  bool agrees = true;
  for (struct bloom_member *it = group->members; it < group->members + group->count; it++) {
    if (!it->blob)
      continue;
    uint8_t *bits = it->blob + BLOOM_HEADER_SIZE;
    size_t start = bloom_slice_start(group, it, stripe);
    size_t used = slice_used(it, start);
    for (size_t at = start; at < it->unpacked; at++)
      agrees &= bits[at] == data[it->offset + at - start];
    memcpy(bits + start, data + it->offset, used);
    it->unpacked = (uint32_t)(start + used);
  }
  return agrees;
}

bool bloom_stripe_is_valid(const struct bloom_group *group, int64_t stripe, const uint8_t *data,
                           size_t size) {
  return size == group->stripe_size &&
         bloom_load64(data + size - BLOOM_CHECKSUM_SIZE) == stripe_checksum(group, stripe, data);
}
