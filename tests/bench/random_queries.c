/* Draws tables from column types, spreads of values and indexes, and queries from terms, kinds of
 * value, orders and limits. */
#include "random_queries.h"

#define PICK(seed, choices) ((choices)[random_below(seed, COUNT(choices))])

static const char *const column_names[RANDOM_COLUMNS] = {"k", "a", "b"};

/* `value` makes a value from the number %s, and keeps the numbers' order. */
static const struct column_type {
  const char *declared, *value;
  bool is_text;
} column_types[] = {
    {"INTEGER", "%s", false},
    {"INTEGER", "1700000000 + 60 * %s", false},
    {"REAL", "0.25 + %s", false},
    {"", "%s", false},
    {"BLOB", "CAST(printf('%%08d', %s) AS BLOB)", false},
    {"TEXT", "printf('name%%07d', %s)", true},
    {"TEXT", "printf('555%%07d', %s)", true},
    {"TEXT", "datetime(1700000000 + 60 * %s, 'unixepoch')", true},
    {"DATETIME", "datetime(1700000000 + 60 * %s, 'unixepoch')", true},
    {"TEXT COLLATE NOCASE", "printf('Name%%07d', %s)", true},
    {"TEXT COLLATE RTRIM", "printf('name%%07d', %s)", true},
    {"", "printf('name%%07d', %s)", true},
};

/* Rising, scattered, 100 scattered values, runs of 1,000, and one row in 100 with a value. */
static const char *const spreads[] = {"i", "(i * 7919 % 1000003)", "(i * 7 % 100)", "(i / 1000)",
                                      "i"};
#define MOSTLY_NULL (COUNT(spreads) - 1)

static const char *const indexes[] = {"(a)",
                                      "(a)",
                                      "(a)",
                                      "(b)",
                                      "(b)",
                                      "(a DESC)",
                                      "(a, b)",
                                      "(b, a)",
                                      "(level, a)",
                                      "(level)",
                                      "(k, a)",
                                      "(a COLLATE NOCASE)",
                                      "(a) WHERE a IS NOT NULL"};

static void append_values(sqlite3_str *sql, const struct column_type *type, uint64_t spread) {
  sqlite3_str_appendall(sql, spread == MOSTLY_NULL ? "\n  iif(i % 100, NULL, " : "\n  ");
  sqlite3_str_appendf(sql, type->value, spreads[spread]);
  sqlite3_str_appendall(sql, spread == MOSTLY_NULL ? ")," : ",");
}

/* level is 'info' in 90% of the rows, 'warn' in nearly 10% and 'error' in 0.1%. */
struct random_table open_random_table(uint64_t *seed, int rows) {
  struct random_table table = {.db = open_database(":memory:"), .rows = rows};
  const struct column_type *types[RANDOM_COLUMNS];
  for (int i = 0; i < RANDOM_COLUMNS; i++) {
    types[i] = &PICK(seed, column_types);
    table.is_text[i] = types[i]->is_text;
  }
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(
      sql, "CREATE TABLE e(id INTEGER PRIMARY KEY, a %s, b %s, k %s, level TEXT, m TEXT);\n",
      types[COLUMN_A]->declared, types[COLUMN_B]->declared, types[COLUMN_K]->declared);
  sqlite3_str_appendf(sql, NUMBERS "\nINSERT INTO e SELECT i,", rows);
  append_values(sql, types[COLUMN_A], random_below(seed, COUNT(spreads)));
  append_values(sql, types[COLUMN_B], random_below(seed, COUNT(spreads)));
  append_values(sql, types[COLUMN_K], random_below(seed, MOSTLY_NULL));
  sqlite3_str_appendall(sql, "\n  iif(i % 997 = 0, 'error', iif(i % 11 = 0, 'warn', 'info')),\n"
                             "  'order ' || (i * 7919) || iif(i % 101, ' was paid', ' timed out')\n"
                             "FROM numbers;\n");
  for (int left = (int)random_below(seed, 4); left > 0; left--)
    sqlite3_str_appendf(sql, "CREATE INDEX index%d ON e%s;\n", left, PICK(seed, indexes));
  sqlite3_str_appendall(sql,
                        "CREATE VIRTUAL TABLE f USING bloom_skip(e, k, level, substrings(m));\n");
  if (random_below(seed, 2))
    sqlite3_str_appendall(sql, "ANALYZE;\n");
  table.sql = sqlite3_str_finish(sql);
  run_sql(table.db, "%s", table.sql);
  return table;
}

