/* Builds JSON results. A user may index one, so its text must be the same on every SQLite. */
#ifndef BLOOM_HOST_JSON_H
#define BLOOM_HOST_JSON_H

#include "text.h"

static inline const char *bloom_json_boolean(bool value) {
  return value ? "true" : "false";
}

/* Appends a number with twelve significant digits and a decimal point, or null if it is not finite.
 * Use this in results instead of SQLite's printf, whose rounding differs between versions. */
BLOOM_LOCAL void bloom_json_real(sqlite3_str *json, double real);

/* Appends any text as a string, quoted and escaped, or null for NULL. */
BLOOM_LOCAL void bloom_json_string(sqlite3_str *json, const char *text);

/* Like bloom_text_return, but sets the JSON subtype, so that SQLite's JSON functions nest the
 * result instead of quoting it. The function must be registered with BLOOM_RETURNS_JSON. */
BLOOM_LOCAL void bloom_json_return(sqlite3_context *context, sqlite3_str *json);

/* SQLITE_RESULT_SUBTYPE, which headers before 3.45 lack. Hosts before 3.45 ignore it. */
#define BLOOM_RETURNS_JSON 0x001000000

#endif
