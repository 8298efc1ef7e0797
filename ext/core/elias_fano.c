/* Encodes, searches and decodes sorted numbers in the Elias-Fano code. */
#include "elias_fano.h"

/* The most bits that one 64-bit load can read from any bit position. */
#define PIECE_BITS 56U

struct run_shape {
  unsigned high, low;  /* bits of each number */
  unsigned unary_bits; /* its length in bits */
};

static struct run_shape shape_of_run(unsigned width, unsigned count) {
  unsigned high = count > 1 ? 32 - (unsigned)__builtin_clz(count - 1) : 0;
  BLOOM_ASSERT(count > 0 && high <= width);
  return (struct run_shape){high, width - high, count + (1U << high)};
}

size_t bloom_run_size(unsigned width, unsigned count) {
  struct run_shape shape = shape_of_run(width, count);
  return (shape.unary_bits + count * shape.low + 7) / 8;
}

static uint64_t top_bits(uint64_t word, unsigned count) {
  return count > 0 ? word >> (64 - count) : 0;
}

static uint64_t at_top(uint64_t value, unsigned count) {
  return count > 0 ? value << (64 - count) : 0;
}

static unsigned piece_of(unsigned bits) {
  return bits < PIECE_BITS ? bits : PIECE_BITS;
}

static uint64_t get_piece(const uint8_t *bytes, unsigned at, unsigned count) {
  return bloom_load64(bytes + at / 8) >> at % 8 & ((UINT64_C(1) << count) - 1);
}

static uint64_t get_bits(const uint8_t *bytes, unsigned at, unsigned count) {
  uint64_t value = get_piece(bytes, at, piece_of(count));
  if (count > PIECE_BITS)
    value |= get_piece(bytes, at + PIECE_BITS, count - PIECE_BITS) << PIECE_BITS;
  return value;
}

struct bit_writer {
  uint8_t *to;
  uint64_t last; /* the bits of the unfinished byte at `to` */
  unsigned used;
};

static inline void put_piece(struct bit_writer *writer, uint64_t piece, unsigned count) {
  uint64_t word = writer->last | piece << writer->used;
  unsigned bits = writer->used + count;
  bloom_store64(writer->to, word);
  *writer = (struct bit_writer){writer->to + bits / 8, word >> (bits - bits % 8), bits % 8};
}

static inline void put_bits(struct bit_writer *writer, uint64_t value, unsigned count) {
  put_piece(writer, value & ((UINT64_C(1) << PIECE_BITS) - 1), piece_of(count));
  if (count > PIECE_BITS)
    put_piece(writer, value >> PIECE_BITS, count - PIECE_BITS);
}

static inline void copy_bits(struct bit_writer *writer, const uint8_t *bytes, unsigned from,
                             unsigned end) {
  for (; from + PIECE_BITS < end; from += PIECE_BITS)
    put_piece(writer, get_piece(bytes, from, PIECE_BITS), PIECE_BITS);
  put_piece(writer, get_piece(bytes, from, end - from), end - from);
}

