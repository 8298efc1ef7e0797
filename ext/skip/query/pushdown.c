/* Choosing the condition for each term, and writing it as SQL. */
#include "pushdown.h"

#include "../../core/number.h"
#include "../../host/array.h"

/* The deepest condition, and the bounds on the id, take this much of the limit on expression depth.
 * Each condition takes one more. */
#define DEPTH_OF_ANY_STATEMENT 7

/* In a template, c is the column, k its collation in this term, o the operator, v the value and f
 * the table-valued function that gives a list. */
#define BARE_COMPARISON " AND c o v k"
#define ALSO_AS_NUMBER " AND (c o v k OR c o CAST(v AS NUMERIC))"
#define ALSO_NUMBERS " AND (c o v k OR c < '' k)"
#define ALSO_BLOBS " AND (c o v k OR c >= X'')"
#define ALSO_NUMERIC_TEXT " AND (c o v k OR c >= X'' OR CAST(c AS NUMERIC) = c)"
#define IN_LIST " AND c k IN (SELECT VALUE FROM f(v))"

struct condition_maker {
  struct bloom_condition *condition;
  const struct bloom_skip_term *term;
  enum bloom_affinity affinity; /* the column's */
  const struct bloom_base *base;
  bool takes_texts; /* in a list */
};

/* It depends on nothing but the plan, since a statement is kept from one search to the next. */
static int parameter_of_term(int term) {
  return BLOOM_TERM_PARAMETERS + term;
}

/* True for a number, and for text that some SQLite reads as one, which may be up to a NUL. */
static bool may_be_number(const struct bloom_value *value) {
  struct bloom_number number;
  if (value->type != BLOOM_TEXT)
    return value->type == BLOOM_INTEGER || value->type == BLOOM_REAL;
  return bloom_parse_number(value->bytes, strlen((const char *)value->bytes), &number);
}

static bool is_ascii_text(const struct bloom_value *value) {
  uint8_t all = 0;
  for (size_t i = 0; i < value->size; i++)
    all |= value->bytes[i];
  return all < 0x80;
}

/* In a UTF-16 database, binding text takes a first U+FEFF or U+FFFE for a byte order mark. */
static bool can_be_bound(const struct bloom_value *value) {
  return value->type != BLOOM_TEXT || value->size < 3 ||
         (memcmp(value->bytes, "\xEF\xBB\xBF", 3) != 0 &&
          memcmp(value->bytes, "\xEF\xBF\xBE", 3) != 0);
}

/* SQLite adds the terms `>= prefix` and `< next prefix` for a LIKE or a GLOB, which can also
 * match a number or a BLOB. The value of such a term is never a parameter itself. */
static bool may_come_from_like(const struct condition_maker *maker, sqlite3_value *original) {
  return (maker->term->test == BLOOM_TEST_AT_LEAST || maker->term->test == BLOOM_TEST_BELOW) &&
         !sqlite3_value_frombind(original);
}

static unsigned risks_of_text_bound(const struct condition_maker *maker, sqlite3_value *original,
                                    bool has_no_affinity) {
  bool is_from_like = may_come_from_like(maker, original);
  if (bloom_bound_of_test(maker->term->test) == BLOOM_BOUND_LOWER)
    return is_from_like && maker->affinity != BLOOM_TEXT_AFFINITY ? BLOOM_MAY_MATCH_NUMBERS : 0;
  return (is_from_like ? BLOOM_MAY_MATCH_BLOBS : 0U) |
         (maker->affinity == BLOOM_NUMERIC_AFFINITY || has_no_affinity
              ? 0U
              : BLOOM_MAY_MATCH_NUMERIC_TEXT);
}

static const char *template_for_risks(unsigned risks) {
  if (risks & BLOOM_MAY_MATCH_NUMERIC_TEXT)
    return ALSO_NUMERIC_TEXT;
  if (risks & BLOOM_MAY_MATCH_BLOBS)
    return ALSO_BLOBS;
  return risks & BLOOM_MAY_MATCH_NUMBERS ? ALSO_NUMBERS : BARE_COMPARISON;
}

/* Text that is plainly a number would have been stored as one under a numeric affinity. Only a
 * column whose values lack its declared type can give such text, so we rely on this only to use an
 * index. */
static bool shows_no_numeric_affinity(const struct condition_maker *maker,
                                      const struct bloom_value *text) {
  return strspn((const char *)text->bytes, "0123456789+-.") == text->size && may_be_number(text) &&
         bloom_base_has_index_on(maker->base, maker->term->column);
}

/* A numeric column makes every comparison numeric. With any other, a number may be compared as it
 * is, or as text, or with the column's text read as a number. That takes a numeric affinity on the
 * other side, which a literal or a parameter of text does not have. */
