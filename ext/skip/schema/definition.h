/* What CREATE VIRTUAL TABLE ... USING bloom_skip(table, columns..., options...) asked for. */
#ifndef BLOOM_SKIP_SCHEMA_DEFINITION_H
#define BLOOM_SKIP_SCHEMA_DEFINITION_H

#include "../../host/api.h"

#define BLOOM_MAX_LISTED 16
#define BLOOM_MAX_PARAMETERS 5

/* The names are as they were when the table was created. Starts zeroed. */
struct bloom_definition {
  char *table;
  char *listed[BLOOM_MAX_LISTED];  /* sorted by their kind of summary */
  uint8_t kinds[BLOOM_MAX_LISTED]; /* which only summaries/ can interpret */
  int listed_count;
  int first_long; /* the listed columns from here on have long values, whose size can end a zone */
  const char *parameters[BLOOM_MAX_PARAMETERS]; /* the names of what a call takes */
  int parameter_count;
  bool names_arguments; /* a call has parameters of several kinds, so WHERE may give them by name */
  int64_t zone_rows;
  double fp;
  bool is_manual;
};

#endif
