/* Telling a hidden column that is selected from one whose argument SQLite has withheld. */
#include "hidden_columns.h"

#include "../../vtab/tokens.h"

/* From 3.39 until this version, the argument of a call on the right of a RIGHT or FULL JOIN. */
#define FIRST_HOST_WITH_RIGHT_JOINS 3039000
#define FIRST_HOST_TO_PASS_ALL_ARGUMENTS 3042000

/* SQLite takes a join's keywords in any order. */
static bool has_right_join(const char *sql) {
  static const char *const keywords[] = {"JOIN", "OUTER", "NATURAL", "LEFT", "RIGHT", "FULL"};
  for (const char *at = bloom_skip_space(sql); *at; at = bloom_next_token(at)) {
    if (!bloom_token_is(at, "RIGHT") && !bloom_token_is(at, "FULL"))
      continue;
    for (size_t i = 0; i < BLOOM_COUNT(keywords); i++) {
      if (bloom_token_is(bloom_next_token(at), keywords[i]))
        return true;
    }
  }
  return false;
}

static int note_right_join(void *data, const char *const *fields) {
  *(bool *)data |= has_right_join(fields[0]);
  return SQLITE_OK;
}

/* Such a join is in the text of a running statement, or of a view or trigger that can name us. */
static int may_be_in_right_join(struct bloom_shadow *shadow, bool *may) {
  static const char query[] =
      "SELECT sql FROM \"%w\".sqlite_master WHERE type IN ('view', 'trigger')";
  for (sqlite3_stmt *it = sqlite3_next_stmt(shadow->db, NULL); it;
       it = sqlite3_next_stmt(shadow->db, it))
    *may |= sqlite3_stmt_busy(it) && (!sqlite3_sql(it) || has_right_join(sqlite3_sql(it)));
  int rc = bloom_ask_schema(shadow, note_right_join, may, query, shadow->schema);
  return rc == SQLITE_OK && sqlite3_db_readonly(shadow->db, "temp") >= 0
             ? bloom_ask_schema(shadow, note_right_join, may, query, "temp")
             : rc;
}

int bloom_check_hidden_column(struct bloom_source *source, const struct bloom_skip_plan *plan,
                              int column) {
  int host = sqlite3_libversion_number();
  bool may_be_withheld = (plan->columns_used >> column & 1) == 0;
  int rc = host >= FIRST_HOST_WITH_RIGHT_JOINS && host < FIRST_HOST_TO_PASS_ALL_ARGUMENTS
               ? may_be_in_right_join(source->shadow, &may_be_withheld)
               : SQLITE_OK;
  if (rc != SQLITE_OK || !may_be_withheld)
    return rc;
  return bloom_shadow_fail(
      source->shadow, SQLITE_ERROR,
      "this SQLite may not have passed a call's text to %!.40s, as on the right "
      "of a RIGHT or FULL JOIN; put the call in a subquery with LIMIT -1",
      source->shadow->name);
}