/* Where the target has no instruction for this, GCC's builtin is a slower call into its library. */
static inline unsigned count_ones_in_word(uint64_t word) {
  word -= word >> 1 & UINT64_C(0x5555555555555555);
  word = (word & UINT64_C(0x3333333333333333)) + (word >> 2 & UINT64_C(0x3333333333333333));
  word = (word + (word >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F);
  return (unsigned)(word * UINT64_C(0x0101010101010101) >> 56);
}

/* The position after the unary part's `zeros`th 0, or its end if it has too few. */
static unsigned skip_buckets(const uint8_t *bytes, unsigned unary_bits, unsigned zeros) {
  if (zeros == 0)
    return 0;
  for (unsigned at = 0; at < unary_bits; at += 64) {
    uint64_t ends = ~bloom_load64(bytes + at / 8);
    unsigned here = count_ones_in_word(ends);
    if (here >= zeros) {
      while (--zeros > 0)
        ends &= ends - 1;
      return at + (unsigned)__builtin_ctzll(ends) + 1;
    }
    zeros -= here;
  }
  return unary_bits;
}

/* Where a number is or belongs. */
struct run_place {
  unsigned mark;  /* in the unary part */
  unsigned index; /* among the numbers */
  uint64_t low;
  bool is_taken;
};

static struct run_place find_place(const struct bloom_run *run, struct run_shape shape,
                                   uint64_t number) {
  unsigned bucket = (unsigned)top_bits(number, shape.high);
  unsigned mark = skip_buckets(run->bytes, shape.unary_bits, bucket);
  struct run_place place = {mark, mark - bucket, top_bits(number << shape.high, shape.low), false};
  for (; place.index < run->count && get_piece(run->bytes, place.mark, 1);
       place.mark++, place.index++) {
    uint64_t low = get_bits(run->bytes, shape.unary_bits + place.index * shape.low, shape.low);
    place.is_taken = low == place.low;
    if (low >= place.low)
      break;
  }
  return place;
}

bool bloom_run_has(const struct bloom_run *run, uint64_t number) {
  return find_place(run, shape_of_run(run->width, run->count), number).is_taken;
}

bool bloom_run_insert(const struct bloom_run *run, uint64_t number, uint8_t *to) {
  struct run_shape shape = shape_of_run(run->width, run->count);
  struct run_place place = find_place(run, shape, number);
  if (run->count == 1U << shape.high || place.index > run->count)
    return false;
  unsigned low_at = shape.unary_bits + place.index * shape.low;
  struct bit_writer writer = {to, 0, 0};
  copy_bits(&writer, run->bytes, 0, place.mark);
  put_piece(&writer, 1, 1);
  copy_bits(&writer, run->bytes, place.mark, low_at);
  put_bits(&writer, place.low, shape.low);
  copy_bits(&writer, run->bytes, low_at, shape.unary_bits + run->count * shape.low);
  return true;
}

bool bloom_run_read(const struct bloom_run *run, uint64_t *numbers) {
  struct run_shape shape = shape_of_run(run->width, run->count);
  unsigned found = 0;
  for (unsigned at = 0; at < shape.unary_bits; at += PIECE_BITS) {
    uint64_t marks = get_piece(run->bytes, at, piece_of(shape.unary_bits - at));
    for (; marks != 0; marks &= marks - 1, found++) {
      unsigned bucket = at + (unsigned)__builtin_ctzll(marks) - found;
      if (found == run->count || bucket >> shape.high != 0)
        return false;
      uint64_t low = get_bits(run->bytes, shape.unary_bits + found * shape.low, shape.low);
      numbers[found] = at_top(bucket, shape.high) | at_top(low, shape.low) >> shape.high;
      if (found > 0 && numbers[found] <= numbers[found - 1])
        return false;
    }
  }
  return found == run->count;
}

void bloom_run_write(const uint64_t *numbers, unsigned width, unsigned count, uint8_t *to) {
  struct run_shape shape = shape_of_run(width, count);
  memset(to, 0, shape.unary_bits / 8 + 1);
  for (unsigned i = 0; i < count; i++) {
    unsigned mark = (unsigned)top_bits(numbers[i], shape.high) + i;
    to[mark / 8] |= (uint8_t)(1U << mark % 8);
  }
  struct bit_writer writer = {to + shape.unary_bits / 8, to[shape.unary_bits / 8],
                              shape.unary_bits % 8};
  for (unsigned i = 0; i < count; i++)
    put_bits(&writer, top_bits(numbers[i] << shape.high, shape.low), shape.low);
}

struct bloom_sorted_list bloom_list_shape(const uint64_t *numbers, unsigned count) {
  if (count == 0)
    return (struct bloom_sorted_list){0};
  uint64_t span = numbers[count - 1] - numbers[0];
  unsigned low_bits = 63 - (unsigned)__builtin_clzll(span / count | 1);
  if (low_bits > BLOOM_LIST_MAX_LOW_BITS)
    low_bits = BLOOM_LIST_MAX_LOW_BITS;
  return (struct bloom_sorted_list){NULL, numbers[0], count, (unsigned)(span >> low_bits) + 1,
                                    low_bits};
}

size_t bloom_list_size(const struct bloom_sorted_list *list) {
  return ((size_t)list->count * (1 + list->low_bits) + list->buckets + 7) / 8;
}

void bloom_list_write(const struct bloom_sorted_list *list, const uint64_t *numbers, uint8_t *to) {
  const struct bloom_sorted_list shape = *list; /* a copy, which writing bytes cannot change */
  unsigned unary_bits = shape.count + shape.buckets;
  memset(to, 0, unary_bits / 8 + 1);
  for (unsigned i = 0; i < shape.count; i++) {
    unsigned mark = (unsigned)((numbers[i] - shape.base) >> shape.low_bits) + i;
    to[mark / 8] |= (uint8_t)(1U << mark % 8);
  }
  struct bit_writer writer = {to + unary_bits / 8, to[unary_bits / 8], unary_bits % 8};
  uint64_t low_mask = (UINT64_C(1) << shape.low_bits) - 1;
  for (unsigned i = 0; i < shape.count; i++)
    put_piece(&writer, (numbers[i] - shape.base) & low_mask, shape.low_bits);
}

bool bloom_list_is_valid(const struct bloom_sorted_list *list) {
  unsigned unary_bits = list->count + list->buckets;
  return skip_buckets(list->bytes, unary_bits + 1, list->buckets) == unary_bits &&
         (unary_bits == 0 || get_piece(list->bytes, unary_bits - 1, 1) == 0);
}

unsigned bloom_list_read(const struct bloom_sorted_list *list, uint64_t first, uint64_t last,
                         uint64_t *numbers) {
  const struct bloom_sorted_list shape = *list;
  uint64_t bucket = first > shape.base ? (first - shape.base) >> shape.low_bits : 0;
  if (bucket >= shape.buckets)
    return 0;
  unsigned unary_bits = shape.count + shape.buckets;
  unsigned at = skip_buckets(shape.bytes, unary_bits, (unsigned)bucket);
  unsigned index = at - (unsigned)bucket;
  unsigned found = 0;
  for (; at < unary_bits; at += PIECE_BITS) {
    uint64_t marks = get_piece(shape.bytes, at, piece_of(unary_bits - at));
    for (; marks != 0 && index < shape.count; marks &= marks - 1, index++) {
      uint64_t high = at + (unsigned)__builtin_ctzll(marks) - index;
      uint64_t low = get_piece(shape.bytes, unary_bits + index * shape.low_bits, shape.low_bits);
      uint64_t number = shape.base + (high << shape.low_bits | low);
      if (number > last || number == UINT64_MAX)
        return found;
      if (number >= first) {
        numbers[found++] = number;
        first = number + 1;
      }
    }
  }
  return found;
}
