/* bloom_build(key [, n, fp [, collation]]) */
#include "arguments.h"
#include "draft.h"
#include "functions.h"
#include "hash_set.h"

#define DEFAULT_FP 0.01
#define BATCH_SIZE 64

/* An argument as the group's first row gave it, to recognise it cheaply on the other rows. */
struct first_seen {
  int type;
  size_t size;
  union {
    int64_t integer;
    double real;
    uint8_t text[32];
  };
};

enum build_stage { BUILD_NEW, BUILD_RUNNING, BUILD_FAILED };

struct builder {
  enum build_stage stage;
  struct first_seen first[3];
  struct bloom_draft draft;       /* has its bits from the first row, if n was given */
  struct bloom_hash_set distinct; /* takes the hashes otherwise */
  uint64_t keys_added;            /* repeats included */
  size_t batched;
  uint64_t batch[BATCH_SIZE];
};

static void remember_argument(sqlite3_value *from, struct first_seen *first) {
  struct bloom_value value;
  if (!bloom_read_value(from, &value) ||
      (value.type == BLOOM_TEXT && value.size > sizeof first->text))
    return; /* type 0 matches nothing, so every row is parsed in full */
  first->type = (int)value.type;
  if (value.type == BLOOM_INTEGER) {
    first->integer = value.integer;
  } else if (value.type == BLOOM_REAL) {
    first->real = value.real;
  } else if (value.type == BLOOM_TEXT) {
    first->size = value.size;
    memcpy(first->text, value.bytes, value.size);
  }
}

__attribute__((always_inline)) static inline bool is_as_first(sqlite3_value *value,
                                                              const struct first_seen *first) {
  if (sqlite3_value_type(value) != first->type)
    return false;
  if (first->type == SQLITE_INTEGER)
    return sqlite3_value_int64(value) == first->integer;
  if (first->type == SQLITE_FLOAT)
    return sqlite3_value_double(value) == first->real;
  if (first->type == SQLITE_NULL)
    return true;
  const uint8_t *text = sqlite3_value_text(value);
  return text && (size_t)sqlite3_value_bytes(value) == first->size &&
         memcmp(text, first->text, first->size) == 0;
}

/* `options` are the arguments after the key. */
__attribute__((noinline)) static bool start_build(sqlite3_context *context, struct builder *builder,
                                                  int count, sqlite3_value **options) {
  struct bloom_draft *draft = &builder->draft;
  if (count == 0)
    draft->header.fp = bloom_rate_from_real(DEFAULT_FP);
  else if (!bloom_plan_arguments(context, count, options, true, &draft->header))
    return false;
  for (int i = 0; i < count; i++)
    remember_argument(options[i], &builder->first[i]);
  draft->pin = bloom_pin_claim(context);
  builder->stage = BUILD_RUNNING;
  return draft->header.n == 0 ||
         (bloom_plan_shape(context, &draft->header) && bloom_draft_blank(context, draft));
}

/* For a row whose options look different from the first row's: 100 and '100' still agree. */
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

__attribute__((noinline)) static bool flush_batch(sqlite3_context *context,
                                                  struct builder *builder) {
  size_t count = builder->batched;
  builder->batched = 0;
  builder->keys_added += count;
  if (builder->draft.blob) {
    bloom_set(bloom_draft_bits(&builder->draft), builder->draft.header.shape, builder->batch, count);
    return true;
  }
  int rc = bloom_hash_set_add(&builder->distinct, builder->batch, count);
  if (rc == SQLITE_NOMEM)
    sqlite3_result_error_nomem(context);
  else if (rc != SQLITE_OK)
    bloom_fail(context, "n must be given for more than %d distinct keys", BLOOM_HASH_SET_LIMIT);
  return rc == SQLITE_OK;
}

static inline bool add_row(sqlite3_context *context, struct builder *builder, int argc,
                           sqlite3_value **argv) {
  struct bloom_header *header = &builder->draft.header;
  if (builder->stage == BUILD_NEW) {
    if (!start_build(context, builder, argc - 1, argv + 1))
      return false;
  } else if (argc > 1) {
    bool same = is_as_first(argv[1], &builder->first[0]) &&
                is_as_first(argv[2], &builder->first[1]) &&
                (argc < 4 || is_as_first(argv[3], &builder->first[2]));
    if (!same && !options_agree(context, header, argc - 1, argv + 1))
      return false;
  }

  struct bloom_key key;
  if (!bloom_key_argument(context, argv[0], header->collation, &key))
    return false;
  header->flags |= key.flags;
  if (!bloom_key_is_null(key))
    builder->batch[builder->batched++] = key.hash;
  return builder->batched < BATCH_SIZE || flush_batch(context, builder);
}

void bloom_sql_build_step(sqlite3_context *context, int argc, sqlite3_value **argv) {
  struct builder *builder = sqlite3_aggregate_context(context, sizeof *builder);
  if (!builder)
    sqlite3_result_error_nomem(context);
  else if (!add_row(context, builder, argc, argv))
    builder->stage = BUILD_FAILED;
}

static bool build_from_distinct(sqlite3_context *context, struct builder *builder) {
  struct bloom_draft *draft = &builder->draft;
  size_t count = bloom_hash_set_pack(&builder->distinct);
  draft->header.n = count > 0 ? count : 1;
  if (!bloom_plan_shape(context, &draft->header) || !bloom_draft_blank(context, draft))
    return false;
  bloom_set(bloom_draft_bits(draft), draft->header.shape, builder->distinct.slots, count);
  return true;
}

static void log_if_overfull(const struct builder *builder) {
  const struct bloom_header *header = &builder->draft.header;
  if (builder->keys_added <= header->n)
    return;
  uint64_t bits_set = bloom_count_bits(bloom_draft_bits(&builder->draft), header->shape.bits);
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
  if (builder->stage == BUILD_RUNNING && flush_batch(context, builder)) {
    if (builder->draft.blob)
      log_if_overfull(builder);
    if (builder->draft.blob || build_from_distinct(context, builder))
      bloom_draft_return(context, &builder->draft);
  }
  bloom_hash_set_free(&builder->distinct);
  bloom_draft_close(&builder->draft);
}
