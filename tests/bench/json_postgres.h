/* PostgreSQL's GIN index on the same documents, with jsonb_path_ops and the default settings. */
#ifndef BLOOM_BENCH_JSON_POSTGRES_H
#define BLOOM_BENCH_JSON_POSTGRES_H

#include "json_shapes.h"

struct gin_figures {
  double version, build_seconds, megabytes;
  /* For each search, the mean time of a probe inside the server, and the rows of all its probes. */
  double search_seconds[JSON_SEARCHES], rows[JSON_SEARCHES];
};

/* `db` has the documents in t(id, doc), and the patterns in probes(search, pattern). */
struct gin_figures measure_gin(sqlite3 *db);

#endif