static const char *choose_template(const struct condition_maker *maker, sqlite3_value *original,
                                   const struct bloom_value *value) {
  unsigned *risks = &maker->condition->risks;
  bool is_text = value->type == BLOOM_TEXT;
  bool is_equality = bloom_tests_equality(maker->term->test);
  bool is_number = may_be_number(value);
  bool has_no_affinity =
      is_text && (maker->term->is_text_literal || sqlite3_value_frombind(original) ||
                  shows_no_numeric_affinity(maker, value));
  if (bloom_tests_pattern(maker->term->test))
    return " AND c o v";
  if (maker->affinity != BLOOM_NUMERIC_AFFINITY && is_number && !has_no_affinity) {
    *risks = BLOOM_MAY_COMPARE_AS_NUMBER;
    return is_equality || (maker->affinity == BLOOM_NO_AFFINITY && !is_text) ? ALSO_AS_NUMBER
                                                                             : NULL;
  }
  if (is_equality || !is_text || (is_number && maker->affinity == BLOOM_NUMERIC_AFFINITY))
    return BARE_COMPARISON;
  /* The upper bound that SQLite derives from a LIKE has its last byte raised, so it may not be
   * well-formed text. */
  if (may_come_from_like(maker, original) && !is_ascii_text(value))
    return NULL;
  *risks = risks_of_text_bound(maker, original, has_no_affinity);
  return template_for_risks(*risks);
}

static int take_comparison(void *data, sqlite3_value *original, const struct bloom_value *value) {
  const struct condition_maker *maker = data;
  struct bloom_condition *condition = maker->condition;
  condition->template = can_be_bound(value) ? choose_template(maker, original, value) : NULL;
  condition->value = condition->template ? sqlite3_value_dup(original) : NULL;
  return condition->template && !condition->value ? SQLITE_NOMEM : SQLITE_OK;
}

/* SQLite has given the members the comparison's affinity. So a number may mean that it is numeric.
 */
static int take_member(void *data, sqlite3_value *original, const struct bloom_value *value) {
  const struct condition_maker *maker = data;
  struct bloom_value_list *list = &maker->condition->list;
  bool is_risky = value->type != BLOOM_TEXT && maker->affinity != BLOOM_NUMERIC_AFFINITY &&
                  may_be_number(value);
  if (value->type == BLOOM_TEXT ? !maker->takes_texts || !can_be_bound(value)
                                : is_risky && maker->affinity == BLOOM_TEXT_AFFINITY) {
    maker->condition->template = NULL;
    maker->condition->risks = 0;
    return SQLITE_DONE;
  }
  if (is_risky) {
    maker->condition->template = NULL;
    maker->condition->risks = BLOOM_MAY_COMPARE_AS_NUMBER;
  }
  sqlite3_value **values =
      bloom_reserve(list->values, list->count + 1, &list->capacity, sizeof(sqlite3_value *));
  if (!values)
    return SQLITE_NOMEM;
  list->values = values;
  values[list->count] = sqlite3_value_dup(original);
  return values[list->count++] ? SQLITE_OK : SQLITE_NOMEM;
}

/* An IN may have a collation that SQLite does not report, so its texts are not passed down. The
 * exception is where nothing but an index can find them: the base table then does the same. */
static bool only_an_index_serves(const struct bloom_pushdown *pushdown, int term) {
  const struct bloom_tracker *tracker = pushdown->tracker;
  return !bloom_term_prunes(&pushdown->plan->terms[term]) &&
         (bloom_choose_index(bloom_base_of(tracker), pushdown->plan, BLOOM_ALL_TERMS, false)
                  .terms >>
              term &
          1);
}

static int make_condition(struct bloom_pushdown *pushdown, int i, sqlite3_value *argument) {
  const struct bloom_skip_term *term = &pushdown->plan->terms[i];
  struct bloom_condition *condition = &pushdown->conditions[i];
  struct condition_maker maker = {condition, term,
                                  bloom_base_of(pushdown->tracker)->columns[term->column].affinity,
                                  bloom_base_of(pushdown->tracker), false};
  int rc = SQLITE_OK;
  if (term->test == BLOOM_TEST_IS_NULL || term->test == BLOOM_TEST_NOT_NULL) {
    condition->template = term->test == BLOOM_TEST_IS_NULL ? " AND c IS NULL" : " AND c NOTNULL";
  } else if (term->test == BLOOM_TEST_IN) {
    condition->template = IN_LIST;
    maker.takes_texts = only_an_index_serves(pushdown, i);
    pushdown->lists |= UINT32_C(1) << i;
    rc = bloom_term_values(pushdown->tracker, term, argument, take_member, &maker);
  } else if (term->test != BLOOM_TEST_FUNCTION) {
    rc = bloom_term_values(pushdown->tracker, term, argument, take_comparison, &maker);
  }
  if (condition->template && condition->risks == 0)
    pushdown->indexable |= UINT32_C(1) << i;
  return rc;
}

/* The terms that do not fit in the connection's limits are not passed down. SQLite tests every term
 * again in any case. */
