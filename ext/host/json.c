/* Writes numbers and strings as JSON. */
#include "json.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define REAL_DIGITS 12
#define JSON_SUBTYPE 'J'

#ifdef SQLITE_RESULT_SUBTYPE
_Static_assert(BLOOM_RETURNS_JSON == SQLITE_RESULT_SUBTYPE, "the flag is SQLite's");
#endif

/* A non-negative number, rounded to the form d.ddd * 10^exponent. */
struct rounded_real {
  char digits[REAL_DIGITS];
  int count; /* without trailing zeros, but at least 1 */
  int exponent;
};

/* C's printf rounds exactly, but its decimal point depends on the locale, so take only its
 * digits. */
static struct rounded_real round_real(double magnitude) {
  char text[REAL_DIGITS + 32];
  (void)snprintf(text, sizeof text, "%.*e", REAL_DIGITS - 1, magnitude);
  const char *mark = strrchr(text, 'e');
  struct rounded_real real = {{text[0]}, REAL_DIGITS, (int)strtol(mark + 1, NULL, 10)};
  memcpy(real.digits + 1, mark - (REAL_DIGITS - 1), REAL_DIGITS - 1);
  while (real.count > 1 && real.digits[real.count - 1] == '0')
    real.count--;
  return real;
}

void bloom_json_real(sqlite3_str *json, double real) {
  if (!(fabs(real) <= DBL_MAX)) { /* MinGW's isfinite gives a conversion warning */
    sqlite3_str_appendall(json, "null");
    return;
  }
  struct rounded_real rounded = round_real(fabs(real));
  bool is_plain = rounded.exponent >= -4 && rounded.exponent < REAL_DIGITS;
  int whole = is_plain ? rounded.exponent + 1 : 1; /* the digits before the point */
  sqlite3_str_appendall(json, real < 0 ? "-" : "");
  if (whole <= 0)
    sqlite3_str_appendf(json, "0.%.*s%.*s", -whole, "000", rounded.count, rounded.digits);
  else if (whole >= rounded.count)
    sqlite3_str_appendf(json, "%.*s.0", whole, rounded.digits);
  else
    sqlite3_str_appendf(json, "%.*s.%.*s", whole, rounded.digits, rounded.count - whole,
                        rounded.digits + whole);
  if (!is_plain)
    sqlite3_str_appendf(json, "e%+03d", rounded.exponent);
}

void bloom_json_string(sqlite3_str *json, const char *text) {
  if (!text) {
    sqlite3_str_appendall(json, "null");
    return;
  }
  sqlite3_str_appendall(json, "\"");
  for (; *text; text++) {
    if ((unsigned char)*text < ' ')
      sqlite3_str_appendf(json, "\\u%04x", *text);
    else if (*text == '"' || *text == '\\')
      sqlite3_str_appendf(json, "\\%c", *text);
    else
      sqlite3_str_append(json, text, 1);
  }
  sqlite3_str_appendall(json, "\"");
}

void bloom_json_return(sqlite3_context *context, sqlite3_str *json) {
  bloom_text_return(context, json);
  sqlite3_result_subtype(context, JSON_SUBTYPE);
}
