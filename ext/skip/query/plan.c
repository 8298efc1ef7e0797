/* Writing and reading plans, and reading the values of their terms. */
#include "plan.h"

#include "../../host/newer_api.h"

#include <stdlib.h>

char bloom_bound_of_test(char test) {
  if (test == BLOOM_TEST_EQUAL || test == BLOOM_TEST_IS)
    return BLOOM_BOUND_EQUAL;
  if (test == BLOOM_TEST_BELOW || test == BLOOM_TEST_AT_MOST)
    return BLOOM_BOUND_UPPER;
  return (char)(test == BLOOM_TEST_ABOVE || test == BLOOM_TEST_AT_LEAST ? BLOOM_BOUND_LOWER : 0);
}

bool bloom_term_prunes(const struct bloom_source *source, const struct bloom_skip_term *term) {
  if (term->test == BLOOM_TEST_CONTAINS)
    return true;
  if (bloom_term_is_on_id(&source->status.base, term))
    return bloom_bound_of_test(term->test) != 0;
  if (bloom_tests_pattern(term->test))
    return term->column == bloom_text_column(source);
  return bloom_tests_equality(term->test) && bloom_key_slot(source, term->column) >= 0;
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

static int visit_value(const struct bloom_source *source, sqlite3_value *original,
                       bloom_value_visitor *visit, void *data) {
  struct bloom_value value;
  bool needs_copy =
      source->status.encoding != SQLITE_UTF8 && sqlite3_value_type(original) == SQLITE_TEXT;
  sqlite3_value *copy = needs_copy ? sqlite3_value_dup(original) : NULL;
  int rc = (copy || !needs_copy) && bloom_read_value(copy ? copy : original, &value)
               ? visit(data, original, &value)
               : SQLITE_NOMEM;
  sqlite3_value_free(copy);
  return rc;
}

int bloom_term_values(const struct bloom_source *source, const struct bloom_skip_term *term,
                      sqlite3_value *argument, bloom_value_visitor *visit, void *data) {
  int rc;
  if (term->test == BLOOM_TEST_IS_NULL) {
    rc = visit(data, argument, &(struct bloom_value){.type = BLOOM_NULL});
  } else if (term->test == BLOOM_TEST_IN) {
    sqlite3_value *member;
    rc = bloom_newer()->vtab_in_first(argument, &member);
    while (rc == SQLITE_OK && (rc = visit_value(source, member, visit, data)) == SQLITE_OK)
      rc = bloom_newer()->vtab_in_next(argument, &member);
  } else {
    rc = visit_value(source, argument, visit, data);
  }
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}
