#ifndef BLOOM_TESTS_UP_TO_H
#define BLOOM_TESTS_UP_TO_H

/* A recursive CTE `up(i)` of %d to %d, as not every host has generate_series. */
#define UP_TO "WITH RECURSIVE up(i) AS (SELECT %d UNION ALL SELECT i + 1 FROM up WHERE i < %d) "

#endif
