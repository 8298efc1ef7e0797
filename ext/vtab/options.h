/* The one parser for the arguments of CREATE VIRTUAL TABLE. Each kind of table describes its
 * options in a table, and gets their values through callbacks. */
#ifndef BLOOM_VTAB_OPTIONS_H
#define BLOOM_VTAB_OPTIONS_H

#include "shadow.h"

#define BLOOM_MAX_OPTIONS 8

/* Checks a value, which has lost its quotes, and stores it in `table`, the kind's own struct. An
 * error has its reason in the shadow. */
typedef int bloom_option_reader(void *table, struct bloom_shadow *shadow, const char *value);

struct bloom_option {
  const char *name;
  const char *default_value; /* if NULL, `read` is called only when the option is given */
  bloom_option_reader *read;
};

struct bloom_options {
  const struct bloom_option *list; /* read in this order, so one may depend on those before it */
  size_t count;
  const char *usage; /* starts the error for an unknown option */
  /* Takes an argument that is not `name=value`, as it was typed. If NULL, those are refused. */
  bloom_option_reader *read_positional;
  /* A LIKE pattern for an option whose value no error may show, or NULL. */
  const char *secret_pattern;
};

/* Reads every argument, even after an error, and returns the first error. So a table with an option
 * from a newer release still knows what it must drop. An option that is given twice is an error
 * only with `create`; a stored table takes the last. */
BLOOM_LOCAL int bloom_options_read(const struct bloom_options *options, void *table,
                                   struct bloom_shadow *shadow, bool create, int argc,
                                   const char *const *argv);

/* A value as a number, the same on every host, or NaN, which is in no range. */
BLOOM_LOCAL double bloom_option_number(const char *value);

#endif
