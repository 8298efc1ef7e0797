#include "json_postgres.h"

#include "postgres.h"

/* Prints the three figures of the index, and then two for each search. A first pass over the probes
 * warms the caches. */
static const char measurements[] =
    "VACUUM ANALYZE docs; CHECKPOINT;\n"
    "SELECT current_setting('server_version_num')::int / 10000;\n"
    "SELECT clock_timestamp() AS start \\gset\n"
    "CREATE INDEX by_pair ON docs USING gin (doc jsonb_path_ops);\n"
    "SELECT extract(epoch FROM clock_timestamp() - :'start');\n"
    "SELECT pg_relation_size('by_pair') / 1e6;\n"
    "CREATE FUNCTION time_search(wanted int) RETURNS SETOF float8 LANGUAGE plpgsql AS $$\n"
    "DECLARE start timestamptz; probe jsonb; runs int; total bigint;\n"
    "BEGIN\n"
    "  FOR pass IN 1..2 LOOP\n"
    "    start := clock_timestamp(); runs := 0; total := 0;\n"
    "    FOR probe IN SELECT pattern FROM probes WHERE search = wanted LOOP\n"
    "      total := total + (SELECT count(id) FROM docs WHERE doc @> probe); runs := runs + 1;\n"
    "    END LOOP;\n"
    "  END LOOP;\n"
    "  RETURN NEXT extract(epoch FROM clock_timestamp() - start) / runs;\n"
    "  RETURN NEXT total;\n"
    "END $$;\n";

static double read_figure(FILE *output) {
  char line[64], *end;
  CHECK(fgets(line, sizeof line, output));
  double figure = strtod(line, &end);
  CHECK(end > line && *end == '\n');
  return figure;
}

struct gin_figures measure_gin(sqlite3 *db) {
  FILE *script = new_postgres_script();
  fputs("CREATE TABLE docs(id int, doc jsonb); CREATE TABLE probes(search int, pattern jsonb);\n",
        script);
  copy_to_postgres(script, "docs", prepare(db, "SELECT id, doc FROM t"));
  copy_to_postgres(script, "probes", prepare(db, "SELECT search, pattern FROM probes"));
  fputs(measurements, script);
  /* A new session for each, so that it does not inherit another search's plan. */
  for (int search = 0; search < JSON_SEARCHES; search++)
    fprintf(script, "\\connect\nSELECT time_search(%d);\n", search);

  FILE *output = run_postgres_script(script);
  struct gin_figures gin;
  gin.version = read_figure(output);
  gin.build_seconds = read_figure(output);
  gin.megabytes = read_figure(output);
  for (int search = 0; search < JSON_SEARCHES; search++) {
    gin.search_seconds[search] = read_figure(output);
    gin.rows[search] = read_figure(output);
  }
  fclose(output);
  return gin;
}
