/* Probing an index for numbers, text, BLOBs and text that reads as a number. */
#include "affinity_probes.h"

#include <math.h>

/* Each seek passes over all the text with one start, such as a year of dates. */
#define MAX_SEEKS_FOR_NUMERIC_TEXT 32

struct index_probe {
  struct bloom_shadow *shadow;
  sqlite3_stmt *seek; /* gives the lowest value that is not below its first parameter */
  char collation;
};

/* `*found` is SQLITE_NULL if there is no such value. */
static int seek_value(const struct index_probe *probe, int *found) {
  int rc = bloom_statement_step(probe->shadow, probe->seek);
  *found = rc == SQLITE_ROW ? sqlite3_column_type(probe->seek, 0) : SQLITE_NULL;
  return rc == SQLITE_ROW || rc == SQLITE_DONE ? SQLITE_OK : rc;
}

/* The length of the shortest start of a text that no number has, or 0 if there is none or it is
 * not plain ASCII. In a number, a sign never follows a digit. */
static size_t non_numeric_start(const uint8_t *text) {
  for (size_t i = 0; text[i] != '\0' && text[i] < 0x7F; i++) {
    bool follows_digit = i > 0 && text[i - 1] >= '0' && text[i - 1] <= '9';
    if (!strchr(follows_digit ? "0123456789.eE \t\n\v\f\r" : "0123456789.eE+- \t\n\v\f\r", text[i]))
      return i + 1;
  }
  return 0;
}

/* Looks at the text from the bound up. All that reads as a number starts below ':'. */
static int may_have_numeric_text(const struct index_probe *probe, sqlite3_value *bound, bool *may) {
  int rc = sqlite3_bind_value(probe->seek, 1, bound);
  *may = true;
  for (int seeks = 0; seeks < MAX_SEEKS_FOR_NUMERIC_TEXT && rc == SQLITE_OK; seeks++) {
    int found;
    if ((rc = seek_value(probe, &found)) != SQLITE_OK)
      break;
    const uint8_t *text =
        found == SQLITE_TEXT ? sqlite3_column_text(probe->seek, 0) : (const uint8_t *)":";
    if (!text)
      return SQLITE_NOMEM;
    *may = text[0] < ':' || text[0] >= 0x80;
    char next[32];
    size_t length = *may ? non_numeric_start(text) : 0;
    if (length == 0 || length > sizeof next)
      break;
    memcpy(next, text, length);
    /* NOCASE sorts a capital with its small letter. */
    bool is_capital = text[length - 1] >= 'A' && text[length - 1] <= 'Z';
    next[length - 1] =
        (char)(text[length - 1] + 1 + (is_capital && probe->collation == 'N' ? 'a' - 'A' : 0));
    sqlite3_reset(probe->seek);
    rc = sqlite3_bind_text(probe->seek, 1, next, (int)length, SQLITE_TRANSIENT);
  }
  return rc;
}

static int has_any_text(const struct index_probe *probe, bool *has) {
  int found = SQLITE_NULL;
  int rc = sqlite3_bind_text(probe->seek, 1, "", 0, SQLITE_STATIC);
  if (rc == SQLITE_OK)
    rc = seek_value(probe, &found);
  *has = found == SQLITE_TEXT;
  return rc;
}

static int probe_risks(const struct index_probe *probe, const struct bloom_condition *condition,
                       bool *has_risky_values) {
  if (condition->risks & BLOOM_MAY_COMPARE_AS_NUMBER)
    return has_any_text(probe, has_risky_values);
  bool is_lower = (condition->risks & BLOOM_MAY_MATCH_NUMBERS) != 0;
  int found = SQLITE_NULL;
  int rc = is_lower ? sqlite3_bind_double(probe->seek, 1, -HUGE_VAL)
                    : sqlite3_bind_zeroblob(probe->seek, 1, 0);
  if (rc == SQLITE_OK && (is_lower || (condition->risks & BLOOM_MAY_MATCH_BLOBS)))
    rc = seek_value(probe, &found);
  *has_risky_values =
      is_lower ? found == SQLITE_INTEGER || found == SQLITE_FLOAT : found != SQLITE_NULL;
  sqlite3_reset(probe->seek);
  return rc == SQLITE_OK && !*has_risky_values && (condition->risks & BLOOM_MAY_MATCH_NUMERIC_TEXT)
             ? may_have_numeric_text(probe, condition->value, has_risky_values)
             : rc;
}

