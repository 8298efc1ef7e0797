/* JSON results. Their text is the same on every SQLite, as an index may be built on it. */
#ifndef BLOOM_HOST_JSON_H
#define BLOOM_HOST_JSON_H

#include "text.h"

static inline const char *bloom_json_boolean(bool value) {
  return value ? "true" : "false";
}

/* Appends twelve significant digits, always with a point, or null if the number is not finite.
 * Never give SQLite's printf a real for a result: its versions round differently. */
BLOOM_LOCAL void bloom_json_real(sqlite3_str *json, double real);

/* Appends any text as a string, quoted and escaped, or null for NULL. */
BLOOM_LOCAL void bloom_json_string(sqlite3_str *json, const char *text);

/* bloom_text_return, with the mark that makes SQLite's JSON functions nest the result instead of
 * quoting it. The function must be registered with BLOOM_RETURNS_JSON. */
BLOOM_LOCAL void bloom_json_return(sqlite3_context *context, sqlite3_str *json);

/* SQLITE_RESULT_SUBTYPE, which headers before 3.45 lack. Hosts before 3.45 ignore it. */
#define BLOOM_RETURNS_JSON 0x001000000

#endif
