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

#endif
