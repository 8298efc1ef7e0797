/* Reads, validates and writes the manifest. FORMAT.md defines its bytes. */
#include "manifest.h"

#include "layout.h"

/* Offsets and sizes in the manifest's fixed part, and in the entry for each open group. */
enum { MANIFEST_LAST_GROUP = 8, MANIFEST_FIXED_SIZE = 16 };
enum { OPEN_GROUP_MEMBERS = 8, OPEN_GROUP_BYTES = 12, OPEN_GROUP_SIZE = 16 };

/* A stripe's id has its group's id in the high bits, which limits group ids. */
#define LAST_GROUP_ID (INT64_MAX >> BLOOM_STRIPE_ID_BITS)

struct manifest_reader {
  struct bloom_tables *tables;
  struct bloom_manifest *manifest;
  bool found;
};

static bool parse_manifest(const uint8_t *data, size_t size, struct bloom_manifest *manifest) {
  if (size < MANIFEST_FIXED_SIZE + BLOOM_CHECKSUM_SIZE)
    return false;
  size -= BLOOM_CHECKSUM_SIZE;
  size_t open_count = (size - MANIFEST_FIXED_SIZE) / OPEN_GROUP_SIZE;
  if (size != MANIFEST_FIXED_SIZE + open_count * OPEN_GROUP_SIZE ||
      open_count > BLOOM_OPEN_GROUPS || bloom_load64(data + size) != XXH3_64bits(data, size))
    return false;
  manifest->groups_checksum = bloom_load64(data);
  manifest->last_group = (int64_t)bloom_load64(data + MANIFEST_LAST_GROUP);
  manifest->open_count = (unsigned)open_count;
  int64_t previous = 0;
  for (size_t i = 0; i < open_count; i++) {
    const uint8_t *entry = data + MANIFEST_FIXED_SIZE + i * OPEN_GROUP_SIZE;
    manifest->open[i] = (struct bloom_open_group){(int64_t)bloom_load64(entry),
                                                  bloom_load32(entry + OPEN_GROUP_MEMBERS),
                                                  bloom_load32(entry + OPEN_GROUP_BYTES)};
    if (manifest->open[i].id <= previous)
      return false;
    previous = manifest->open[i].id;
  }
  return manifest->last_group >= previous && manifest->last_group <= LAST_GROUP_ID;
}

static int take_manifest(void *data, const struct bloom_record *record) {
  struct manifest_reader *reader = data;
  int64_t version = record->integers[1];
  if (version > BLOOM_STRIPES_FORMAT)
    return bloom_shadow_fail(reader->tables->shadow, SQLITE_ERROR,
                             "%!.40s is from a newer bloom: this one reads index format %d, "
                             "got format %lld",
                             reader->tables->shadow->name, BLOOM_STRIPES_FORMAT,
                             (sqlite3_int64)version);
  reader->found = true;
  if (record->integers[0] != 1 || version != BLOOM_STRIPES_FORMAT ||
      !parse_manifest(record->blob, record->size, reader->manifest))
    return bloom_shadow_damaged(reader->tables->shadow, "its state is not valid");
  return SQLITE_OK;
}

int bloom_manifest_read(struct bloom_tables *tables, struct bloom_manifest *manifest) {
  struct manifest_reader reader = {tables, manifest, false};
  int rc = bloom_tables_read(tables, BLOOM_READ_MANIFEST, NULL, take_manifest, &reader);
  return rc == SQLITE_OK && !reader.found
             ? bloom_shadow_damaged(tables->shadow, "its state is missing")
             : rc;
}

bool bloom_manifest_has_room(const struct bloom_manifest *manifest) {
  return manifest->last_group <= LAST_GROUP_ID - 2 * (int64_t)BLOOM_OPEN_GROUPS;
}

int bloom_manifest_write(struct bloom_tables *tables, const struct bloom_manifest *manifest) {
  BLOOM_ASSERT(manifest->open_count <= BLOOM_OPEN_GROUPS && manifest->last_group <= LAST_GROUP_ID);
  uint8_t data[MANIFEST_FIXED_SIZE + BLOOM_OPEN_GROUPS * OPEN_GROUP_SIZE + BLOOM_CHECKSUM_SIZE];
  bloom_store64(data, manifest->groups_checksum);
  bloom_store64(data + MANIFEST_LAST_GROUP, (uint64_t)manifest->last_group);
  size_t size = MANIFEST_FIXED_SIZE;
  for (unsigned i = 0; i < manifest->open_count; i++, size += OPEN_GROUP_SIZE) {
    bloom_store64(data + size, (uint64_t)manifest->open[i].id);
    bloom_store32(data + size + OPEN_GROUP_MEMBERS, manifest->open[i].members);
    bloom_store32(data + size + OPEN_GROUP_BYTES, manifest->open[i].bytes);
  }
  bloom_store64(data + size, XXH3_64bits(data, size));
  struct bloom_parameters row = {1, {BLOOM_STRIPES_FORMAT}, data, size + BLOOM_CHECKSUM_SIZE};
  return bloom_tables_write(tables, BLOOM_WRITE_MANIFEST, &row);
}
