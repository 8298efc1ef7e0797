#include "support.h"

#include <stdarg.h>

const char *bloom_library = "./bloom";

void die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  exit(1);
}

sqlite3 *open_database(const char *path) {
  sqlite3 *db;
  char *error = NULL;
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI;
  CHECK(sqlite3_open_v2(path, &db, flags, NULL) == SQLITE_OK);
  CHECK(sqlite3_enable_load_extension(db, 1) == SQLITE_OK);
  if (sqlite3_load_extension(db, bloom_library, NULL, &error) != SQLITE_OK)
    die("loading %s: %s", bloom_library, error);
  return db;
}

void close_database(sqlite3 *db) {
  CHECK(sqlite3_close(db) == SQLITE_OK);
}

/* Declares `sql`, formatted from the function's variable arguments. */
#define FORMAT_SQL(sql, format)                                                                    \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  char *const sql = sqlite3_vmprintf(format, arguments);                                           \
  va_end(arguments);                                                                               \
  CHECK(sql)

int try_sql(sqlite3 *db, const char *format, ...) {
  FORMAT_SQL(sql, format);
  int rc = sqlite3_exec(db, sql, NULL, NULL, NULL);
  sqlite3_free(sql);
  return rc;
}

void run_sql(sqlite3 *db, const char *format, ...) {
  FORMAT_SQL(sql, format);
  if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK)
    die("%s: %s", sql, sqlite3_errmsg(db));
  sqlite3_free(sql);
}

sqlite3_stmt *prepare(sqlite3 *db, const char *format, ...) {
  FORMAT_SQL(sql, format);
  sqlite3_stmt *statement;
  if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
    die("%s: %s", sql, sqlite3_errmsg(db));
  sqlite3_free(sql);
  return statement;
}

char *query_text(sqlite3 *db, const char *format, ...) {
  FORMAT_SQL(sql, format);
  sqlite3_stmt *statement = prepare(db, "%s", sql);
  sqlite3_str *text = sqlite3_str_new(NULL);
  const char *comma = "";
  while (sqlite3_step(statement) == SQLITE_ROW) {
    for (int i = 0; i < sqlite3_column_count(statement); i++, comma = ",")
      sqlite3_str_appendf(text, "%s%s", comma, sqlite3_column_text(statement, i));
  }
  if (sqlite3_finalize(statement) != SQLITE_OK)
    die("%s: %s", sql, sqlite3_errmsg(db));
  sqlite3_free(sql);
  return sqlite3_mprintf("%z", sqlite3_str_finish(text));
}

int64_t query_integer(sqlite3 *db, const char *format, ...) {
  FORMAT_SQL(sql, format);
  char *text = query_text(db, "%s", sql);
  char *end;
  int64_t value = strtoll(text, &end, 10);
  if (end == text || *end)
    die("%s: expected an integer, got '%s'", sql, text);
  sqlite3_free(text);
  sqlite3_free(sql);
  return value;
}

void expect_text(sqlite3 *db, const char *expected, const char *format, ...) {
  FORMAT_SQL(sql, format);
  char *actual = query_text(db, "%s", sql);
  if (strcmp(actual, expected) != 0)
    die("%s\nexpected: %.500s\n     got: %.500s", sql, expected, actual);
  sqlite3_free(actual);
  sqlite3_free(sql);
}

uint64_t random_below(uint64_t *seed, uint64_t bound) {
  *seed = *seed * UINT64_C(6364136223846793005) + 1;
  return (*seed >> 24) % bound;
}
