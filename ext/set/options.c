/* The options of CREATE VIRTUAL TABLE ... USING bloom_set. */
#include "methods.h"

#include <math.h>

static int refuse_set_option(struct bloom_shadow *shadow, const char *rule, const char *value) {
  return bloom_shadow_fail(shadow, SQLITE_ERROR, "%s, got %s", rule, *value ? value : "nothing");
}

/* The lowest rate is checked as a decimal, after any error in parsing it has been cut off. */
static int read_set_fp(void *data, struct bloom_shadow *shadow, const char *value) {
  struct bloom_set_table *table = data;
  double fp = bloom_option_number(value);
  if (fp > BLOOM_SET_LOWEST_RATE / 2 && fp < 1)
    table->fp = bloom_rate_from_real(fp);
  if (bloom_layers_max_n(table->fp) == 0)
    return refuse_set_option(shadow, "fp must be at least 1e-9 and below 1 (0.01 is 1%)", value);
  return SQLITE_OK;
}

static int read_set_n(void *data, struct bloom_shadow *shadow, const char *value) {
  struct bloom_set_table *table = data;
  uint64_t max_n = bloom_layers_max_n(table->fp);
  double n = bloom_option_number(value);
  if (!(n >= 0 && n <= (double)max_n)) {
    char rule[80];
    sqlite3_snprintf(sizeof rule, rule, "n must be a number of keys from 0 to %llu at this fp",
                     (sqlite3_uint64)max_n);
    return refuse_set_option(shadow, rule, value);
  }
  table->n = (uint64_t)fmax(1, ceil(n));
  return SQLITE_OK;
}

static int read_set_collation(void *data, struct bloom_shadow *shadow, const char *value) {
  struct bloom_set_table *table = data;
  return bloom_collation_named(value, &table->set.collation)
             ? SQLITE_OK
             : refuse_set_option(shadow, "collation must be " BLOOM_COLLATION_NAMES, value);
}

const struct bloom_options *bloom_set_options(void) {
  static const struct bloom_option list[] = {{"fp", "0.001", read_set_fp},
                                             {"n", "100000", read_set_n},
                                             {"collation", "exact", read_set_collation}};
  static const struct bloom_options options = {list, BLOOM_COUNT(list),
                                               "the options are fp=, n= and collation=", NULL};
  return &options;
}
