/* Builds text results with SQLite's printf, which ignores the locale. */
#ifndef BLOOM_HOST_TEXT_H
#define BLOOM_HOST_TEXT_H

#include "api.h"

static inline sqlite3_str *bloom_text_start(sqlite3_context *context) {
  return sqlite3_str_new(sqlite3_context_db_handle(context));
}

/* Frees `text` and makes it the function's result. If building it failed, sets that error
 * instead. */
static inline void bloom_text_return(sqlite3_context *context, sqlite3_str *text) {
  int rc = sqlite3_str_errcode(text);
  char *result = sqlite3_str_finish(text);
  if (rc == SQLITE_OK && result) {
    sqlite3_result_text(context, result, -1, sqlite3_free);
    return;
  }
  sqlite3_free(result);
  if (rc == SQLITE_TOOBIG)
    sqlite3_result_error_toobig(context);
  else
    sqlite3_result_error_nomem(context);
}

#endif
