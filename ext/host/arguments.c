/* Validates the arguments of SQL functions, and words their errors. */
#include "arguments.h"

#include "../core/number.h"
#include "function.h"

#include <math.h>
#include <stdarg.h>

/* Enough to plan for BLOOM_MAX_KEYS at any rate. */
#define MAX_BITS 1e17
#define DEFAULT_FP 0.01

void bloom_fail(sqlite3_context *context, const char *format, ...) {
  char message[512];
  sqlite3_snprintf(sizeof message, message, "%s: ", bloom_function_of(context)->name);
  size_t used = strlen(message);
  va_list arguments;
  va_start(arguments, format);
  sqlite3_vsnprintf((int)(sizeof message - used), message + used, format, arguments);
  va_end(arguments);
  sqlite3_result_error(context, message, -1);
}

/* Reads an INTEGER, a REAL or numeric text. Anything else gives NaN, which fails every range check.
 *
 * Do not use sqlite3_value_numeric_type here. It changes the value for later rows, and calling it
 * on a copy crashes SQLite 3.52 and 3.53. */
static bool number_argument(sqlite3_context *context, sqlite3_value *from, double *number) {
  struct bloom_value value;
  struct bloom_number parsed;
  if (!bloom_read_value(from, &value)) {
    sqlite3_result_error_nomem(context);
    return false;
  }
  bool numeric = value.type == BLOOM_INTEGER || value.type == BLOOM_REAL ||
                 (value.type == BLOOM_TEXT && bloom_parse_number(value.bytes, value.size, &parsed));
  *number = numeric ? sqlite3_value_double(from) : (double)NAN;
  return true;
}

bool bloom_n_argument(sqlite3_context *context, sqlite3_value *value, uint64_t *n) {
  double number;
  if (!number_argument(context, value, &number))
    return false;
  if (!(number >= 0 && number <= (double)BLOOM_MAX_KEYS)) {
    bloom_fail(context, "n must be a number of keys from 0 to 1e15, got %s",
               bloom_show(value).text);
    return false;
  }
  *n = (uint64_t)fmax(1, ceil(number));
  return true;
}

static bool whole_argument(sqlite3_context *context, sqlite3_value *value, const char *name,
                           double low, double high, uint64_t *whole) {
  double number;
  if (!number_argument(context, value, &number))
    return false;
  if (!(number >= low && number <= high && number == floor(number))) {
    bloom_fail(context, "%s must be a whole number from %g to %g, got %s", name, low, high,
               bloom_show(value).text);
    return false;
  }
  *whole = (uint64_t)number;
  return true;
}

bool bloom_bits_argument(sqlite3_context *context, sqlite3_value *value, uint64_t *bits) {
  return whole_argument(context, value, "bits", BLOOM_WORD_BITS, MAX_BITS, bits);
}

bool bloom_hashes_argument(sqlite3_context *context, sqlite3_value *value, unsigned *hashes) {
  uint64_t whole;
  if (!whole_argument(context, value, "hashes", 1, BLOOM_MAX_HASHES, &whole))
    return false;
  *hashes = (unsigned)whole;
  return true;
}

bool bloom_collation_argument(sqlite3_context *context, sqlite3_value *value,
                              enum bloom_collation *collation) {
  struct bloom_value name;
  if (!bloom_read_value(value, &name)) {
    sqlite3_result_error_nomem(context);
    return false;
  }
  const char *text = (const char *)name.bytes;
  if (name.type == BLOOM_TEXT && strlen(text) == name.size &&
      bloom_collation_named(text, collation))
    return true;
  bloom_fail(context, "collation must be " BLOOM_COLLATION_NAMES ", got %s",
             bloom_show(value).text);
  return false;
}

static bool rate_is_deliverable(sqlite3_context *context, uint64_t n, double fp) {
  if (fp >= bloom_lowest_rate(n))
    return true;
  /* Round the bound up, so that a user who copies it from the message gets no second error. */
  bloom_fail(context,
             "fp must be at least %.3g for n = %llu (the limit of a 64-bit hash), got %.9g",
             bloom_lowest_rate(n) * 1.006, (sqlite3_uint64)n, fp);
  return false;
}

/* True for an n that was probably meant as the rate. */
static bool looks_like_rate(sqlite3_value *n) {
  double number = sqlite3_value_double(n);
  return number > 0 && number < 1;
}

bool bloom_plan_arguments(sqlite3_context *context, int argc, sqlite3_value **argv,
                          bool n_may_be_null, struct bloom_header *header) {
  *header = (struct bloom_header){0};
  bool has_n = argc > 0 && (!n_may_be_null || sqlite3_value_type(argv[0]) != SQLITE_NULL);
  double fp = DEFAULT_FP;
  if ((has_n && !bloom_n_argument(context, argv[0], &header->n)) ||
      (argc > 1 && !number_argument(context, argv[1], &fp)))
    return false;
  if (argc == 1 && looks_like_rate(argv[0])) {
    bloom_fail(context,
               "n must be a number of keys, got %s; the order is bloom_build(key, n, fp), "
               "and n may be NULL",
               bloom_show(argv[0]).text);
    return false;
  }
  if (!(fp > 0 && fp < 1)) {
    bloom_fail(context, "fp must be between 0 and 1 (0.01 is 1%%), got %s%s",
               bloom_show(argv[1]).text,
               looks_like_rate(argv[0]) && fp >= 1 ? "; n comes before fp" : "");
    return false;
  }
  if (!rate_is_deliverable(context, has_n ? header->n : 1, fp))
    return false;
  header->fp = bloom_rate_from_real(fp);
  return argc < 3 || bloom_collation_argument(context, argv[2], &header->collation);
}

bool bloom_plan_shape(sqlite3_context *context, struct bloom_header *header) {
  if (!rate_is_deliverable(context, header->n, bloom_rate_to_real(header->fp)))
    return false;
  header->shape = bloom_shape_for_rate(header->n, header->fp);
  return true;
}

static bool is_filter(sqlite3_value *from) {
  struct bloom_value value;
  struct bloom_header header;
  return bloom_read_value(from, &value) && value.type == BLOOM_BLOB &&
         bloom_parse(value.bytes, value.size, &header) == BLOOM_VALID;
}

bool bloom_filter_argument(sqlite3_context *context, sqlite3_value *value, sqlite3_value *key,
                           struct bloom_filter *filter) {
  struct bloom_message why;
  int rc = bloom_read_filter(value, filter, &why);
  if (rc == SQLITE_NOMEM)
    sqlite3_result_error_nomem(context);
  else if (rc != SQLITE_OK && key && is_filter(key))
    bloom_fail(context, "the arguments are swapped: the filter comes before the key, got %s first",
               bloom_show(value).text);
  else if (rc != SQLITE_OK)
    bloom_fail(context, "%s", why.text);
  return rc == SQLITE_OK;
}
