/* The options of CREATE VIRTUAL TABLE ... USING bloom_set. */
#include "../core/number.h"
#include "../host/random.h"
#include "methods.h"

#include <math.h>

static int refuse_set_option(struct bloom_shadow *shadow, const char *rule, const char *value) {
  return bloom_shadow_fail(shadow, SQLITE_ERROR, "%s, got %s", rule, *value ? value : "nothing");
}

/* The lower limit is tested on the rate rounded to nine digits, so that 1e-9 passes even if it was
 * parsed as a slightly smaller double. */
static int read_set_fp(void *data, struct bloom_shadow *shadow, const char *value) {
  struct bloom_set_table *table = data;
  double fp = bloom_option_number(value);
  if (fp > BLOOM_SET_LOWEST_RATE / 2 && fp < 1)
    table->settings.fp = bloom_rate_from_real(fp);
  if (bloom_layers_max_n(table->settings.fp, 1) == 0)
    return refuse_set_option(shadow, "fp must be at least 1e-9 and below 1 (0.01 is 1%)", value);
  return SQLITE_OK;
}

static int read_set_keep(void *data, struct bloom_shadow *shadow, const char *value) {
  struct bloom_set_table *table = data;
  double keep = bloom_option_number(value);
  _Static_assert(BLOOM_SET_MAX_KEEP == 100, "the error states the limit");
  if (!(keep >= 1 && keep <= BLOOM_SET_MAX_KEEP) || keep != floor(keep))
    return refuse_set_option(shadow, "keep must be a whole number of generations from 1 to 100",
                             value);
  table->settings.keep = (unsigned)keep;
  return SQLITE_OK;
}

static int read_set_n(void *data, struct bloom_shadow *shadow, const char *value) {
  struct bloom_set_table *table = data;
  uint64_t max_n = bloom_layers_max_n(table->settings.fp, bloom_set_generations(&table->settings));
  double n = bloom_option_number(value);
  if (!(n >= 0 && n <= (double)max_n)) {
    char rule[96];
    sqlite3_snprintf(sizeof rule, rule, "n must be a number of keys from 0 to %llu at this fp%s",
                     (sqlite3_uint64)max_n, table->settings.keep > 0 ? " and keep" : "");
    return refuse_set_option(shadow, rule, value);
  }
  table->settings.n = (uint64_t)fmax(1, ceil(n));
  return SQLITE_OK;
}

static int read_set_collation(void *data, struct bloom_shadow *shadow, const char *value) {
  struct bloom_set_table *table = data;
  return bloom_collation_named(value, &table->collation)
             ? SQLITE_OK
             : refuse_set_option(shadow, "collation must be " BLOOM_COLLATION_NAMES, value);
}

/* A double cannot hold every seed. The option parser's own reading only rules out a value that it
 * has cut short. The error does not quote the value. */
static int read_set_seed(void *data, struct bloom_shadow *shadow, const char *value) {
  struct bloom_set_table *table = data;
  struct bloom_number number;
  if (isnan(bloom_option_number(value)) ||
      !bloom_parse_number((const uint8_t *)value, strlen(value), &number) || !number.is_integer)
    return bloom_shadow_fail(shadow, SQLITE_ERROR,
                             "seed must be a signed 64-bit integer, written in decimal");
  table->settings.seed = (uint64_t)number.integer;
  table->has_seed = true;
  return SQLITE_OK;
}

const struct bloom_options *bloom_set_options(void) {
  static const struct bloom_option list[] = {{"fp", "0.001", read_set_fp},
                                             {"keep", NULL, read_set_keep},
                                             {"n", "100000", read_set_n},
                                             {"collation", "exact", read_set_collation},
                                             {"seed", NULL, read_set_seed}};
  static const struct bloom_options options = {
      list, BLOOM_COUNT(list),
      "the options are fp=, n=, collation=, keep= and seed=", .secret_pattern = "%seed%"};
  return &options;
}

struct bloom_set_settings bloom_set_new_settings(const struct bloom_set_table *table) {
  struct bloom_set_settings settings = table->settings;
  settings.version = BLOOM_SET_FORMAT;
  if (!table->has_seed)
    settings.seed = bloom_random_word();
  return settings;
}