void close_random_table(struct random_table *table) {
  close_database(table->db);
  sqlite3_free(table->sql);
}

/* A query that is being drawn. */
struct draft {
  const struct random_table *table;
  uint64_t *seed;
  struct random_query query;
  sqlite3_str *sql;
  /* The column of the term that is being written, and the row from which it takes values. */
  const char *column;
  int row;
};

/* Rows at the two ends of the table give bounds that pass nearly all rows or nearly none. */
static int draw_row(const struct draft *draft) {
  int rows = draft->table->rows, near_end = 1 + (int)random_below(draft->seed, 200);
  uint64_t place = random_below(draft->seed, 4);
  return place == 0   ? near_end
         : place == 1 ? rows - near_end
                      : 1 + (int)random_below(draft->seed, (uint64_t)rows);
}

/* The nearest row at or before this one that has a value, if there is one. */
static int row_with_value(const struct draft *draft, int row) {
  return (int)query_integer(draft->table->db,
                            "SELECT ifnull((SELECT id FROM e NOT INDEXED WHERE id <= %d AND %s "
                            "NOTNULL ORDER BY id DESC LIMIT 1), 100)",
                            row, draft->column);
}

/* Takes the literal, which is from sqlite3_mprintf. */
static void append_parameter(struct draft *draft, char *literal) {
  CHECK(draft->query.parameter_count < MAX_PARAMETERS);
  draft->query.parameters[draft->query.parameter_count++] = literal;
  sqlite3_str_appendf(draft->sql, "?%d", draft->query.parameter_count);
}

static void append_value(struct draft *draft, int row) {
  row = row_with_value(draft, row);
  char *literal =
      query_text(draft->table->db, "SELECT quote(%s) FROM e WHERE id = %d", draft->column, row);
  uint64_t kind = random_below(draft->seed, 8);
  if (kind < 3) {
    append_parameter(draft, literal);
    return;
  }
  if (kind == 7)
    sqlite3_str_appendf(draft->sql, "(SELECT %s FROM e WHERE id = %d)", draft->column, row);
  else
    sqlite3_str_appendf(draft->sql, kind == 6 ? "(SELECT %s)" : "%s", literal);
  sqlite3_free(literal);
}

static void append_prefix_pattern(struct draft *draft, char wildcard) {
  char *text =
      query_text(draft->table->db, "SELECT substr(%s, 1, length(%s) - 2) FROM e WHERE id = %d",
                 draft->column, draft->column, row_with_value(draft, draft->row));
  sqlite3_str_appendf(draft->sql, "'%q%c'", text, wildcard);
  sqlite3_free(text);
}

/* In a template, $c is the column and $i a row's id. $v is the column's value in that row, $n in a
 * row soon after it, and $o in any other. $% and $* are patterns for values that start like $v. */
static void append_term(struct draft *draft, const char *column, const char *template) {
  draft->column = column;
  draft->row = draw_row(draft);
  for (const char *at = template; *at; at++) {
    if (*at != '$')
      sqlite3_str_appendchar(draft->sql, 1, *at);
    else if (*++at == 'c')
      sqlite3_str_appendall(draft->sql, column);
    else if (*at == 'i')
      sqlite3_str_appendf(draft->sql, "%d", draft->row);
    else if (*at == '%' || *at == '*')
      append_prefix_pattern(draft, *at);
    else
      append_value(draft, *at == 'o' ? draw_row(draft) : draft->row + (*at == 'n' ? 150 : 0));
  }
}

static void append_key_term(struct draft *draft) {
  static const char *const on_k[] = {"$c = $v",
                                     "$c = $v",
                                     "$c IS $v",
                                     "$c IN ($v, $o, $o)",
                                     "($c = $v OR $c = $o)",
                                     "$c IN (SELECT $c FROM e WHERE id BETWEEN $i AND $i + 20)"};
  static const char *const on_level[] = {"$c = 'info'", "$c = 'warn'", "$c = 'error'", "$c = $v",
                                         "$c IN ('warn', 'error')"};
  if (random_below(draft->seed, 2))
    append_term(draft, "k", PICK(draft->seed, on_k));
  else
    append_term(draft, "level", PICK(draft->seed, on_level));
}

