/* Encoding, decoding and checking blocks of pairs and blocks of cells. */
#include "blocks.h"

#define SEGMENT_CHECKSUM_SIZE 8U

_Static_assert(SEGMENT_CHECKSUM_SIZE >= BLOOM_RUN_SLACK, "the checksum is the list's slack");

static bool has_valid_checksum(const struct bloom_segment *segment,
                               const struct bloom_record *record) {
  if (record->size < SEGMENT_CHECKSUM_SIZE)
    return false;
  size_t size = record->size - SEGMENT_CHECKSUM_SIZE;
  return bloom_load64(record->blob + size) ==
         (XXH3_64bits(record->blob, size) ^ segment->salt ^ (uint64_t)record->integers[0]);
}

/* `bytes` must have room for the checksum after its `size`. */
static int write_segment_block(struct bloom_segments *store, struct bloom_segment *segment,
                               int64_t id, uint8_t *bytes, size_t size) {
  bloom_store64(bytes + size, XXH3_64bits(bytes, size) ^ segment->salt ^ (uint64_t)id);
  struct bloom_parameters row = {1, {id}, bytes, size + SEGMENT_CHECKSUM_SIZE};
  segment->bytes += (uint32_t)row.size;
  return bloom_tables_write(&store->tables, BLOOM_WRITE_BLOCK, &row);
}

struct bloom_segment_reader *bloom_segments_reader(struct bloom_segments *store,
                                                   const struct bloom_segment *segment) {
  if (!store->reader)
    store->reader = sqlite3_malloc64(sizeof *store->reader);
  if (store->reader)
    bloom_reader_start(store->reader, store, segment);
  return store->reader;
}

/* Blocks of pairs */

enum {
  PAIRS_AT_FIRST = 0,
  PAIRS_AT_LAST = 8,
  PAIRS_AT_BASE = 16,
  PAIRS_AT_COUNT = 24, /* two bytes, and then two for the buckets */
  PAIRS_AT_LOW_BITS = 28,
  PAIRS_HEADER_SIZE = 29,
  PAIRS_MAX_LIST_SIZE = BLOOM_PAIR_BLOCK_BYTES - PAIRS_HEADER_SIZE - SEGMENT_CHECKSUM_SIZE
};

/* A block is filed under the last number that it covers, less any low bits that do not fit in an
 * id. Those are at most 8, and only a segment's last block has under 512 pairs, so ids differ. */
static int64_t pair_block_id(const struct bloom_segments *store,
                             const struct bloom_segment *segment, uint64_t number) {
  unsigned width = bloom_bits_for(store->prefixes) + segment->cell_bits;
  uint64_t key =
      width < BLOOM_BLOCK_KEY_BITS ? number : number >> (width - BLOOM_BLOCK_KEY_BITS + 1);
  return bloom_segment_block_id(segment, false, number >> width ? BLOOM_LAST_BLOCK_KEY : key);
}

struct pair_block_search {
  struct bloom_segment_reader *reader;
  uint64_t number;
};

static int take_pair_block(void *data, const struct bloom_record *record) {
  const struct pair_block_search *search = data;
  struct bloom_segment_reader *reader = search->reader;
  const uint8_t *blob = record->blob;
  if (record->size < PAIRS_HEADER_SIZE + SEGMENT_CHECKSUM_SIZE ||
      record->size > BLOOM_PAIR_BLOCK_BYTES || !has_valid_checksum(reader->segment, record))
    return bloom_segments_damaged(reader->store, "has changed");
  reader->first = bloom_load64(blob + PAIRS_AT_FIRST);
  reader->last = bloom_load64(blob + PAIRS_AT_LAST);
  if (reader->last < search->number)
    return SQLITE_OK;
  uint32_t counts = bloom_load32(blob + PAIRS_AT_COUNT);
  reader->list = (struct bloom_sorted_list){reader->bytes, bloom_load64(blob + PAIRS_AT_BASE),
                                            counts & 0xFFFF, counts >> 16, blob[PAIRS_AT_LOW_BITS]};
  size_t size = record->size - PAIRS_HEADER_SIZE;
  if (reader->list.count > BLOOM_MAX_BLOCK_PAIRS ||
      reader->list.low_bits > BLOOM_LIST_MAX_LOW_BITS ||
      bloom_list_size(&reader->list) + SEGMENT_CHECKSUM_SIZE != size ||
      record->integers[0] != pair_block_id(reader->store, reader->segment, reader->last))
    return bloom_segments_damaged(reader->store, "is not valid");
  memcpy(reader->bytes, blob + PAIRS_HEADER_SIZE, size);
  reader->has_pairs = reader->first <= search->number;
  return SQLITE_DONE;
}

