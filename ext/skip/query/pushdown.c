#include "pushdown.h"

#include "../../core/number.h"

static int visit_value(sqlite3_value *original, bloom_value_visitor *visit, void *data) {
  struct bloom_value value;
  bool is_text = sqlite3_value_type(original) == SQLITE_TEXT;
  sqlite3_value *copy = is_text ? sqlite3_value_dup(original) : NULL;
  int rc = (copy || !is_text) && bloom_read_value(copy ? copy : original, &value)
               ? visit(data, original, &value)
               : SQLITE_NOMEM;
  sqlite3_value_free(copy);
  return rc;
}

int bloom_term_values(const struct bloom_skip_term *term, sqlite3_value *argument,
                      bloom_value_visitor *visit, void *data) {
  if (term->test == BLOOM_TEST_IS_NULL)
    return visit(data, argument, &(struct bloom_value){.type = BLOOM_NULL});
#if SQLITE_VERSION_NUMBER >= 3038000
  if (term->test == BLOOM_TEST_IN) {
    sqlite3_value *member;
    int rc = sqlite3_vtab_in_first(argument, &member);
    while (rc == SQLITE_OK && (rc = visit_value(member, visit, data)) == SQLITE_OK)
      rc = sqlite3_vtab_in_next(argument, &member);
    return rc == SQLITE_DONE ? SQLITE_OK : rc;
  }
#endif
  return visit_value(argument, visit, data);
}

struct condition_writer {
  struct bloom_pushdown *pushdown;
  const struct bloom_column *column;
  const struct bloom_skip_term *term;
  bool gave_up; /* on a list */
};

static int keep_parameter(struct bloom_pushdown *pushdown, sqlite3_value *value) {
  BLOOM_ASSERT(pushdown->count < BLOOM_MAX_PARAMETERS);
  pushdown->parameters[pushdown->count] = sqlite3_value_dup(value);
  return pushdown->parameters[pushdown->count++] ? SQLITE_OK : SQLITE_NOMEM;
}

static void drop_parameters(struct bloom_pushdown *pushdown, int kept) {
  while (pushdown->count > kept)
    sqlite3_value_free(pushdown->parameters[--pushdown->count]);
}

static const char *operator_of(char test) {
  static const struct {
    char test;
    const char *sql;
  } operators[] = {{BLOOM_TEST_IS, "IS"},      {BLOOM_TEST_BELOW, "<"},     {BLOOM_TEST_ABOVE, ">"},
                   {BLOOM_TEST_AT_MOST, "<="}, {BLOOM_TEST_AT_LEAST, ">="}, {BLOOM_TEST_IN, "IN"},
                   {BLOOM_TEST_LIKE, "LIKE"},  {BLOOM_TEST_GLOB, "GLOB"}};
  for (size_t i = 0; i < BLOOM_COUNT(operators); i++) {
    if (operators[i].test == test)
      return operators[i].sql;
  }
  return "=";
}

/* Appends a template, in which c is the column, k its collation in this term, o the operator and
 * v the last parameter. */
static void append_condition(const struct condition_writer *writer, const char *template) {
  sqlite3_str *sql = writer->pushdown->sql;
  char collation = writer->term->collation;
  for (const char *at = template; *at; at++) {
    if (*at == 'c')
      sqlite3_str_appendf(sql, "t.\"%w\"", writer->column->name);
    else if (*at == 'k')
      sqlite3_str_appendall(sql, collation == 'B'   ? "COLLATE BINARY"
                                 : collation == 'N' ? "COLLATE NOCASE"
                                                    : "COLLATE RTRIM");
    else if (*at == 'o')
      sqlite3_str_appendall(sql, operator_of(writer->term->test));
    else if (*at == 'v')
      sqlite3_str_appendf(sql, "?%d", BLOOM_FIRST_PARAMETER + writer->pushdown->count - 1);
    else
      sqlite3_str_appendchar(sql, 1, *at);
  }
}

/* Some versions read text as a number up to a NUL. */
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

#define AS_IT_IS " AND c o v k"
#define ALSO_AS_NUMBER " AND (c o v k OR c o CAST(v AS NUMERIC))"

/* SQLite makes up bounds like these for the prefix of a LIKE or a GLOB, which can also match a
 * number or a BLOB. And under a numeric affinity, a column's text that reads as a number is below
 * all other text. */
