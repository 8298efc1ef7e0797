/* The aggregate bloom_build(key [, n [, fp [, collation]]]). With n, it allocates the filter at the
 * first row and sets bits as keys arrive. Without n, it collects the distinct hashes and sizes the
 * filter at the end. */
#include "../host/arguments.h"
#include "functions.h"
#include "hash_set.h"
#include "pending_filter.h"

/* A key's bits are prefetched when it arrives and set this many rows later, so that the wait for
 * memory overlaps with SQLite's own work. */
#define DELAY 4U

enum build_stage { BUILD_NEW, BUILD_RUNNING, BUILD_FAILED };

struct builder {
  enum build_stage stage;
  char first_collation[sizeof "binary"];
  double first_n, first_fp;            /* as the first row gave them */
  struct bloom_pending_filter pending; /* allocated at the first row, if n was given */
  struct bloom_hash_set distinct;      /* collects the hashes if n was not given */
  uint64_t keys;                       /* repeats included, NULLs not */
  uint64_t delayed[DELAY];
};

/* `options` are the arguments after the key. */
__attribute__((noinline)) static bool start_build(sqlite3_context *context, struct builder *builder,
                                                  int count, sqlite3_value **options) {
  struct bloom_pending_filter *pending = &builder->pending;
  if (!bloom_plan_arguments(context, count, options, true, &pending->header))
    return false;
  if (count > 0)
    builder->first_n = sqlite3_value_double(options[0]);
  if (count > 1)
    builder->first_fp = sqlite3_value_double(options[1]);
  if (count > 2)
    sqlite3_snprintf(sizeof builder->first_collation, builder->first_collation, "%s",
                     sqlite3_value_text(options[2]));
  pending->pin = bloom_pin_claim(context);
  builder->stage = BUILD_RUNNING;
  return pending->header.n == 0 || (bloom_plan_shape(context, &pending->header) &&
                                    bloom_pending_filter_blank(context, pending));
}

/* A quick test that a later row has the same options as the first. A call into SQLite costs as much
 * as hashing the key, so it makes one call for each option. NULL and 0 both read as 0.0, so a NULL
 * n is tested by its type, and an n of 0 always fails this test. */
static inline bool options_look_the_same(const struct builder *builder, int count,
                                         sqlite3_value **options) {
  bool same_n = builder->pending.header.n == 0
                    ? sqlite3_value_type(options[0]) == SQLITE_NULL
                    : builder->first_n != 0 && sqlite3_value_double(options[0]) == builder->first_n;
  if (!same_n || (count > 1 && sqlite3_value_double(options[1]) != builder->first_fp))
    return false;
  const char *collation = count > 2 ? (const char *)sqlite3_value_text(options[2]) : NULL;
  return count < 3 || (collation && strcmp(collation, builder->first_collation) == 0);
}

/* The full test, for a row that failed the quick one. It compares the parsed options, so an n of
 * 99.5 agrees with 100. Sets an error if they differ. */
__attribute__((noinline)) static bool options_agree(sqlite3_context *context,
                                                    const struct bloom_header *first, int count,
                                                    sqlite3_value **options) {
  struct bloom_header now;
  if (!bloom_plan_arguments(context, count, options, true, &now))
    return false;
  if (now.n != first->n && first->n == 0)
    bloom_fail(context, "n must be the same on every row of a group, got NULL and then %s",
               bloom_show(options[0]).text);
  else if (now.n != first->n)
    bloom_fail(context, "n must be the same on every row of a group, got %llu and then %s",
               (sqlite3_uint64)first->n, bloom_show(options[0]).text);
  else if (now.fp.digits != first->fp.digits || now.fp.scale != first->fp.scale)
    bloom_fail(context, "fp must be the same on every row of a group, got %.9g and then %s",
               bloom_rate_to_real(first->fp), bloom_show(options[1]).text);
  else if (now.collation != first->collation)
    bloom_fail(context, "collation must be the same on every row of a group, got %Q and then %s",
               bloom_collation_name(first->collation), bloom_show(options[2]).text);
  else
    return true;
  return false;
}

/* Turns an error code from the hash set into a SQL error. Returns true if there was none. */
static inline bool kept_distinct(sqlite3_context *context, int rc) {
  if (rc == SQLITE_NOMEM)
    sqlite3_result_error_nomem(context);
  else if (rc != SQLITE_OK)
    bloom_fail(context, "n must be given for more than %d distinct keys", BLOOM_HASH_SET_LIMIT);
  return rc == SQLITE_OK;
}

