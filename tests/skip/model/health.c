/* What right answers cannot show, since a scan gives them too: that the filters are valid, keep up
 * with the writes, and spare a search from reading most zones. */
#include "model.h"

enum search { EQUALS, IS, IN, JOIN, ID_RANGE, CALL, JSON_CALL, SEARCHES };

static struct { int64_t zones, zones_read; } totals[SEARCHES];

int64_t info(const char *field) {
  return query_integer(model.db, "SELECT json_extract(bloom_table_info(%Q), '$.%s')",
                       model.skip_name, field);
}

void check_integrity(void) {
  const char *all = text("SELECT %s, * FROM %s ORDER BY 1", model.id, model.table);
  compare_queries(all, model.twin, all, true);
  if (model.may_scan && !info("intact"))
    return;
  expect_text(model.db, "ok", "SELECT bloom_index_check(%Q)", model.skip_name);
  CHECK(info("intact"));
}

void check_backlog(void) {
  /* Once the largest id is taken, SQLite may choose any other, and the tail can start anew. */
  if (model.is_manual || model.may_scan || model.may_lag || model.has_extreme_ids)
    return;
  int64_t tail = info("tail_rows"), waiting = info("waiting_rows");
  if (tail > 2 * model.zone_rows + 16 || waiting > model.zone_rows / 8 + 16)
    die("zones of %d: %lld rows in the tail and %lld waiting", model.zone_rows, (long long)tail,
        (long long)waiting);
}

static void measure(enum search search, const char *from) {
  trace(text("-- SELECT count(*) FROM %s", from));
  query_integer(model.db, "SELECT count(*) FROM %s", from);
  totals[search].zones += info("zones");
  totals[search].zones_read += info("zones_read");
}

/* Searches for what no row holds. */
void measure_pruning(void) {
  if (model.fp > 0.01 || model.may_scan)
    return;
  const char *skip = model.skip, *id = any_id();
  const struct column *column = any_column();
  /* A number passes every zone with a text that SQLite might read as any of several numbers. */
  const char *key = text(column->family == INTEGERS ? "77%05d" : "'absent %d'", pick(100000));
  if (column->is_listed && !column->has_custom_collation) {
    measure(EQUALS, text("%s WHERE %s = %s", skip, column->name, key));
    measure(IS, text("%s WHERE %s IS %s", skip, column->name, key));
    measure(IN, text("%s WHERE %s IN (%s, 'nowhere')", skip, column->name, key));
    measure(JOIN,
            text("keys CROSS JOIN %s AS s ON s.%s = %s || n WHERE n = 1", skip, column->name, key));
  }
  if (!model.has_extreme_ids)
    measure(ID_RANGE, text("%s WHERE %s BETWEEN %s AND %s + 1", skip, model.id, id, id));
  if (model.substrings)
    measure(CALL, text("%s WHERE bloom_text1 = 'nowhere to be found: %d'", skip, pick(100000)));
  /* A malformed document is always read, and about half of the zones have one. */
  if (model.json && model.json->family == DOCUMENTS && model.fp < 0.001)
    measure(JSON_CALL, text("%s('{\"nowhere\": %d}')", skip, pick(100000)));
}

static const char *const methods[] = {"scan", "filters", "index", "join index"};
static long searches_by[COUNT(methods)];

void count_search_method(void) {
  char *method = query_text(model.db, "SELECT json_extract(bloom_table_info(%Q), '$.last_search')",
                            model.skip_name);
  for (size_t i = 0; i < COUNT(methods); i++)
    searches_by[i] += strcmp(method, methods[i]) == 0;
  sqlite3_free(method);
}

void check_pruning(void) {
  for (size_t i = 0; i < COUNT(methods); i++) {
    if (searches_by[i] < 10)
      die("only %ld searches went by %s", searches_by[i], methods[i]);
  }
  for (int search = 0; search < SEARCHES; search++) {
    int64_t zones = totals[search].zones, read = totals[search].zones_read;
    if (zones == 0 ||
        read > (search == JSON_CALL ? zones * 3 / 4 : zones / (search == ID_RANGE ? 10 : 20)))
      die("searches of kind %d read %lld of %lld zones", search, (long long)read, (long long)zones);
  }
}
