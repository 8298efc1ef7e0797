#include "state.h"

#include "layout.h"

#define STATE_FIXED_SIZE 16U
#define STATE_OPEN_SIZE 16U

/* A stripe's id starts with its group's. */
#define LAST_GROUP_ID (INT64_MAX >> BLOOM_STRIPE_ID_BITS)

struct state_reader {
  struct bloom_store *store;
  struct bloom_state *state;
  bool found;
};

static bool parse_state(const uint8_t *data, size_t size, struct bloom_state *state) {
  if (size < STATE_FIXED_SIZE + BLOOM_CHECKSUM_SIZE)
    return false;
  size -= BLOOM_CHECKSUM_SIZE;
  size_t open_count = (size - STATE_FIXED_SIZE) / STATE_OPEN_SIZE;
  if (size != STATE_FIXED_SIZE + open_count * STATE_OPEN_SIZE || open_count > BLOOM_OPEN_GROUPS ||
      bloom_load64(data + size) != XXH3_64bits(data, size))
    return false;
  state->ledger = bloom_load64(data);
  state->last_group = (int64_t)bloom_load64(data + 8);
  state->open_count = (unsigned)open_count;
  int64_t previous = 0;
  for (size_t i = 0; i < open_count; i++) {
    const uint8_t *entry = data + STATE_FIXED_SIZE + i * STATE_OPEN_SIZE;
    state->open[i] = (struct bloom_open_group){(int64_t)bloom_load64(entry),
                                               bloom_load32(entry + 8), bloom_load32(entry + 12)};
    if (state->open[i].id <= previous)
      return false;
    previous = state->open[i].id;
  }
  return state->last_group >= previous && state->last_group <= LAST_GROUP_ID;
}

static int take_state(void *data, const struct bloom_record *record) {
  struct state_reader *reader = data;
  int64_t version = record->integers[1];
  if (version > BLOOM_INDEX_VERSION)
    return bloom_store_fail(reader->store, SQLITE_ERROR,
                            "%!.40s is from a newer bloom: this one reads index format %d, "
                            "got format %lld",
                            reader->store->name, BLOOM_INDEX_VERSION, (sqlite3_int64)version);
  reader->found = true;
  if (record->integers[0] != 1 || version != BLOOM_INDEX_VERSION ||
      !parse_state(record->blob, record->size, reader->state))
    return bloom_store_damaged(reader->store, "its state is not valid", 0);
  return SQLITE_OK;
}

int bloom_state_read(struct bloom_store *store, struct bloom_state *state) {
  struct state_reader reader = {store, state, false};
  int rc = bloom_store_read(store, BLOOM_READ_STATE, NULL, take_state, &reader);
  return rc == SQLITE_OK && !reader.found ? bloom_store_damaged(store, "its state is missing", 0)
                                          : rc;
}

bool bloom_state_has_room(const struct bloom_state *state) {
  return state->last_group <= LAST_GROUP_ID - 2 * (int64_t)BLOOM_OPEN_GROUPS;
}

int bloom_state_write(struct bloom_store *store, const struct bloom_state *state) {
  uint8_t data[STATE_FIXED_SIZE + BLOOM_OPEN_GROUPS * STATE_OPEN_SIZE + BLOOM_CHECKSUM_SIZE];
  bloom_store64(data, state->ledger);
  bloom_store64(data + 8, (uint64_t)state->last_group);
  size_t size = STATE_FIXED_SIZE;
  for (unsigned i = 0; i < state->open_count; i++, size += STATE_OPEN_SIZE) {
    bloom_store64(data + size, (uint64_t)state->open[i].id);
    bloom_store32(data + size + 8, state->open[i].members);
    bloom_store32(data + size + 12, state->open[i].bytes);
  }
  bloom_store64(data + size, XXH3_64bits(data, size));
  struct bloom_parameters row = {1, {BLOOM_INDEX_VERSION}, data, size + BLOOM_CHECKSUM_SIZE};
  return bloom_store_write(store, BLOOM_WRITE_STATE, &row);
}
