/* A table's list of summaries, and what else depends on which kinds there are. */
#ifndef BLOOM_SKIP_SUMMARIES_SUMMARIES_H
#define BLOOM_SKIP_SUMMARIES_SUMMARIES_H

#include "summary.h"

#define BLOOM_MAX_SUMMARIES 3

/* Starts zeroed. */
struct bloom_summaries {
  struct bloom_summary *list[BLOOM_MAX_SUMMARIES];
  int count;
};

/* Adds an argument of CREATE VIRTUAL TABLE, `column` or `keyword(column)`, to the definition. */
BLOOM_LOCAL int bloom_list_column(struct bloom_definition *definition, struct bloom_shadow *shadow,
                                  const char *argument);

/* Once all columns are listed. It also names the definition's parameters, and touches no table. */
BLOOM_LOCAL int bloom_summaries_open(struct bloom_summaries *summaries,
                                     struct bloom_tracker *tracker, struct bloom_zone_finder zones);
BLOOM_LOCAL void bloom_summaries_close(struct bloom_summaries *summaries);
BLOOM_LOCAL bool bloom_summaries_have_shadow(const char *suffix);

/* Appends the listed columns to the table's info, as fields that each follow a comma. */
BLOOM_LOCAL void bloom_describe_listed_columns(const struct bloom_tracker *tracker,
                                               sqlite3_str *json);

/* The kind that can prune by the SQL function of this name, or NULL. */
BLOOM_LOCAL const struct bloom_summary_kind *bloom_kind_of_function(const char *name);
/* The summary that can prune by a term, or NULL. */
BLOOM_LOCAL struct bloom_summary *bloom_summary_for(const struct bloom_summaries *summaries,
                                                    const struct bloom_skip_term *term);
/* The error for an argument that has no summary. */
BLOOM_LOCAL int bloom_refuse_argument(const struct bloom_tracker *tracker,
                                      const struct bloom_skip_term *term);

/* Empties a clause, and keeps its room for keys. */
BLOOM_LOCAL void bloom_clause_clear(struct bloom_clause *clause);

#endif
