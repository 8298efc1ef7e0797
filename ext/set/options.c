/* The options of CREATE VIRTUAL TABLE ... USING bloom_set. */
#include "../vtab/options.h"
#include "methods.h"

#include <math.h>

enum { SET_OPTION_FP, SET_OPTION_N, SET_OPTION_COLLATION, SET_OPTIONS };

/* Puts each argument in its place among `options`, which start as the defaults. */
static int sort_set_options(struct bloom_shadow *shadow, int argc, const char *const *argv,
                            struct bloom_option options[SET_OPTIONS]) {
  bool given[SET_OPTIONS] = {false};
  for (int i = 0; i < argc; i++) {
    struct bloom_option option;
    int which = bloom_option_read(argv[i], &option) ? 0 : SET_OPTIONS;
    while (which < SET_OPTIONS && sqlite3_stricmp(option.name, options[which].name) != 0)
      which++;
    if (which == SET_OPTIONS)
      return bloom_shadow_fail(shadow, SQLITE_ERROR,
                               "the options are fp=, n= and collation=, got %!.60s", argv[i]);
    if (given[which])
      return bloom_shadow_fail(shadow, SQLITE_ERROR, "%s is given twice", options[which].name);
    given[which] = true;
    options[which] = option;
  }
  return SQLITE_OK;
}

static int refuse_set_option(struct bloom_shadow *shadow, const char *rule,
                             const struct bloom_option *option) {
  return bloom_shadow_fail(shadow, SQLITE_ERROR, "%s, got %s", rule,
                           option->value[0] ? option->value : "nothing");
}

int bloom_set_read_options(struct bloom_set_table *table, int argc, const char *const *argv) {
  struct bloom_shadow *shadow = &table->table.shadow;
  struct bloom_option options[] = {[SET_OPTION_FP] = {"fp", "0.001"},
                                   [SET_OPTION_N] = {"n", "100000"},
                                   [SET_OPTION_COLLATION] = {"collation", "exact"}};
  int rc = sort_set_options(shadow, argc, argv, options);
  if (rc != SQLITE_OK)
    return rc;

  /* The lowest rate is judged as a decimal, after any error in parsing it has been cut off. */
  double fp = bloom_option_number(&options[SET_OPTION_FP]);
  if (fp > BLOOM_SET_LOWEST_RATE / 2 && fp < 1)
    table->fp = bloom_rate_from_real(fp);
  uint64_t max_n = bloom_layers_max_n(table->fp);
  if (max_n == 0)
    return refuse_set_option(shadow, "fp must be at least 1e-9 and below 1 (0.01 is 1%)",
                             &options[SET_OPTION_FP]);

  double n = bloom_option_number(&options[SET_OPTION_N]);
  if (!(n >= 0 && n <= (double)max_n)) {
    char rule[80];
    sqlite3_snprintf(sizeof rule, rule, "n must be a number of keys from 0 to %llu at this fp",
                     (sqlite3_uint64)max_n);
    return refuse_set_option(shadow, rule, &options[SET_OPTION_N]);
  }
  table->n = (uint64_t)fmax(1, ceil(n));

  if (!bloom_collation_named(options[SET_OPTION_COLLATION].value, &table->set.collation))
    return refuse_set_option(shadow, "collation must be " BLOOM_COLLATION_NAMES,
                             &options[SET_OPTION_COLLATION]);
  return SQLITE_OK;
}
