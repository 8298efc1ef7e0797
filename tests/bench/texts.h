/* Lines of text to search. */
#ifndef BLOOM_BENCH_TEXTS_H
#define BLOOM_BENCH_TEXTS_H

#include "support.h"

struct lines {
  char **line;
  size_t count, room;
};

/* Every line that is not blank in Go's own source files, from Debian's golang-src. */
struct lines read_source_lines(void);

/* A web service's log, in which each line has a trace id of its own. */
struct lines make_log_lines(size_t count);

void free_lines(struct lines *lines);

#endif