static inline bool take_hash(sqlite3_context *context, struct builder *builder, uint64_t hash,
                             uint64_t coming) {
  struct bloom_pending_filter *pending = &builder->pending;
  if (!pending->blob)
    return kept_distinct(context, bloom_hash_set_add(&builder->distinct, hash));
  bloom_set(bloom_pending_filter_bits(pending), pending->header.shape, hash, coming);
  return true;
}

static inline bool add_row(sqlite3_context *context, struct builder *builder, int argc,
                           sqlite3_value **argv) {
  struct bloom_header *header = &builder->pending.header;
  if (builder->stage == BUILD_NEW) {
    if (!start_build(context, builder, argc - 1, argv + 1))
      return false;
  } else if (argc > 1 && !options_look_the_same(builder, argc - 1, argv + 1) &&
             !options_agree(context, header, argc - 1, argv + 1)) {
    return false;
  }

  struct bloom_key key;
  if (!bloom_key_argument(context, argv[0], header->collation, &key))
    return false;
  header->flags |= key.flags;
  if (bloom_key_is_null(key))
    return true;
  uint64_t *slot = &builder->delayed[builder->keys % DELAY];
  uint64_t due = *slot;
  *slot = key.hash;
  return builder->keys++ < DELAY || take_hash(context, builder, due, key.hash);
}

__attribute__((flatten)) void bloom_sql_build_step(sqlite3_context *context, int argc,
                                                   sqlite3_value **argv) {
  struct builder *builder = sqlite3_aggregate_context(context, sizeof *builder);
  if (!builder)
    sqlite3_result_error_nomem(context);
  else if (!add_row(context, builder, argc, argv))
    builder->stage = BUILD_FAILED;
}

static bool take_delayed_hashes(sqlite3_context *context, struct builder *builder) {
  for (unsigned i = 0; i < DELAY && i < builder->keys; i++) {
    if (!take_hash(context, builder, builder->delayed[i], 0))
      return false;
  }
  return true;
}

static void set_run(uint8_t *bits, struct bloom_shape shape, struct bloom_hash_run run) {
  BLOOM_ASSERT(run.count == run.distinct);
  for (size_t i = 0; i < run.count; i++)
    bloom_set(bits, shape, run.hashes[i], run.hashes[i + DELAY < run.count ? i + DELAY : i]);
}

static bool build_from_distinct(sqlite3_context *context, struct builder *builder) {
  struct bloom_pending_filter *pending = &builder->pending;
  struct bloom_hash_set *set = &builder->distinct;
  if (!kept_distinct(context, bloom_hash_set_settle(set)))
    return false;
  pending->header.n = set->distinct > 0 ? set->distinct : 1;
  if (!bloom_plan_shape(context, &pending->header) || !bloom_pending_filter_blank(context, pending))
    return false;
  for (size_t i = 0; i < set->run_count; i++)
    set_run(bloom_pending_filter_bits(pending), pending->header.shape, set->runs[i]);
  return true;
}

static void log_if_overfull(const struct builder *builder) {
  const struct bloom_header *header = &builder->pending.header;
  if (builder->keys <= header->n)
    return;
  uint64_t bits_set =
      bloom_count_bits(bloom_pending_filter_bits(&builder->pending), header->shape.bits);
  if (bloom_is_overfull(header->n, header->shape, bits_set))
    sqlite3_log(SQLITE_WARNING,
                "bloom_build: more keys than n = %llu; the false-positive rate is %.3g, "
                "planned %.9g",
                (sqlite3_uint64)header->n, bloom_current_rate(header->shape, bits_set),
                bloom_rate_to_real(header->fp));
}

/* SQLite also calls this after an error, to clean up. */
void bloom_sql_build_final(sqlite3_context *context) {
  struct builder *builder = sqlite3_aggregate_context(context, 0);
  if (!builder) {
    bloom_return_empty(context);
    return;
  }
  if (builder->stage == BUILD_RUNNING && take_delayed_hashes(context, builder)) {
    if (builder->pending.blob)
      log_if_overfull(builder);
    if (builder->pending.blob || build_from_distinct(context, builder))
      bloom_pending_filter_return(context, &builder->pending);
  }
  bloom_hash_set_free(&builder->distinct);
  bloom_pending_filter_close(&builder->pending);
}
