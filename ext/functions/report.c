/* The functions that answer in JSON: bloom_plan, bloom_plan_bits, bloom_info and bloom_probes.
 * Their results hold only numbers and fixed words, so nothing needs escaping. */
#include "../host/arguments.h"
#include "../host/json.h"
#include "functions.h"

#include <math.h>

static void append_real_field(sqlite3_str *json, const char *name, double real) {
  sqlite3_str_appendf(json, ",\"%s\":", name);
  bloom_json_real(json, real);
}

/* Starts the JSON with the fields that plans and filters share. n is 0 if it is not known. */
static sqlite3_str *start_report(sqlite3_context *context, uint64_t n, double fp,
                                 struct bloom_shape shape) {
  sqlite3_str *json = bloom_text_start(context);
  if (n == 0) {
    sqlite3_str_appendall(json, "{\"n\":null,\"fp\":null");
  } else {
    sqlite3_str_appendf(json, "{\"n\":%llu", (sqlite3_uint64)n);
    append_real_field(json, "fp", fp);
  }
  sqlite3_str_appendf(json, ",\"bits\":%llu,\"hashes\":%u,\"bytes\":%llu",
                      (sqlite3_uint64)shape.bits, shape.hashes,
                      (sqlite3_uint64)bloom_filter_size(shape));
  return json;
}

static void return_plan(sqlite3_context *context, uint64_t n, double fp, struct bloom_shape shape,
                        double expected_fp) {
  sqlite3_str *json = start_report(context, n, fp, shape);
  append_real_field(json, "bits_per_key", (double)shape.bits / (double)n);
  append_real_field(json, "expected_fp", expected_fp);
  sqlite3_str_appendall(json, "}");
  bloom_json_return(context, json);
}

void bloom_sql_plan(sqlite3_context *context, int argc, sqlite3_value **argv) {
  struct bloom_header plan;
  if (!bloom_plan_arguments(context, argc, argv, false, &plan) || !bloom_plan_shape(context, &plan))
    return;
  /* Sizing keeps nine digits of fp, so the expected rate can exceed fp in later digits. Cap it. */
  double fp = bloom_rate_to_real(plan.fp);
  return_plan(context, plan.n, fp, plan.shape, fmin(fp, bloom_expected_rate(plan.n, plan.shape)));
}

void bloom_sql_plan_bits(sqlite3_context *context, int argc, sqlite3_value **argv) {
  uint64_t n;
  struct bloom_shape shape;
  if (!bloom_n_argument(context, argv[0], &n) ||
      !bloom_bits_argument(context, argv[1], &shape.bits))
    return;
  shape.bits -= shape.bits % BLOOM_WORD_BITS;
  if (argc < 3)
    shape.hashes = bloom_best_hashes(n, shape.bits);
  else if (!bloom_hashes_argument(context, argv[2], &shape.hashes))
    return;
  double fp = bloom_textbook_rate(n, shape);
  return_plan(context, n, fp, shape, fp);
}

/* Appends the kinds of number in the low byte of `flags`, as an array. */
static void append_kinds(sqlite3_str *json, uint64_t flags) {
  const char *comma = "";
  sqlite3_str_appendall(json, "[");
  for (size_t i = 0; i < BLOOM_COUNT(bloom_number_kinds); i++) {
    if (flags & bloom_number_kinds[i].flag) {
      sqlite3_str_appendf(json, "%s\"%s\"", comma, bloom_number_kinds[i].name);
      comma = ",";
    }
  }
  sqlite3_str_appendall(json, "]");
}

/* Appends the kinds of key that always pass. Plain keys and the columns of composite keys share one
 * list, so that a user need only test whether it is empty. */
static void append_always_pass(sqlite3_str *json, uint64_t flags) {
  const char *comma = "";
  sqlite3_str_appendall(json, ",\"always_pass\":[");
  uint64_t passing = bloom_partners(flags);
  for (int column = 0; passing != 0; column++, passing >>= 8) {
    for (size_t i = 0; i < BLOOM_COUNT(bloom_number_kinds); i++) {
      if (passing & bloom_number_kinds[i].flag) {
        sqlite3_str_appendf(json, column ? "%s\"%s in column %d\"" : "%s\"%s\"", comma,
                            bloom_number_kinds[i].name, column);
        comma = ",";
      }
    }
  }
  sqlite3_str_appendall(json, "]");
}

static void append_flags(sqlite3_str *json, uint64_t flags) {
  sqlite3_str_appendf(
      json, ",\"holds_null\":%s,\"numbers\":", bloom_json_boolean((flags & BLOOM_FLAG_NULL) != 0));
  append_kinds(json, flags);
  sqlite3_str_appendall(json, ",\"part_numbers\":[");
  for (uint64_t parts = flags >> 8; parts != 0; parts >>= 8) {
    append_kinds(json, parts);
    sqlite3_str_appendall(json, parts >> 8 ? "," : "");
  }
  sqlite3_str_appendall(json, "]");
}

void bloom_sql_info(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  struct bloom_filter filter;
  if (!bloom_filter_argument(context, argv[0], NULL, &filter) || !filter.blob)
    return;
  const struct bloom_header *header = &filter.header;
  uint64_t bits_set = bloom_count_bits(filter.blob + BLOOM_HEADER_SIZE, header->shape.bits);
  double keys = bloom_estimate_keys(header->shape, bits_set);

  sqlite3_str *json =
      start_report(context, header->n, bloom_rate_to_real(header->fp), header->shape);
  sqlite3_str_appendf(json, ",\"format\":%d,\"collation\":\"%s\",\"bits_set\":%llu",
                      BLOOM_FORMAT_VERSION, bloom_collation_name(header->collation),
                      (sqlite3_uint64)bits_set);
  if (keys == HUGE_VAL)
    sqlite3_str_appendall(json, ",\"estimated_keys\":null");
  else
    sqlite3_str_appendf(json, ",\"estimated_keys\":%lld", llround(keys));
  append_real_field(json, "current_fp", bloom_current_rate(header->shape, bits_set));
  sqlite3_str_appendf(json, ",\"overfull\":%s",
                      bloom_json_boolean(bloom_is_overfull(header->n, header->shape, bits_set)));
  append_flags(json, header->flags);
  append_always_pass(json, header->flags);
  sqlite3_str_appendall(json, "}");
  bloom_json_return(context, json);
}

void bloom_sql_probes(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  struct bloom_filter filter;
  struct bloom_key key;
  if (!bloom_filter_argument(context, argv[0], argv[1], &filter) || !filter.blob ||
      !bloom_key_argument(context, argv[1], filter.header.collation, &key))
    return;
  struct bloom_shape shape = filter.header.shape;
  sqlite3_str *json = bloom_text_start(context);
  sqlite3_str_appendall(json, "[");
  for (unsigned i = 0; i < shape.hashes && !bloom_key_is_null(key); i++) {
    uint64_t position = bloom_take_position(&key.hash, shape.bits);
    sqlite3_str_appendf(json, "%s{\"position\":%llu,\"set\":%s}", i ? "," : "",
                        (sqlite3_uint64)position,
                        bloom_json_boolean(bloom_bit(filter.blob + BLOOM_HEADER_SIZE, position)));
  }
  sqlite3_str_appendall(json, "]");
  bloom_json_return(context, json);
}
