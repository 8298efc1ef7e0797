#include "json_shapes.h"

#define CREATE_DOCUMENTS "CREATE TABLE t(id INTEGER PRIMARY KEY, doc TEXT)"
#define PICK(seed, list) ((list)[random_below(seed, COUNT(list))])

static const char *const countries[] = {"US", "US", "US", "DE", "GB", "FR", "JP", "BR", "IN", "IS"};

static int below(uint64_t *seed, int bound) {
  return (int)random_below(seed, (uint64_t)bound);
}

/* A request in a log: twelve values, always under the same keys. */
static void write_event(sqlite3_str *doc, uint64_t i, uint64_t *seed) {
  static const char *const methods[] = {"GET", "GET", "GET", "POST", "PUT"};
  static const char *const tags[] = {"beta", "mobile", "web", "cached", "retry", "internal"};
  char trace[33] = "";
  write_trace_id(trace, i);
  bool has_failed = below(seed, 20) == 0;
  sqlite3_str_appendf(
      doc, "{\"at\":%lld,\"level\":\"%s\",\"service\":\"service-%d\",\"trace\":\"%s\",",
      1700000000 + (long long)i / 10, has_failed ? "error" : "info", below(seed, 20), trace);
  int user = below(seed, 100000);
  sqlite3_str_appendf(doc, "\"user\":{\"id\":%d,\"country\":\"%s\"},", user,
                      countries[(size_t)user % COUNT(countries)]);
  sqlite3_str_appendf(doc, "\"http\":{\"method\":\"%s\",", PICK(seed, methods));
  sqlite3_str_appendf(doc, "\"path\":\"/api/items/%d\",\"status\":%d},", below(seed, 5000),
                      has_failed ? 500 : 200);
  sqlite3_str_appendf(doc, "\"ms\":%.1f,\"tags\":[", below(seed, 5000) / 10.0);
  for (int tag = 0; tag < 2; tag++)
    sqlite3_str_appendf(doc, "\"%s\"%s", PICK(seed, tags), tag ? "]}" : ",");
}

/* An order as Python writes it, with spaces and escapes: 10 to 95 values, about 20 on average. It
 * has an array of objects, optional fields, and keys that vary. */
static void write_order(sqlite3_str *doc, uint64_t i, uint64_t *seed) {
  static const char *const cities[] = {"Austin", "K\\u00f6ln", "Leeds", "S\\u00e3o Paulo", "Pune"};
  sqlite3_str_appendf(doc, "{\"status\": \"%s\", \"number\": \"A-%010lld\", ",
                      below(seed, 10) ? "delivered" : "returned",
                      (long long)(i * 2654435761 % 4294967311));
  sqlite3_str_appendf(doc, "\"customer\": {\"email\": \"c%d@example.com\", ", below(seed, 200000));
  sqlite3_str_appendf(doc, "\"address\": {\"city\": \"%s\", ", PICK(seed, cities));
  sqlite3_str_appendf(doc, "\"zip\": \"%05d\"}}, \"items\": [", below(seed, 30000));
  for (int items = 1 + below(seed, below(seed, 10) ? 4 : 21); items > 0; items--) {
    int product = below(seed, 1 + below(seed, 50000));
    sqlite3_str_appendf(doc, "{\"sku\": \"P%d\", \"count\": %d, \"price\": %d.99, ", product,
                        1 + below(seed, 3), product % 200);
    sqlite3_str_appendf(doc, "\"options\": {\"option_%d\": %d}}%s", product % 300, below(seed, 8),
                        items > 1 ? ", " : "], ");
  }
  if (below(seed, 5) == 0)
    sqlite3_str_appendf(doc,
                        "\"note\": \"Leave it with the neighbour at number %d.\\nRing twice.\", ",
                        below(seed, 900));
  sqlite3_str_appendf(doc, "\"gift\": %s, \"coupon\": null}", below(seed, 10) ? "false" : "true");
}

static void make_document(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  uint64_t i = (uint64_t)sqlite3_value_int64(argv[1]), seed = scatter(i);
  sqlite3_str *doc = sqlite3_str_new(NULL);
  (sqlite3_value_int(argv[0]) ? write_order : write_event)(doc, i, &seed);
  sqlite3_result_text(context, sqlite3_str_finish(doc), -1, sqlite3_free);
}

static void add_make_document(sqlite3 *db) {
  CHECK(sqlite3_create_function(db, "make_document", 2, SQLITE_UTF8, NULL, make_document, NULL,
                                NULL) == SQLITE_OK);
}

const struct json_shape json_shapes[] = {
    {"events",
     {CREATE_DOCUMENTS, "doc", "make_document(0, %s)", add_make_document},
     {{"a rare value", "$.trace", "{\"trace\": %s}", "json_extract(doc, '$.trace') = ?1"},
      {"a rare value beside common ones", "$.user.id",
       "{\"level\": \"info\", \"http\": {\"status\": 200}, \"user\": {\"id\": %s}}",
       "json_extract(doc, '$.user.id') = ?1 AND json_extract(doc, '$.level') = 'info'"
       " AND json_extract(doc, '$.http.status') = 200"},
      {"most rows", "$.level", "{\"level\": \"info\"}", "json_extract(doc, '$.level') = 'info'"}}},
    {"orders",
     {CREATE_DOCUMENTS, "doc", "make_document(1, %s)", add_make_document},
     {{"a rare value", "$.number", "{\"number\": %s}", "json_extract(doc, '$.number') = ?1"},
      {"a rare value beside common ones", "$.customer.email",
       "{\"status\": \"delivered\", \"gift\": false, \"customer\": {\"email\": %s}}",
       "json_extract(doc, '$.customer.email') = ?1 AND json_extract(doc, '$.status') = 'delivered'"
       " AND NOT json_extract(doc, '$.gift')"},
      {"most rows", "$.status", "{\"status\": \"delivered\"}",
       "json_extract(doc, '$.status') = 'delivered'"}}},
};
