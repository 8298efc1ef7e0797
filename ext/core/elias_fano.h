/* Sorted numbers in the Elias-Fano code, which we call a run.
 *
 * A number's high bits choose one of about `count` buckets. First comes the unary part, with a 1
 * for each number and a 0 at the end of each bucket, and then each number's low bits. That is
 * within a bit a number of the least that any code needs, and can be searched without decoding.
 *
 * Numbers are passed in the top `width` bits of a uint64_t, and any bits below are ignored. */
#ifndef BLOOM_CORE_ELIAS_FANO_H
#define BLOOM_CORE_ELIAS_FANO_H

#include "base.h"

/* A run is read and written a word at a time, which touches up to this many bytes after it. */
#define BLOOM_RUN_SLACK 8U

struct bloom_run {
  const uint8_t *bytes;
  unsigned width; /* 0 to 64 */
  unsigned count; /* 1 to 2^width */
};

BLOOM_LOCAL size_t bloom_run_size(unsigned width, unsigned count);

/* These three stay inside the run and its slack, whatever the bytes are. */
BLOOM_LOCAL bool bloom_run_has(const struct bloom_run *run, uint64_t number);
/* False unless the bytes are `count` numbers in ascending order. */
BLOOM_LOCAL bool bloom_run_read(const struct bloom_run *run, uint64_t *numbers);
/* Writes the run with one more number, without taking it apart. False when the buckets would
 * change, or the unary part is wrong: read and write it instead. */
BLOOM_LOCAL bool bloom_run_insert(const struct bloom_run *run, uint64_t number, uint8_t *to);

BLOOM_LOCAL void bloom_run_write(const uint64_t *numbers, unsigned width, unsigned count,
                                 uint8_t *to);

/* A list is the same code for numbers that do not fill a whole power of two: it has only as many
 * buckets as its highest number needs. Its numbers are plain integers below 2^60. */
struct bloom_sorted_list {
  const uint8_t *bytes; /* followed by BLOOM_RUN_SLACK more */
  uint64_t base;        /* the lowest number, which is subtracted from all */
  unsigned count, buckets;
  unsigned low_bits; /* at most BLOOM_LIST_MAX_LOW_BITS */
};
#define BLOOM_LIST_MAX_LOW_BITS 56U

/* The smallest list for these numbers, of which there may be none. It has no bytes yet. */
BLOOM_LOCAL struct bloom_sorted_list bloom_list_shape(const uint64_t *numbers, unsigned count);
BLOOM_LOCAL size_t bloom_list_size(const struct bloom_sorted_list *list);
BLOOM_LOCAL void bloom_list_write(const struct bloom_sorted_list *list, const uint64_t *numbers,
                                  uint8_t *to);

/* True if the unary part has a 1 for each number, and ends with the last bucket. */
BLOOM_LOCAL bool bloom_list_is_valid(const struct bloom_sorted_list *list);

/* Decodes the numbers from `first` to `last`, and returns how many there are. Whatever the bytes
 * are, it stays inside the list, and gives at most `count` numbers of that range in ascending
 * order. */
BLOOM_LOCAL unsigned bloom_list_read(const struct bloom_sorted_list *list, uint64_t first,
                                     uint64_t last, uint64_t *numbers);

#endif
