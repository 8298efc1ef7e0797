/* Reading the values of a term. */
#include "term.h"

#include "../../host/newer_api.h"

static int visit_value(const struct bloom_tracker *tracker, sqlite3_value *original,
                       bloom_value_visitor *visit, void *data) {
  struct bloom_value value;
  bool needs_copy = bloom_status_of(tracker)->encoding != SQLITE_UTF8 &&
                    sqlite3_value_type(original) == SQLITE_TEXT;
  sqlite3_value *copy = needs_copy ? sqlite3_value_dup(original) : NULL;
  int rc = (copy || !needs_copy) && bloom_read_value(copy ? copy : original, &value)
               ? visit(data, original, &value)
               : SQLITE_NOMEM;
  sqlite3_value_free(copy);
  return rc;
}

int bloom_term_values(const struct bloom_tracker *tracker, const struct bloom_skip_term *term,
                      sqlite3_value *argument, bloom_value_visitor *visit, void *data) {
  int rc;
  if (term->test == BLOOM_TEST_IS_NULL) {
    rc = visit(data, argument, &(struct bloom_value){.type = BLOOM_NULL});
  } else if (term->test == BLOOM_TEST_IN) {
    sqlite3_value *member;
    rc = bloom_newer()->vtab_in_first(argument, &member);
    while (rc == SQLITE_OK && (rc = visit_value(tracker, member, visit, data)) == SQLITE_OK)
      rc = bloom_newer()->vtab_in_next(argument, &member);
  } else {
    rc = visit_value(tracker, argument, visit, data);
  }
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}
