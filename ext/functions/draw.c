/* bloom_draw(filter [, key]): a picture in ASCII that fits a terminal of 80 by 24. */
#include "../host/arguments.h"
#include "../host/text.h"
#include "functions.h"

#include <math.h>

#define MAX_COLUMNS 64U
#define MAX_CELLS 1024U

/* From an empty cell to a full one. */
static const char shades[] = ".:-=+*%@#";

/* A small filter is drawn with one character for each bit. In a large one each character, or cell,
 * shows how full a run of bits is. */
struct picture {
  const uint8_t *array;
  struct bloom_shape shape;
  uint64_t cell_bits; /* 1 in a grid of bits, a multiple of 8 in a density map */
  unsigned probes;    /* the key's positions, if there is a key */
  uint64_t positions[BLOOM_MAX_HASHES];
};

static char cell_mark(const struct picture *picture, uint64_t first) {
  uint64_t left = picture->shape.bits - first;
  uint64_t bits = left < picture->cell_bits ? left : picture->cell_bits;
  char mark = 0;
  for (unsigned i = 0; i < picture->probes && mark != 'O'; i++) {
    uint64_t position = picture->positions[i];
    if (position >= first && position < first + bits)
      mark = bloom_bit(picture->array, position) ? 'X' : 'O';
  }
  if (mark)
    return mark;

  uint64_t set = bits == 1 ? bloom_bit(picture->array, first)
                           : bloom_count_bits(picture->array + first / 8, bits);
  const size_t full = sizeof shades - 2;
  if (set == 0 || set == bits)
    return shades[set ? full : 0];
  return shades[1 + set * (full - 1) / bits];
}

/* Each row starts with the position of its first bit. A small grid is spaced out. */
static void draw_cells(sqlite3_str *text, const struct picture *picture) {
  bool spaced = picture->shape.bits <= 256;
  unsigned columns = spaced ? 16 : MAX_COLUMNS;
  int label_width = 1;
  for (uint64_t rest = picture->shape.bits; rest >= 10; rest /= 10)
    label_width++;

  for (uint64_t first = 0; first < picture->shape.bits;) {
    sqlite3_str_appendf(text, "%*llu ", label_width, (sqlite3_uint64)first);
    for (unsigned column = 0; column < columns && first < picture->shape.bits; column++) {
      bool gap = spaced || column == 0 || (picture->cell_bits == 1 && column % 8 == 0);
      sqlite3_str_appendf(text, "%s%c", gap ? " " : "", cell_mark(picture, first));
      first += picture->cell_bits;
    }
    sqlite3_str_appendall(text, "\n");
  }
}

static void draw_legend(sqlite3_str *text, const struct picture *picture) {
  if (picture->cell_bits == 1)
    sqlite3_str_appendall(text, "# set   . clear");
  else
    sqlite3_str_appendf(text, "each cell is %llu bits, from none set to all set: %s",
                        (sqlite3_uint64)picture->cell_bits, shades);
  if (picture->probes > 0)
    sqlite3_str_appendf(text, "%sX the key's bit, set   O the key's bit, clear",
                        picture->cell_bits == 1 ? "   " : "\n");
  sqlite3_str_appendall(text, "\n");
}

static void draw_odds(sqlite3_str *text, const struct picture *picture) {
  struct bloom_shape shape = picture->shape;
  uint64_t set = bloom_count_bits(picture->array, shape.bits);
  double rate = bloom_current_rate(shape, set);
  sqlite3_str_appendf(text, "%llu of %llu bits set, %u %s; false positives: ", (sqlite3_uint64)set,
                      (sqlite3_uint64)shape.bits, shape.hashes,
                      shape.hashes == 1 ? "hash" : "hashes");
  if (set == 0)
    sqlite3_str_appendall(text, "none");
  else if (rate >= 0.1)
    sqlite3_str_appendf(text, "%lld%%", llround(rate * 100));
  else if (rate >= 1e-9)
    sqlite3_str_appendf(text, "1 in %lld", llround(1 / rate));
  else
    sqlite3_str_appendall(text, "under 1 in a billion");
}

static const char *verdict(const struct bloom_filter *filter, struct bloom_key key) {
  bool maybe = bloom_may_hold(filter->blob, &filter->header, key);
  if (bloom_key_is_null(key))
    return maybe ? "maybe: the filter holds NULL, which takes no bits"
                 : "definitely not: the filter does not hold NULL, which takes no bits";
  if (!maybe)
    return "definitely not: not all of its bits are set";
  if (bloom_test(filter->blob + BLOOM_HEADER_SIZE, filter->header.shape, key.hash))
    return "maybe: all of its bits are set";
  return "maybe: the filter holds a kind of number that can round to it";
}

void bloom_sql_draw(sqlite3_context *context, int argc, sqlite3_value **argv) {
  sqlite3_value *key_value = argc > 1 ? argv[1] : NULL;
  struct bloom_filter filter;
  struct bloom_key key = {0, BLOOM_FLAG_NULL};
  if (!bloom_filter_argument(context, argv[0], key_value, &filter) || !filter.blob ||
      (key_value && !bloom_key_argument(context, key_value, filter.header.collation, &key)))
    return;

  struct bloom_shape shape = filter.header.shape;
  struct picture picture = {
      .array = filter.blob + BLOOM_HEADER_SIZE,
      .shape = shape,
      .cell_bits = shape.bits <= MAX_CELLS ? 1 : (shape.bits / 8 + MAX_CELLS - 1) / MAX_CELLS * 8,
      .probes = bloom_key_is_null(key) ? 0 : shape.hashes,
  };
  uint64_t word = key.hash;
  for (unsigned i = 0; i < picture.probes; i++)
    picture.positions[i] = bloom_take_position(&word, shape.bits);

  sqlite3_str *text = bloom_text_start(context);
  if (shape.bits == 0) {
    sqlite3_str_appendall(text, "the empty filter has no bits: every key is definitely not in it");
  } else {
    draw_cells(text, &picture);
    draw_legend(text, &picture);
    draw_odds(text, &picture);
    if (key_value)
      sqlite3_str_appendf(text, "\nthis key: %s", verdict(&filter, key));
  }
  bloom_text_return(context, text);
}
