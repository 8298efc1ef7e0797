/* Random bytes for values that are stored, such as a set's seed. */
#ifndef BLOOM_HOST_RANDOM_H
#define BLOOM_HOST_RANDOM_H

#include "api.h"

/* 64 random bits, which differ also between the children of a forked process. It reads a device, so
 * do not call it for each row. */
BLOOM_LOCAL uint64_t bloom_random_word(void);

#endif
