/* Listing a connection's running writes, and reading which table a statement writes. */
#include "running.h"

#include "tokens.h"

/* The next token of this statement, with all that stands in parentheses taken as its last one. */
static const char *next_outer_token(const char *at) {
  int depth = 0;
  do {
    at = bloom_next_token(at);
    depth += (*at == '(') - (*at == ')');
  } while (*at && depth > 0);
  return *at == ';' ? "" : at;
}

static bool is_any_word(const char *token, const char *const *words) {
  while (*words && !bloom_token_is(token, *words))
    words++;
  return *words != NULL;
}

/* RETURNING works as a trigger does, so SQLite collects the rows first. */
static bool may_insert_several_rows(const char *at) {
  bool may = false;
  for (bool is_in_values = false; *at; at = next_outer_token(at)) {
    if (bloom_token_is(at, "RETURNING"))
      return false;
    may |=
        bloom_token_is(at, "FROM") || bloom_token_is(at, "UNION") || (is_in_values && *at == ',');
    is_in_values = bloom_token_is(at, "VALUES") || (is_in_values && *at == ')');
  }
  return may;
}

bool bloom_sql_writes(const char *sql, const char *schema, const char *table,
                      enum bloom_write_form form) {
  for (const char *at = bloom_skip_space(sql); *at; at = bloom_next_token(at)) {
    if (!bloom_token_is(at, "INTO") &&
        !(form == BLOOM_INSERT_OR_UPDATE && bloom_token_is(at, "UPDATE")))
      continue;
    const char *name = bloom_next_token(at);
    if (bloom_token_is(name, "OR"))
      name = bloom_next_token(bloom_next_token(name));
    bool has_schema = *bloom_next_token(name) == '.';
    if (has_schema && !bloom_token_names(name, schema))
      continue;
    if (has_schema)
      name = bloom_next_token(bloom_next_token(name));
    if (bloom_token_names(name, table) &&
        (form == BLOOM_INSERT_OR_UPDATE || may_insert_several_rows(name)))
      return true;
  }
  return false;
}

int bloom_count_running_statements(sqlite3 *db) {
  int count = 0;
  for (sqlite3_stmt *it = sqlite3_next_stmt(db, NULL); it; it = sqlite3_next_stmt(db, it))
    count += sqlite3_stmt_busy(it) != 0;
  return count;
}

static const char *text_of_running_write(sqlite3_stmt *statement) {
  return sqlite3_stmt_busy(statement) && !sqlite3_stmt_readonly(statement) ? sqlite3_sql(statement)
                                                                           : NULL;
}

int bloom_count_running_writes_to(sqlite3 *db, const char *schema, const char *table,
                                  enum bloom_write_form form) {
  int count = 0;
  for (sqlite3_stmt *it = sqlite3_next_stmt(db, NULL); it; it = sqlite3_next_stmt(db, it)) {
    const char *sql = text_of_running_write(it);
    count += sql && (!table || bloom_sql_writes(sql, schema, table, form));
  }
  return count;
}

int bloom_count_running_writes(sqlite3 *db) {
  return bloom_count_running_writes_to(db, NULL, NULL, BLOOM_INSERT_OR_UPDATE);
}

/* A name before the FROM, or before the INTO, may be a column's or a WITH clause's. */
static bool insert_starts_from(const char *at, const char *table, bool replaces) {
  static const char *const ruling_out[] = {"UNION", "LEFT", "RIGHT", "FULL", "UPDATE", NULL};
  static const char *const ending_from[] = {"WHERE", "GROUP", "ORDER", "LIMIT", NULL};
  bool is_past_into = false;
  bool is_in_from = false;
  bool is_joined = false;
  for (const char *before = ""; *at; before = at, at = next_outer_token(at)) {
    bool is_table = bloom_token_names(at, table);
    if (is_any_word(at, ruling_out) || (!is_past_into && is_table))
      return false;
    if (!is_past_into && (bloom_token_is(before, "OR") || bloom_token_is(at, "REPLACE")))
      replaces = bloom_token_is(at, "REPLACE");
    is_past_into |= bloom_token_is(at, "INTO");
    is_in_from = bloom_token_is(at, "FROM") ? !bloom_token_is(before, "DISTINCT")
                                            : is_in_from && !is_any_word(at, ending_from);
    is_joined |= is_in_from && is_table &&
                 (bloom_token_is(before, "FROM") || bloom_token_is(before, "JOIN") ||
                  *before == ',' || *before == '.');
  }
  return is_joined && !replaces;
}

bool bloom_running_insert_starts_from(sqlite3 *db, const char *table, bool replaces) {
  bool starts_from = false;
  for (sqlite3_stmt *it = sqlite3_next_stmt(db, NULL); it; it = sqlite3_next_stmt(db, it)) {
    const char *sql = text_of_running_write(it);
    starts_from |= sql && insert_starts_from(bloom_skip_space(sql), table, replaces);
  }
  return starts_from && bloom_count_running_writes(db) == 1;
}