/* The blocks cover every number between them, which is how a lost one is noticed. */
static int load_pair_block(struct bloom_segment_reader *reader, uint64_t number) {
  struct pair_block_search search = {reader, number};
  struct bloom_parameters ids = {2,
                                 {pair_block_id(reader->store, reader->segment, number),
                                  pair_block_id(reader->store, reader->segment, UINT64_MAX)},
                                 NULL,
                                 0};
  reader->has_pairs = false;
  int rc =
      bloom_tables_read(&reader->store->tables, BLOOM_READ_BLOCKS, &ids, take_pair_block, &search);
  return rc == SQLITE_OK && !reader->has_pairs ? bloom_segments_damaged(reader->store, "is missing")
                                               : rc;
}

int bloom_read_pairs(struct bloom_segment_reader *reader, uint64_t at, uint64_t first,
                     uint64_t last, unsigned *count) {
  bool is_loaded = reader->has_pairs && at >= reader->first && at <= reader->last;
  int rc = is_loaded ? SQLITE_OK : load_pair_block(reader, at);
  *count = rc != SQLITE_OK
               ? 0
               : bloom_list_read(&reader->list, first > reader->first ? first : reader->first,
                                 last < reader->last ? last : reader->last, reader->pairs);
  return rc;
}

/* The list of as many of the first pairs as fit in a block. */
static struct bloom_sorted_list fit_pairs(const uint64_t *pairs, size_t count) {
  unsigned too_many = (count < BLOOM_MAX_BLOCK_PAIRS ? (unsigned)count : BLOOM_MAX_BLOCK_PAIRS) + 1;
  struct bloom_sorted_list fitting = {0};
  for (unsigned tried = too_many - 1; tried > fitting.count;
       tried = (fitting.count + too_many) / 2) {
    struct bloom_sorted_list list = bloom_list_shape(pairs, tried);
    if (bloom_list_size(&list) <= PAIRS_MAX_LIST_SIZE)
      fitting = list;
    else
      too_many = tried;
  }
  return fitting;
}

int bloom_write_pairs(struct bloom_segments *store, struct bloom_segment *segment,
                      const uint64_t *pairs, size_t count, bool are_last, uint64_t *next,
                      size_t *taken) {
  BLOOM_ASSERT(are_last || count >= BLOOM_MAX_BLOCK_PAIRS);
  struct bloom_sorted_list list = fit_pairs(pairs, count);
  uint64_t last = are_last && list.count == count ? UINT64_MAX : pairs[list.count - 1];
  uint8_t bytes[BLOOM_PAIR_BLOCK_BYTES];
  bloom_store64(bytes + PAIRS_AT_FIRST, *next);
  bloom_store64(bytes + PAIRS_AT_LAST, last);
  bloom_store64(bytes + PAIRS_AT_BASE, list.base);
  bloom_store32(bytes + PAIRS_AT_COUNT, list.count | list.buckets << 16);
  bytes[PAIRS_AT_LOW_BITS] = (uint8_t)list.low_bits;
  bloom_list_write(&list, pairs, bytes + PAIRS_HEADER_SIZE);
  *next = last + 1;
  *taken = list.count;
  return write_segment_block(store, segment, pair_block_id(store, segment, last), bytes,
                             PAIRS_HEADER_SIZE + bloom_list_size(&list));
}

/* Blocks of cells. Each cell is two varints: the distance from the last id of the cell before it,
 * which may be negative, and its own last id less its first. */

#define VARINT_MAX_SIZE 10U

static uint8_t *put_varint(uint8_t *to, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    *to++ = (uint8_t)(value | 0x80);
  *to = (uint8_t)value;
  return to + 1;
}

static inline bool get_varint(const uint8_t **at, const uint8_t *end, uint64_t *value) {
  *value = 0;
  for (unsigned shift = 0; *at < end && shift < 64; shift += 7) {
    uint8_t byte = *(*at)++;
    *value |= (uint64_t)(byte & 0x7F) << shift;
    if (byte < 0x80)
      return true;
  }
  return false;
}

