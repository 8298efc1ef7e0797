/* Runs statements with their parameters, and compares the rows that they give. */
#include "model.h"
#include "seal.h"

enum { MAX_PARAMETERS = 256, ROWS_SHOWN = 40 };

bool is_tracing;

static struct {
  sqlite3_value *value; /* or, if NULL: */
  char *utf8;
  int size;
} parameters[MAX_PARAMETERS];
static int parameter_count;

void trace(const char *sql) {
  if (is_tracing)
    printf("%s;\n", sql);
}

void run_on_both(const char *sql) {
  trace(sql);
  run_sql(model.db, "%s", sql);
  run_sql(model.twin, "%s", sql);
}

const char *parameter(const char *expression) {
  CHECK(parameter_count < MAX_PARAMETERS);
  sqlite3_stmt *statement = prepare(model.twin, "SELECT %s", expression);
  CHECK(sqlite3_step(statement) == SQLITE_ROW);
  parameters[parameter_count++].value = sqlite3_value_dup(sqlite3_column_value(statement, 0));
  sqlite3_finalize(statement);
  trace(text("-- ?%d is %s", parameter_count, expression));
  return text("?%d", parameter_count);
}

const char *text_parameter(const void *utf8, int size) {
  CHECK(parameter_count < MAX_PARAMETERS);
  char *copy = sqlite3_malloc(size + 1);
  CHECK(copy);
  memcpy(copy, utf8, (size_t)size);
  parameters[parameter_count].utf8 = copy;
  parameters[parameter_count++].size = size;
  trace(text("-- ?%d is the UTF-8 of %s", parameter_count, text_literal(utf8, size)));
  return text("?%d", parameter_count);
}

void bind_parameters(sqlite3_stmt *statement) {
  for (int i = 0; i < parameter_count && i < sqlite3_bind_parameter_count(statement); i++) {
    int rc = parameters[i].value ? sqlite3_bind_value(statement, i + 1, parameters[i].value)
                                 : sqlite3_bind_text(statement, i + 1, parameters[i].utf8,
                                                     parameters[i].size, SQLITE_STATIC);
    CHECK(rc == SQLITE_OK);
  }
}

void forget_parameters(void) {
  for (int i = 0; i < parameter_count; i++) {
    sqlite3_value_free(parameters[i].value);
    sqlite3_free(parameters[i].utf8);
  }
  memset(parameters, 0, sizeof parameters[0] * (size_t)parameter_count);
  parameter_count = 0;
}

uint64_t hash_row(sqlite3_stmt *statement) {
  uint64_t hash = 0;
  for (int i = 0; i < sqlite3_column_count(statement); i++) {
    int type = sqlite3_column_type(statement, i);
    hash += (uint64_t)type;
    if (type == SQLITE_INTEGER) {
      int64_t integer = sqlite3_column_int64(statement, i);
      hash = XXH64(&integer, sizeof integer, hash);
    } else if (type == SQLITE_FLOAT) {
      double real = sqlite3_column_double(statement, i);
      hash = XXH64(&real, sizeof real, hash);
    } else {
      /* As a BLOB, text comes in the database's encoding, with nothing repaired. */
      const void *bytes = sqlite3_column_blob(statement, i);
      hash = bytes ? XXH64(bytes, (size_t)sqlite3_column_bytes(statement, i), hash) : hash * 31;
    }
  }
  return hash;
}

static int hash_rows(sqlite3_stmt *statement, bool is_ordered, uint64_t *hash) {
  int rows = 0;
  bind_parameters(statement);
  for (*hash = 0; sqlite3_step(statement) == SQLITE_ROW; rows++)
    *hash = *hash * (is_ordered ? 1000003 : 1) + hash_row(statement);
  if (sqlite3_reset(statement) != SQLITE_OK)
    die("%s: %s", sqlite3_sql(statement), sqlite3_errmsg(sqlite3_db_handle(statement)));
  return rows;
}

static void show_rows(sqlite3_stmt *statement, int rows) {
  char *sql = sqlite3_expanded_sql(statement);
  fprintf(stderr, "%s\n  gives %d rows:", sql, rows);
  sqlite3_free(sql);
  for (int i = 0; i < ROWS_SHOWN && sqlite3_step(statement) == SQLITE_ROW; i++) {
    const unsigned char *first = sqlite3_column_text(statement, 0);
    fprintf(stderr, " %s", first ? (const char *)first : "NULL");
  }
  fputc('\n', stderr);
}

int expect_same_rows(sqlite3_stmt *actual, sqlite3_stmt *expected, bool is_ordered) {
  uint64_t actual_hash, expected_hash;
  int actual_rows = hash_rows(actual, is_ordered, &actual_hash);
  int expected_rows = hash_rows(expected, is_ordered, &expected_hash);
  if (actual_rows != expected_rows || actual_hash != expected_hash) {
    show_rows(actual, actual_rows);
    show_rows(expected, expected_rows);
    die("the rows differ");
  }
  return actual_rows;
}

int compare_queries(const char *sql, sqlite3 *oracle, const char *oracle_sql, bool is_ordered) {
  trace(text("-- %s", sql));
  sqlite3_stmt *actual = prepare(model.db, "%s", sql);
  sqlite3_stmt *expected = prepare(oracle, "%s", oracle_sql);
  int rows = expect_same_rows(actual, expected, is_ordered);
  sqlite3_finalize(actual);
  sqlite3_finalize(expected);
  return rows;
}

static const char *name_table(const char *sql, const char *table, const char *suffix) {
  const int alias = (int)strlen(" AS s");
  const char *done = "";
  for (const char *at; (at = strchr(sql, '@')) != NULL; sql = at + 1 + alias)
    done = text("%s%.*s%s%.*s%s", done, (int)(at - sql), sql, table, alias, at + 1, suffix);
  return text("%s%s", done, sql);
}

const char *on_skip(const char *sql) {
  return name_table(sql, model.skip, "");
}

const char *on_base(const char *sql) {
  return name_table(sql, model.table, " NOT INDEXED");
}