static void append_other_term(struct draft *draft) {
  /* The last two need text. */
  static const char *const templates[] = {"$c = $v",
                                          "$c = $v",
                                          "$c > $v",
                                          "$c >= $v",
                                          "$c < $v",
                                          "$c <= $v",
                                          "$c BETWEEN $v AND $n",
                                          "$c >= $v AND $c < $o",
                                          "$c IN ($v, $o, $o)",
                                          "($c = $v OR $c = $o)",
                                          "$c <> $v",
                                          "$c IS NULL",
                                          "$c IS NOT NULL",
                                          "($c, id) > ($v, $i)",
                                          "$c LIKE $%",
                                          "$c GLOB $*"};
  static const char *const on_id[] = {"$c > $v", "$c < $v", "$c BETWEEN $v AND $n",
                                      "$c IN ($v, $o, $o)"};
  uint64_t choice = random_below(draft->seed, 6);
  int column = choice < 4 ? COLUMN_A : COLUMN_B;
  size_t count = COUNT(templates) - (draft->table->is_text[column] ? 0 : 2);
  sqlite3_str_appendall(draft->sql, " AND ");
  if (choice == 0)
    append_term(draft, "id", PICK(draft->seed, on_id));
  else
    append_term(draft, column_names[column], templates[random_below(draft->seed, count)]);
}

static void append_order_and_limit(struct draft *draft) {
  static const struct order {
    const char *sql;
    enum same_results same;
  } orders[] = {{"", SAME_COUNT},
                {"", SAME_COUNT},
                {" ORDER BY id", SAME_ROWS_IN_ORDER},
                {" ORDER BY id DESC", SAME_ROWS_IN_ORDER},
                {" ORDER BY a", SAME_VALUES_OF_A},
                {" ORDER BY a DESC", SAME_VALUES_OF_A},
                {" ORDER BY a, id", SAME_ROWS_IN_ORDER},
                {" ORDER BY a DESC, id DESC", SAME_ROWS_IN_ORDER},
                {" ORDER BY a, b", SAME_VALUES_OF_A},
                {" ORDER BY a COLLATE NOCASE", SAME_VALUES_OF_A},
                {" ORDER BY a NULLS LAST", SAME_VALUES_OF_A}};
  static const char *const limits[] = {"", " LIMIT 1", " LIMIT 50", " LIMIT 50",
                                       " LIMIT 50 OFFSET 1000"};
  const struct order *order = &PICK(draft->seed, orders);
  const char *limit = PICK(draft->seed, limits);
  sqlite3_str_appendf(draft->sql, "%s%s", order->sql, limit);
  draft->query.same = *limit || order->same == SAME_ROWS_IN_ORDER ? order->same : SAME_ROWS;
}

/* A text that is in one row, in 1% of them, in nearly all, or in none. */
static char *draw_text(const struct draft *draft) {
  static const char *const texts[] = {"order %lld ", "order %lld ", "timed out", "was paid",
                                      "refused"};
  const char *format = PICK(draft->seed, texts);
  return sqlite3_mprintf(format, draw_row(draft) * 7919LL);
}

struct random_query draw_query(const struct random_table *table, uint64_t *seed) {
  struct draft draft = {.table = table, .seed = seed, .sql = sqlite3_str_new(NULL)};
  char *text = random_below(seed, 4) == 0 ? draw_text(&draft) : NULL;
  if (text && random_below(seed, 4) > 0)
    sqlite3_str_appendall(draft.sql, "1");
  else
    append_key_term(&draft);
  for (uint64_t left = (random_below(seed, 5) + 1) / 2; left > 0; left--)
    append_other_term(&draft);
  bool counts = random_below(seed, 10) == 0;
  if (!counts)
    append_order_and_limit(&draft);
  const char *columns = counts ? "count(*)" : random_below(seed, 2) ? "*" : "id, a";
  char *rest = sqlite3_str_finish(draft.sql);
  char **sql = draft.query.sql;
  if (text) {
    sql[ON_BASE_TABLE] =
        sqlite3_mprintf("SELECT %s FROM e WHERE instr(lower(m), %Q) AND %s", columns, text, rest);
    sql[ON_SKIP_TABLE] = sqlite3_mprintf("SELECT %s FROM f(%Q) WHERE %s", columns, text, rest);
  } else {
    sql[ON_BASE_TABLE] = sqlite3_mprintf("SELECT %s FROM e WHERE %s", columns, rest);
    sql[ON_SKIP_TABLE] = sqlite3_mprintf("SELECT %s FROM f WHERE %s", columns, rest);
  }
  sqlite3_free(rest);
  sqlite3_free(text);
  return draft.query;
}

void free_query(struct random_query *query) {
  for (int side = 0; side < QUERY_SIDES; side++)
    sqlite3_free(query->sql[side]);
  for (int i = 0; i < query->parameter_count; i++)
    sqlite3_free(query->parameters[i]);
}
