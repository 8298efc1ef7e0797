#include "plan.h"

#include "../summaries/keys.h"

#include <stdlib.h>

bool bloom_term_prunes(const struct bloom_skip *skip, const struct bloom_skip_term *term) {
  if (term->test == BLOOM_TEST_CONTAINS || term->column == BLOOM_ID_COLUMN)
    return true;
  if (bloom_tests_pattern(term->test))
    return term->column == bloom_skip_text_column(skip);
  return bloom_tests_equality(term->test) && bloom_skip_key_slot(skip, term->column) >= 0 &&
         (term->collation == 'B' ||
          bloom_column_rule(&skip->schema_status.base.columns[term->column]) == BLOOM_FOLDED);
}

/* NULL unless the term prunes by a column that exists. */
static const char *pruning_name(const struct bloom_skip *skip, const struct bloom_skip_term *term) {
  const struct bloom_base *base = &skip->schema_status.base;
  if (!skip->schema_status.is_as_declared || !bloom_term_prunes(skip, term))
    return NULL;
  int column = term->test == BLOOM_TEST_CONTAINS ? bloom_skip_text_column(skip)
               : term->column == BLOOM_ID_COLUMN ? base->id
                                                 : term->column;
  return column < 0 ? NULL : base->columns[column].name;
}

static void append_pruning_names(sqlite3_str *text, const struct bloom_skip *skip,
                                 const struct bloom_skip_plan *plan) {
  const char *names[BLOOM_MAX_TERMS];
  for (int i = 0; i < plan->count; i++) {
    bool is_new = (names[i] = pruning_name(skip, &plan->terms[i])) != NULL;
    for (int earlier = 0; earlier < i; earlier++)
      is_new &= names[earlier] != names[i];
    if (is_new)
      sqlite3_str_appendf(text, sqlite3_str_length(text) ? ", %s" : "prune by %s", names[i]);
  }
  sqlite3_str_appendall(text, sqlite3_str_length(text) ? " (" : "scan (");
}

int bloom_plan_write(const struct bloom_skip *skip, const struct bloom_skip_plan *plan,
                     sqlite3_index_info *info) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  append_pruning_names(text, skip, plan);
  info->idxNum = sqlite3_str_length(text);
  sqlite3_str_appendf(text, "%c%llx", plan->order, (sqlite3_uint64)plan->columns_used);
  for (const struct bloom_skip_term *it = plan->terms; it < plan->terms + plan->count; it++)
    sqlite3_str_appendf(text, " %d%c%c", it->column, it->test, it->collation);
  sqlite3_str_appendall(text, ")");
  info->idxStr = sqlite3_str_finish(text);
  info->needToFreeIdxStr = 1;
  return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

void bloom_plan_read(const char *text, int count, struct bloom_skip_plan *plan) {
  BLOOM_ASSERT(count <= BLOOM_MAX_TERMS);
  char *at;
  plan->order = text[0];
  plan->columns_used = strtoull(text + 1, &at, 16);
  plan->count = count;
  for (struct bloom_skip_term *it = plan->terms; it < plan->terms + count; it++) {
    it->column = (int)strtol(at, &at, 10);
    it->test = *at++;
    it->collation = *at++;
  }
  BLOOM_ASSERT(*at == ')');
}
