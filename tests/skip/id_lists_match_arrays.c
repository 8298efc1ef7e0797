/* The Elias-Fano list and the window of spans, called directly and compared with plain arrays. */
#define SQLITE_CORE
#include "support.h"

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "../../ext/core/elias_fano.c"
#include "../../ext/vtab/window.c"
/* NOLINTEND(bugprone-suspicious-include) */

#define MAX_NUMBERS 4096
#define NUMBER_LIMIT (UINT64_C(1) << 60)

static uint64_t seed = 1;

static unsigned below(unsigned bound) {
  return (unsigned)random_below(&seed, bound);
}

static uint64_t random_bits(unsigned bits) {
  uint64_t word = random_below(&seed, UINT64_C(1) << 32) << 32;
  word |= random_below(&seed, UINT64_C(1) << 32);
  return bits > 0 ? word >> (64 - bits) : 0;
}

static void store_noise(uint8_t *to, size_t size) {
  unsigned kind = below(3);
  for (size_t i = 0; i < size; i++)
    to[i] = (uint8_t)(kind == 0 ? below(256) : kind == 1 ? 0xFF : 0);
}

/* Evenly spread, or consecutive, or in clusters that are far apart. */
static unsigned make_numbers(uint64_t *numbers) {
  unsigned wanted = below(4) ? below(1U << below(13)) : MAX_NUMBERS;
  unsigned gap_bits = below(60), jumps = below(2) ? 1 + below(500) : 0, count = 0;
  for (uint64_t next = random_bits(below(61)); count < wanted && next < NUMBER_LIMIT;) {
    numbers[count++] = next;
    next += 1 + random_bits(jumps && below(jumps) ? below(2) : gap_bits);
  }
  if (count > 0 && below(8) == 0)
    numbers[count - 1] = NUMBER_LIMIT - 1;
  return count;
}

static uint64_t near_a_number(const uint64_t *numbers, unsigned count) {
  return count > 0 && below(8) ? numbers[below(count)] + below(3) - 1 : random_bits(below(65));
}

/* The buffers have just the promised size, so that a sanitizer sees any access beyond. */
static void try_list(void) {
  static uint64_t numbers[MAX_NUMBERS];
  unsigned count = make_numbers(numbers);
  struct bloom_sorted_list list = bloom_list_shape(numbers, count);
  size_t size = bloom_list_size(&list);
  uint8_t *bytes = malloc(size + BLOOM_RUN_SLACK);
  uint64_t *read = malloc(count * sizeof *read + 1);
  CHECK(bytes && read && list.buckets <= 2 * count + 16);
  bloom_list_write(&list, numbers, bytes);
  store_noise(bytes + size, BLOOM_RUN_SLACK);
  list.bytes = bytes;
  CHECK(bloom_list_is_valid(&list));
  for (int i = 0; i < 12; i++) {
    uint64_t first = i == 0 ? 0 : near_a_number(numbers, count);
    uint64_t last = i == 0 ? UINT64_MAX : i % 2 ? first : near_a_number(numbers, count);
    unsigned got = bloom_list_read(&list, first, last, read), expected = 0;
    for (unsigned j = 0; j < count; j++) {
      if (numbers[j] >= first && numbers[j] <= last)
        CHECK(expected < got && read[expected++] == numbers[j]);
    }
    CHECK(got == expected);
  }

  /* Any bytes give ascending numbers of the range. */
  for (int i = 0; i < 6 && size > 0; i++) {
    size_t at = below((unsigned)size);
    store_noise(bytes + at, i < 4 ? 1 : size - at);
    list.base = i == 5 ? random_bits(64) : list.base;
    uint64_t first = near_a_number(numbers, count);
    uint64_t last = below(2) ? UINT64_MAX : near_a_number(numbers, count);
    bloom_list_is_valid(&list);
    unsigned got = bloom_list_read(&list, first, last, read);
    CHECK(got <= count);
    for (unsigned j = 0; j < got; j++)
      CHECK(read[j] >= first && read[j] <= last && (j == 0 || read[j] > read[j - 1]));
  }
  free(bytes);
  free(read);
}

/* A window over 64 ids, which a word can model. */

#define IDS 64

static uint64_t bits_of(struct bloom_range ids, int64_t origin) {
  if (bloom_range_is_empty(ids))
    return 0;
  return UINT64_MAX << (ids.first - origin) & UINT64_MAX >> (IDS - 1 - (ids.last - origin));
}

static uint64_t bits_of_spans(const struct bloom_window *window, int64_t origin) {
  uint64_t bits = 0;
  for (size_t i = 0; i < window->count; i++) {
    struct bloom_span span = window->spans[i];
    CHECK(!bloom_range_is_empty(span.ids) && span.rows > 0);
    CHECK(i == 0 || span.ids.first - 1 > window->spans[i - 1].ids.last);
    bits |= bits_of(span.ids, origin);
  }
  return bits;
}

/* Returns all the ids that were added. */
static uint64_t fill_window(struct bloom_window *window, struct bloom_range ids, int64_t origin,
                            bool is_descending) {
  uint64_t added = 0;
  bloom_window_start(window, ids, is_descending, 1 + below(8));
  for (unsigned spans = below(40), longest = 1 + below(6); spans > 0; spans--) {
    unsigned first = below(IDS), last = first + below(longest);
    struct bloom_span span = {
        {origin + first, origin + (last < IDS ? last : IDS - 1)}, below(2) ? 1 : INT32_MAX, true};
    CHECK(bloom_window_add(window, span) == SQLITE_OK && window->count <= 2 * window->max_spans);
    added |= bits_of(span.ids, origin);
  }
  bloom_window_finish(window);
  /* It starts where it did, and has ended early only because it is full. */
  CHECK(is_descending ? window->ids.last == ids.last : window->ids.first == ids.first);
  CHECK(window->count <= window->max_spans && !bloom_range_is_empty(window->ids));
  CHECK(window->count > 0 || bits_of(window->ids, origin) == bits_of(ids, origin));
  CHECK(bits_of_spans(window, origin) == (added & bits_of(window->ids, origin)));
  return added;
}

static void try_windows(int64_t origin) {
  struct bloom_window window = {0}, other = {0};
  struct bloom_range ids = {origin + (below(2) ? below(30) : 0),
                            origin + (IDS - 1 - (below(2) ? below(30) : 0))};
  bool is_descending = below(2);
  uint64_t common = fill_window(&window, ids, origin, is_descending);
  common &= fill_window(&other, ids, origin, is_descending);
  uint64_t range = bits_of(window.ids, origin) & bits_of(other.ids, origin);
  CHECK(bloom_window_intersect(&window, &other) == SQLITE_OK);
  CHECK(bits_of(window.ids, origin) == range && bits_of_spans(&window, origin) == (common & range));
  sqlite3_free(window.spans);
  sqlite3_free(other.spans);
}

int main(void) {
  static const int64_t origins[] = {INT64_MIN, -IDS / 2, INT64_MAX - (IDS - 1)};
  for (int i = 0; i < 3000; i++)
    try_list();
  for (size_t i = 0; i < 30000; i++)
    try_windows(origins[i % COUNT(origins)]);
  return 0;
}
