/* Sorts a virtual table's arguments into options and positional ones, and reads them. */
#include "options.h"

#include "../core/number.h"
#include "tokens.h"

#include <math.h>

/* A longer name or value is cut short, and then matches nothing. */
#define OPTION_TEXT_SIZE 48

struct option_parser {
  const struct bloom_options *options;
  void *table;
  struct bloom_shadow *shadow;
  bool refuses_repeats;
  const char *values[BLOOM_MAX_OPTIONS]; /* as they were typed, or NULL */
  int first_rc;
  struct bloom_message first_why;
};

static void keep_first_error(struct option_parser *parser, int rc) {
  if (rc == SQLITE_OK || (parser->first_rc != SQLITE_OK && rc != SQLITE_NOMEM))
    return;
  parser->first_rc = rc;
  parser->first_why = parser->shadow->why;
}

static int sort_argument(struct option_parser *parser, const char *argument) {
  const struct bloom_options *options = parser->options;
  const char *equals = bloom_next_token(argument);
  if (*equals != '=' && options->read_positional)
    return options->read_positional(parser->table, parser->shadow, argument);
  char name[OPTION_TEXT_SIZE];
  bloom_copy_unquoted(name, sizeof name, argument, bloom_token_end(argument));
  for (size_t i = 0; i < options->count && *equals == '='; i++) {
    if (sqlite3_stricmp(name, options->list[i].name) != 0)
      continue;
    if (parser->values[i] && parser->refuses_repeats)
      return bloom_shadow_fail(parser->shadow, SQLITE_ERROR, "%s is given twice",
                               options->list[i].name);
    parser->values[i] = bloom_skip_space(equals + 1);
    return SQLITE_OK;
  }
  return bloom_shadow_fail(parser->shadow, SQLITE_ERROR, "%s, got %!.60s", options->usage,
                           argument);
}

/* A comma too few or too many can put a secret's digits in any argument, so if any argument
 * mentions the secret option, an error quotes none. Otherwise an unknown option may be that one
 * misspelt, so an error quotes only its name.
 */
static void hide_secret(char *error, const char *pattern, int argc, const char *const *argv) {
  char *quoted = strstr(error, ", got ");
  char *equals = quoted ? strchr(quoted, '=') : NULL;
  if (equals)
    equals[1] = '\0';
  for (int i = 0; i < argc && quoted; i++) {
    if (sqlite3_strlike(pattern, argv[i], 0) == 0)
      *quoted = '\0';
  }
}

int bloom_options_read(const struct bloom_options *options, void *table,
                       struct bloom_shadow *shadow, bool create, int argc,
                       const char *const *argv) {
  BLOOM_ASSERT(options->count <= BLOOM_MAX_OPTIONS);
  struct option_parser parser = {options, table, shadow, .refuses_repeats = create};
  for (int i = 0; i < argc; i++)
    keep_first_error(&parser, sort_argument(&parser, argv[i]));
  for (size_t i = 0; i < options->count; i++) {
    const char *typed = parser.values[i] ? parser.values[i] : options->list[i].default_value;
    if (!typed)
      continue;
    char value[OPTION_TEXT_SIZE];
    bloom_copy_unquoted(value, sizeof value, typed, typed + strlen(typed));
    keep_first_error(&parser, options->list[i].read(table, shadow, value));
  }
  if (options->secret_pattern)
    hide_secret(parser.first_why.text, options->secret_pattern, argc, argv);
  shadow->why = parser.first_why;
  return parser.first_rc;
}

double bloom_option_number(const char *value) {
  struct bloom_number number;
  size_t size = strlen(value);
  if (size + 1 == OPTION_TEXT_SIZE || !bloom_parse_number((const uint8_t *)value, size, &number))
    return (double)NAN;
  double digits = 0;
  for (const uint8_t *at = number.first; at < number.end; at++)
    digits = *at == '.' ? digits : digits * 10 + (*at - '0');
  double scale = pow(10, fabs((double)number.exponent));
  double magnitude = number.exponent < 0 ? digits / scale : digits * scale;
  return number.negative ? -magnitude : magnitude;
}