int bloom_pushdown_start(struct bloom_pushdown *pushdown, sqlite3_value **argv, uint32_t ignored) {
  sqlite3 *db = pushdown->tracker->shadow->db;
  int max_depth = sqlite3_limit(db, SQLITE_LIMIT_EXPR_DEPTH, -1);
  int max_parameter = sqlite3_limit(db, SQLITE_LIMIT_VARIABLE_NUMBER, -1);
  int room = max_depth > 0 ? max_depth - DEPTH_OF_ANY_STATEMENT : BLOOM_MAX_TERMS;
  int rc = SQLITE_OK;
  for (int i = 0; i < pushdown->plan->count && room > 0 && rc == SQLITE_OK; i++) {
    if ((ignored >> i & 1) || parameter_of_term(i) > max_parameter)
      continue;
    rc = make_condition(pushdown, i, argv[i]);
    room -= pushdown->conditions[i].template || pushdown->conditions[i].risks;
  }
  return rc;
}

void bloom_pushdown_clear(struct bloom_pushdown *pushdown) {
  for (int i = 0; i < pushdown->plan->count; i++) {
    struct bloom_condition *condition = &pushdown->conditions[i];
    sqlite3_value_free(condition->value);
    for (size_t j = 0; j < condition->list.count; j++)
      sqlite3_value_free(condition->list.values[j]);
    sqlite3_free(condition->list.values);
    *condition = (struct bloom_condition){0};
  }
  pushdown->indexable = pushdown->lists = 0;
}

void bloom_pushdown_make_indexable(struct bloom_pushdown *pushdown, int term) {
  pushdown->conditions[term].template = pushdown->lists >> term & 1 ? IN_LIST : BARE_COMPARISON;
  pushdown->conditions[term].risks = 0;
  pushdown->indexable |= UINT32_C(1) << term;
}

static const char *operator_of(char test) {
  static const struct {
    char test;
    const char *sql;
  } operators[] = {{BLOOM_TEST_IS, "IS"},       {BLOOM_TEST_BELOW, "<"},
                   {BLOOM_TEST_ABOVE, ">"},     {BLOOM_TEST_AT_MOST, "<="},
                   {BLOOM_TEST_AT_LEAST, ">="}, {BLOOM_TEST_LIKE, "LIKE"},
                   {BLOOM_TEST_GLOB, "GLOB"}};
  for (size_t i = 0; i < BLOOM_COUNT(operators); i++) {
    if (operators[i].test == test)
      return operators[i].sql;
  }
  return "=";
}

static void append_condition(const struct bloom_pushdown *pushdown, int i, sqlite3_str *sql) {
  const struct bloom_skip_term *term = &pushdown->plan->terms[i];
  for (const char *at = pushdown->conditions[i].template; *at; at++) {
    size_t literal = strcspn(at, "ckovf");
    sqlite3_str_append(sql, at, (int)literal);
    at += literal;
    if (*at == 'c')
      sqlite3_str_appendf(sql, "t.\"%w\"",
                          bloom_base_of(pushdown->tracker)->columns[term->column].name);
    else if (*at == 'k')
      sqlite3_str_appendall(sql, bloom_collate_clause(term->collation));
    else if (*at == 'o')
      sqlite3_str_appendall(sql, operator_of(term->test));
    else if (*at == 'v')
      sqlite3_str_appendf(sql, "?%d", parameter_of_term(i));
    else if (*at == 'f')
      sqlite3_str_appendall(sql, BLOOM_VALUE_TABLE);
    else
      break;
  }
}

void bloom_pushdown_append(const struct bloom_pushdown *pushdown, uint32_t terms,
                           sqlite3_str *sql) {
  for (int i = 0; i < pushdown->plan->count; i++) {
    if ((terms >> i & 1) && pushdown->conditions[i].template)
      append_condition(pushdown, i, sql);
  }
}

/* Old versions of sqlite3_bind_value misread a whole REAL that is held as an integer. */
int bloom_pushdown_bind(struct bloom_pushdown *pushdown, uint32_t terms, sqlite3_stmt *statement) {
  int rc = SQLITE_OK;
  for (int i = 0; i < pushdown->plan->count && rc == SQLITE_OK; i++) {
    struct bloom_condition *condition = &pushdown->conditions[i];
    if ((terms >> i & 1) == 0 || !condition->template)
      continue;
    if (pushdown->lists >> i & 1)
      rc = bloom_bind_value_list(statement, parameter_of_term(i), &condition->list);
    else if (condition->value && sqlite3_value_type(condition->value) == SQLITE_FLOAT)
      rc = sqlite3_bind_double(statement, parameter_of_term(i),
                               sqlite3_value_double(condition->value));
    else if (condition->value)
      rc = sqlite3_bind_value(statement, parameter_of_term(i), condition->value);
  }
  return rc;
}
