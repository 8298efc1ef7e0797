/* The SQL function bloom_json_contains(doc, pattern). */
#include "../host/arguments.h"
#include "json.h"

#define PATTERN_ARGUMENT 1

/* The reader is kept as auxiliary data, so that its statements end with the user's statement and
 * never stop sqlite3_close. SQLite keeps data under a negative index even if no argument is
 * constant. It does not document that, and only speed depends on it. This index spells "BLMJ". */
#define READER_INDEX (-0x424C4D4A)

static void close_kept_reader(void *reader) {
  bloom_json_reader_close(reader);
}

static void free_kept_pattern(void *pattern) {
  bloom_json_pattern_free(pattern);
}

void bloom_sql_json_contains(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  struct bloom_json_reader *kept_reader = sqlite3_get_auxdata(context, READER_INDEX);
  struct bloom_json_pattern *kept_pattern = sqlite3_get_auxdata(context, PATTERN_ARGUMENT);
  struct bloom_json_reader *reader =
      kept_reader ? kept_reader : bloom_json_reader_open(sqlite3_context_db_handle(context));
  struct bloom_json_pattern *pattern = kept_pattern;
  struct bloom_message why;
  bool contains = false;

  int rc = reader ? SQLITE_OK : SQLITE_NOMEM;
  if (rc == SQLITE_OK && !pattern)
    rc = bloom_json_pattern_compile(reader, argv[PATTERN_ARGUMENT], &pattern, &why);
  if (rc == SQLITE_OK)
    rc = bloom_json_contains(reader, argv[0], pattern, &contains, &why);

  if (rc == SQLITE_NOMEM) {
    sqlite3_result_error_nomem(context);
  } else if (rc != SQLITE_OK) {
    bloom_fail(context, "%s", why.text);
    sqlite3_result_error_code(context, rc);
  } else if (pattern && sqlite3_value_type(argv[0]) != SQLITE_NULL) {
    sqlite3_result_int(context, contains);
  }

  /* SQLite may destroy either at once, so this comes last. */
  if (pattern && !kept_pattern)
    sqlite3_set_auxdata(context, PATTERN_ARGUMENT, pattern, free_kept_pattern);
  if (reader && !kept_reader)
    sqlite3_set_auxdata(context, READER_INDEX, reader, close_kept_reader);
}