static const char *template_for_text_bound(const struct condition_writer *writer) {
  enum bloom_affinity affinity = writer->column->affinity;
  if (writer->term->test == BLOOM_TEST_ABOVE || writer->term->test == BLOOM_TEST_AT_LEAST)
    return affinity == BLOOM_TEXT_AFFINITY ? AS_IT_IS : " AND (c o v k OR c < '' k)";
  return affinity == BLOOM_NUMERIC_AFFINITY
             ? " AND (c o v k OR c >= X'')"
             : " AND (c o v k OR c >= X'' OR CAST(c AS NUMERIC) = c)";
}

/* A numeric column makes every comparison numeric. With any other, a number may be compared as it
 * is, or as text, or with the column's text read as a number. */
static const char *template_for(const struct condition_writer *writer,
                                const struct bloom_value *value) {
  enum bloom_affinity affinity = writer->column->affinity;
  bool is_equality = bloom_tests_equality(writer->term->test);
  if (bloom_tests_pattern(writer->term->test))
    return " AND c o v";
  if (affinity != BLOOM_NUMERIC_AFFINITY && may_be_number(value))
    return is_equality || (affinity == BLOOM_NO_AFFINITY && value->type != BLOOM_TEXT)
               ? ALSO_AS_NUMBER
               : NULL;
  if (is_equality || value->type != BLOOM_TEXT || may_be_number(value))
    return AS_IT_IS;
  return is_ascii_text(value) ? template_for_text_bound(writer) : NULL;
}

static int write_comparison(void *data, sqlite3_value *original, const struct bloom_value *value) {
  struct condition_writer *writer = data;
  const char *template = can_be_bound(value) ? template_for(writer, value) : NULL;
  int rc = template ? keep_parameter(writer->pushdown, original) : SQLITE_OK;
  if (template && rc == SQLITE_OK)
    append_condition(writer, template);
  return rc;
}

/* Room is left for the one value of every other term. */
static int take_member(void *data, sqlite3_value *original, const struct bloom_value *value) {
  struct condition_writer *writer = data;
  bool is_numeric = writer->column->affinity == BLOOM_NUMERIC_AFFINITY;
  bool is_listed_text = !is_numeric && value->type == BLOOM_TEXT && !may_be_number(value);
  writer->gave_up = writer->pushdown->count >= BLOOM_MAX_PARAMETERS - BLOOM_MAX_TERMS ||
                    !can_be_bound(value) ||
                    !(is_listed_text || value->type == BLOOM_BLOB || value->type == BLOOM_NULL ||
                      (is_numeric && value->type != BLOOM_TEXT));
  return writer->gave_up ? SQLITE_DONE : keep_parameter(writer->pushdown, original);
}

static int write_list(struct condition_writer *writer, sqlite3_value *list) {
  struct bloom_pushdown *pushdown = writer->pushdown;
  int first = pushdown->count;
  int rc = bloom_term_values(writer->term, list, take_member, writer);
  if (rc != SQLITE_OK || writer->gave_up) {
    drop_parameters(pushdown, first);
    return rc;
  }
  append_condition(writer, " AND c k o (");
  for (int i = first; i < pushdown->count; i++)
    sqlite3_str_appendf(pushdown->sql, i > first ? ", ?%d" : "?%d", BLOOM_FIRST_PARAMETER + i);
  sqlite3_str_appendall(pushdown->sql, ")");
  return SQLITE_OK;
}

int bloom_pushdown_add(struct bloom_pushdown *pushdown, const struct bloom_column *column,
                       const struct bloom_skip_term *term, sqlite3_value *argument) {
  struct condition_writer writer = {pushdown, column, term, false};
  if (term->test == BLOOM_TEST_IN)
    return write_list(&writer, argument);
  if (term->test != BLOOM_TEST_IS_NULL)
    return bloom_term_values(term, argument, write_comparison, &writer);
  append_condition(&writer, " AND c IS NULL");
  return SQLITE_OK;
}

/* Old versions of sqlite3_bind_value misread a whole REAL that is held as an integer. */
int bloom_pushdown_bind(const struct bloom_pushdown *pushdown, sqlite3_stmt *statement) {
  int rc = SQLITE_OK;
  for (int i = 0; i < pushdown->count && rc == SQLITE_OK; i++) {
    sqlite3_value *value = pushdown->parameters[i];
    rc =
        sqlite3_value_type(value) == SQLITE_FLOAT
            ? sqlite3_bind_double(statement, BLOOM_FIRST_PARAMETER + i, sqlite3_value_double(value))
            : sqlite3_bind_value(statement, BLOOM_FIRST_PARAMETER + i, value);
  }
  return rc;
}

void bloom_pushdown_free(struct bloom_pushdown *pushdown) {
  drop_parameters(pushdown, 0);
}