int bloom_write_cells(struct bloom_segments *store, struct bloom_segment *segment,
                      uint32_t first_cell, const struct bloom_range *cells) {
  uint8_t bytes[BLOOM_BLOCK_CELLS * 2 * VARINT_MAX_SIZE + SEGMENT_CHECKSUM_SIZE];
  uint8_t *to = bytes;
  uint64_t previous = 0;
  for (uint32_t i = 0, count = bloom_cells_in_block(segment, first_cell); i < count; i++) {
    uint64_t distance = (uint64_t)cells[i].first - previous;
    previous = (uint64_t)cells[i].last;
    to = put_varint(to, distance << 1 ^ (0 - (distance >> 63)));
    to = put_varint(to, previous - (uint64_t)cells[i].first);
  }
  int64_t id = bloom_segment_block_id(segment, true, first_cell / BLOOM_BLOCK_CELLS);
  return write_segment_block(store, segment, id, bytes, (size_t)(to - bytes));
}

static int take_cell_block(void *data, const struct bloom_record *record) {
  struct bloom_segment_reader *reader = data;
  const struct bloom_segment *segment = reader->segment;
  if (!has_valid_checksum(segment, record))
    return bloom_segments_damaged(reader->store, "has changed");
  const uint8_t *at = record->blob;
  const uint8_t *end = at + record->size - SEGMENT_CHECKSUM_SIZE;
  uint32_t count = bloom_cells_in_block(segment, reader->first_cell);
  int64_t previous = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint64_t zigzag;
    uint64_t length = 0;
    bool is_whole = get_varint(&at, end, &zigzag) && get_varint(&at, end, &length);
    uint64_t first = (uint64_t)previous + (zigzag >> 1 ^ (0 - (zigzag & 1)));
    struct bloom_range ids = {(int64_t)first, (int64_t)(first + length)};
    bool is_in_order = i == 0 || segment->role != BLOOM_ORDERED || ids.first > previous;
    previous = ids.last;
    reader->cells[i] = bloom_range_overlap(ids, segment->ids);
    if (!is_whole || !is_in_order || bloom_range_is_empty(reader->cells[i]))
      return bloom_segments_damaged(reader->store, "is not valid");
  }
  reader->cell_count = count;
  return SQLITE_DONE;
}

int bloom_read_cell(struct bloom_segment_reader *reader, uint32_t cell, struct bloom_range *ids) {
  BLOOM_ASSERT(cell < reader->segment->cells);
  if (cell - reader->first_cell >= reader->cell_count) {
    int64_t id = bloom_segment_block_id(reader->segment, true, cell / BLOOM_BLOCK_CELLS);
    struct bloom_parameters block = {2, {id, id}, NULL, 0};
    reader->first_cell = cell - cell % BLOOM_BLOCK_CELLS;
    reader->cell_count = 0;
    *ids = BLOOM_NO_ROWIDS;
    int rc = bloom_tables_read(&reader->store->tables, BLOOM_READ_BLOCKS, &block, take_cell_block,
                               reader);
    if (rc != SQLITE_OK || reader->cell_count == 0)
      return rc == SQLITE_OK ? bloom_segments_damaged(reader->store, "is missing") : rc;
  }
  *ids = reader->cells[cell - reader->first_cell];
  return SQLITE_OK;
}

/* A binary search. Ids are mostly spread evenly, so it starts with two probes close to either side
 * of where that would put the id. */
int bloom_count_cells_through(struct bloom_segment_reader *reader, int64_t id, uint32_t *count) {
  const struct bloom_segment *segment = reader->segment;
  uint32_t low = id >= segment->ids.last ? segment->cells : 0;
  uint32_t high = id < segment->ids.first ? 0 : segment->cells;
  double share = (double)((uint64_t)id - (uint64_t)segment->ids.first) /
                 ((double)((uint64_t)segment->ids.last - (uint64_t)segment->ids.first) + 1);
  uint32_t guess = low < high ? (uint32_t)(share * segment->cells) : 0;
  for (uint32_t probes = 0; low < high; probes++) {
    uint32_t near = guess - 2 + 4 * probes;
    uint32_t cell = probes < 2 && near >= low && near < high ? near : low + (high - low) / 2;
    struct bloom_range ids;
    int rc = bloom_read_cell(reader, cell, &ids);
    if (rc != SQLITE_OK)
      return rc;
    if (ids.first <= id)
      low = cell + 1;
    else
      high = cell;
  }
  *count = low;
  return SQLITE_OK;
}
