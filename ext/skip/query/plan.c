/* Writing and reading plans. */
#include "plan.h"

#include <stdlib.h>

char bloom_bound_of_test(char test) {
  if (test == BLOOM_TEST_EQUAL || test == BLOOM_TEST_IS)
    return BLOOM_BOUND_EQUAL;
  if (test == BLOOM_TEST_BELOW || test == BLOOM_TEST_AT_MOST)
    return BLOOM_BOUND_UPPER;
  return (char)(test == BLOOM_TEST_ABOVE || test == BLOOM_TEST_AT_LEAST ? BLOOM_BOUND_LOWER : 0);
}

void bloom_term_resolve(struct bloom_skip_term *term, const struct bloom_zones *zones) {
  term->is_on_id =
      term->test != BLOOM_TEST_ARGUMENT &&
      bloom_base_column_or_id(bloom_base_of(zones->tracker), term->column) == BLOOM_ID_COLUMN;
  term->summary = bloom_summary_for(&zones->summaries, term);
}

void bloom_plan_resolve(struct bloom_skip_plan *plan, const struct bloom_zones *zones) {
  for (int i = 0; i < plan->count; i++)
    bloom_term_resolve(&plan->terms[i], zones);
  plan->is_by_id = plan->order_count > 0 &&
                   bloom_base_column_or_id(bloom_base_of(zones->tracker), plan->order[0].column) ==
                       BLOOM_ID_COLUMN;
  plan->is_by_falling_id = plan->is_by_id && plan->order[0].is_descending;
  plan->is_by_column = plan->order_count > 0 && !plan->is_by_id;
}

int bloom_plan_write(const struct bloom_skip_plan *plan, sqlite3_str *description,
                     sqlite3_index_info *info) {
  sqlite3_str *text = description;
  sqlite3_str_appendall(text, " (");
  info->idxNum = sqlite3_str_length(text);
  sqlite3_str_appendf(text, "%llx", (sqlite3_uint64)plan->columns_used);
  for (const struct bloom_skip_term *it = plan->terms; it < plan->terms + plan->count; it++)
    sqlite3_str_appendf(text, " %d%c%c%s", it->column, it->test, it->collation,
                        it->is_text_literal ? "'" : "");
  for (int i = 0; i < plan->order_count; i++)
    sqlite3_str_appendf(text, " %d%c", plan->order[i].column,
                        plan->order[i].is_descending ? 'd' : 'a');
  sqlite3_str_appendall(text, ")");
  info->idxStr = sqlite3_str_finish(text);
  info->needToFreeIdxStr = 1;
  return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

void bloom_plan_read(const char *text, int count, struct bloom_skip_plan *plan) {
  BLOOM_ASSERT(count <= BLOOM_MAX_TERMS);
  char *at;
  plan->columns_used = strtoull(text, &at, 16);
  plan->count = count;
  for (struct bloom_skip_term *it = plan->terms; it < plan->terms + count; it++) {
    it->column = (int)strtol(at, &at, 10);
    it->test = *at++;
    it->collation = *at++;
    it->is_text_literal = *at == '\'';
    at += it->is_text_literal;
  }
  for (plan->order_count = 0; *at != ')'; plan->order_count++) {
    plan->order[plan->order_count].column = (int)strtol(at, &at, 10);
    plan->order[plan->order_count].is_descending = *at++ == 'd';
  }
}