/* `equalities` are the terms on the index's earlier parts. The column's affinity must not change
 * the value that is sought, so a number is sought only in a column that is not TEXT. */
static int probe_term(struct bloom_pushdown *pushdown, const struct bloom_base_index *index,
                      uint32_t equalities, int term) {
  struct bloom_tracker *tracker = pushdown->tracker;
  const struct bloom_base *base = bloom_base_of(tracker);
  const char *column = base->columns[pushdown->plan->terms[term].column].name;
  const char *collation = bloom_collate_clause(pushdown->plan->terms[term].collation);
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(
      sql, "SELECT t.\"%w\" FROM \"%w\".\"%w\" t INDEXED BY \"%w\" WHERE t.\"%w\" >= ?1 %s", column,
      tracker->shadow->schema, base->name, index->name, column, collation);
  bloom_pushdown_append(pushdown, equalities, sql);
  sqlite3_str_appendf(sql, " ORDER BY 1 %s LIMIT 1", collation);
  struct index_probe probe = {tracker->shadow, NULL, pushdown->plan->terms[term].collation};
  bool has_risky_values = true;
  int rc = bloom_statement_take_indexed(&tracker->statements, sql,
                                        (equalities & pushdown->lists) != 0, &probe.seek);
  if (!probe.seek) /* the index cannot be used here, so the condition keeps its safe form */
    return rc;
  rc = bloom_pushdown_bind(pushdown, equalities, probe.seek);
  if (rc == SQLITE_OK)
    rc = probe_risks(&probe, &pushdown->conditions[term], &has_risky_values);
  bloom_statement_give_back(&tracker->statements, probe.seek);
  if (rc == SQLITE_OK && !has_risky_values)
    bloom_pushdown_make_indexable(pushdown, term);
  return rc;
}

/* A number needs no conversion to compare with a column of no type that holds no text. */
static bool can_be_probed(const struct bloom_pushdown *pushdown, int i) {
  const struct bloom_condition *condition = &pushdown->conditions[i];
  const struct bloom_skip_term *term = &pushdown->plan->terms[i];
  if (condition->risks & BLOOM_MAY_COMPARE_AS_NUMBER)
    return (term->test == BLOOM_TEST_IN ||
            (condition->value && sqlite3_value_type(condition->value) != SQLITE_TEXT)) &&
           bloom_base_of(pushdown->tracker)->columns[term->column].affinity == BLOOM_NO_AFFINITY;
  return condition->risks != 0;
}

/* Goes through the index's parts in order, for as long as their terms turn out to be indexable. */
int bloom_rule_out_risks(struct bloom_pushdown *pushdown) {
  const struct bloom_skip_plan *plan = pushdown->plan;
  uint32_t risky = 0;
  for (int i = 0; i < plan->count; i++)
    risky |= (uint32_t)can_be_probed(pushdown, i) << i;
  if (risky == 0)
    return SQLITE_OK;
  struct bloom_index_choice choice =
      bloom_choose_index(bloom_base_of(pushdown->tracker), plan,
                         (pushdown->indexable & ~pushdown->lists) | risky, false);
  uint32_t earlier = 0;
  int rc = SQLITE_OK;
  for (int part = 0;
       choice.index && part < choice.index->count && (earlier & ~pushdown->indexable) == 0;
       part++) {
    uint32_t terms = 0;
    for (int i = 0; i < plan->count; i++)
      terms |= (uint32_t)(plan->terms[i].column == choice.index->parts[part].column) << i;
    terms &= choice.terms & ~earlier;
    for (int i = 0; i < plan->count && rc == SQLITE_OK; i++)
      rc = (terms & risky) >> i & 1 ? probe_term(pushdown, choice.index, earlier, i) : SQLITE_OK;
    earlier |= terms;
  }
  return rc;
}
