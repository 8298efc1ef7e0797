#include "definition.h"

#include "../vtab/options.h"

#include <math.h>

#define DEFAULT_ZONE_ROWS 1024
#define MAX_ZONE_ROWS 65536
#define DEFAULT_ZONE_FP 0.001
#define LOWEST_ZONE_FP 1e-9
#define USAGE "bloom_skip(table, column, ...)"

static int copy_name(const char *token, char **name) {
  *name = bloom_unquote(token, bloom_token_end(token));
  return *name ? SQLITE_OK : SQLITE_NOMEM;
}

/* A trigger that other connections see must be in its table's schema, and so must what it writes.
 */
static int read_table(struct bloom_definition *definition, struct bloom_shadow *shadow,
                      const char *argument) {
  const char *name =
      *bloom_next_token(argument) == '.' ? bloom_next_token(bloom_next_token(argument)) : argument;
  if (!bloom_token_is_name(argument) || !bloom_token_is_name(name) ||
      *bloom_next_token(name) != '\0')
    return bloom_shadow_fail(
        shadow, SQLITE_ERROR,
        "the first argument must be a table's name, as in " USAGE ", got %!.40s", argument);
  char *schema = NULL;
  int rc = name == argument ? SQLITE_OK : copy_name(argument, &schema);
  if (schema && sqlite3_stricmp(schema, shadow->schema) != 0)
    rc = bloom_shadow_fail(shadow, SQLITE_ERROR,
                           "it must be in the schema of its table: create it as %!.40s.%!.40s",
                           schema, shadow->name);
  sqlite3_free(schema);
  return rc == SQLITE_OK ? copy_name(name, &definition->table) : rc;
}

static int read_skip_option(struct bloom_definition *definition, struct bloom_shadow *shadow,
                            const struct bloom_option *option) {
  double number = bloom_option_number(option);
  const char *rule = NULL;
  if (sqlite3_stricmp(option->name, "rows") == 0) {
    if (number >= 1 && number <= MAX_ZONE_ROWS && number == floor(number))
      definition->zone_rows = (int64_t)number;
    else
      rule = "rows must be a whole number from 1 to 65536";
  } else if (sqlite3_stricmp(option->name, "fp") == 0) {
    definition->fp = number;
    if (!(number >= LOWEST_ZONE_FP && number < 1))
      rule = "fp must be from 1e-9 to below 1 (0.01 is 1%)";
  } else if (sqlite3_stricmp(option->name, "refresh") == 0) {
    definition->is_manual = sqlite3_stricmp(option->value, "manual") == 0;
    if (!definition->is_manual && sqlite3_stricmp(option->value, "auto") != 0)
      rule = "refresh must be auto or manual";
  } else {
    return bloom_shadow_fail(shadow, SQLITE_ERROR,
                             "the options are rows=, fp= and refresh=, got %!.40s=", option->name);
  }
  return rule ? bloom_shadow_fail(shadow, SQLITE_ERROR, "%s, got %Q", rule, option->value)
              : SQLITE_OK;
}

/* The name inside substrings(...), or NULL. */
static const char *substrings_column(const char *argument) {
  const char *name = bloom_next_token(bloom_next_token(argument));
  bool is_call = bloom_token_is(argument, "substrings") && *bloom_next_token(argument) == '(' &&
                 bloom_token_is_name(name) && *bloom_next_token(name) == ')' &&
                 *bloom_next_token(bloom_next_token(name)) == '\0';
  return is_call ? name : NULL;
}

static int list_column(struct bloom_definition *definition, struct bloom_shadow *shadow,
                       const char *token) {
  if (definition->listed_count == BLOOM_MAX_LISTED)
    return bloom_shadow_fail(
        shadow, SQLITE_ERROR,
        "at most %d columns can be listed; put the rest in a second skip table", BLOOM_MAX_LISTED);
  return copy_name(token, &definition->listed[definition->listed_count++]);
}

static int list_key_column(struct bloom_definition *definition, struct bloom_shadow *shadow,
                           const char *argument) {
  if (!bloom_token_is_name(argument) || *bloom_next_token(argument) != '\0')
    return bloom_shadow_fail(shadow, SQLITE_ERROR,
                             "expected a column, substrings(column) or option=value, got %!.60s; "
                             "for an expression, add a generated column and list that",
                             argument);
  int rc = list_column(definition, shadow, argument);
  for (int i = 0; i < definition->key_count && rc == SQLITE_OK; i++) {
    if (sqlite3_stricmp(definition->listed[i], definition->listed[definition->key_count]) == 0)
      rc = bloom_shadow_fail(shadow, SQLITE_ERROR, "%!.40s is listed twice", argument);
  }
  definition->key_count = definition->listed_count;
  return rc;
}

int bloom_definition_read(struct bloom_definition *definition, struct bloom_shadow *shadow,
                          int argc, const char *const *argv) {
  const char *substrings = NULL;
  definition->zone_rows = DEFAULT_ZONE_ROWS;
  definition->fp = DEFAULT_ZONE_FP;
  int rc = argc > 0 ? read_table(definition, shadow, argv[0]) : SQLITE_OK;
  for (int i = 1; i < argc && rc == SQLITE_OK; i++) {
    struct bloom_option option;
    if (bloom_option_read(argv[i], &option))
      rc = read_skip_option(definition, shadow, &option);
    else if (!substrings_column(argv[i]))
      rc = list_key_column(definition, shadow, argv[i]);
    else if (!substrings)
      substrings = substrings_column(argv[i]);
    else
      rc = bloom_shadow_fail(shadow, SQLITE_ERROR,
                             "only one column can have substrings(); give %!.60s a skip table of "
                             "its own, or list a generated column that joins the two",
                             argv[i]);
  }
  if (rc == SQLITE_OK && substrings)
    rc = list_column(definition, shadow, substrings);
  if (rc == SQLITE_OK && definition->listed_count == 0)
    rc = bloom_shadow_fail(shadow, SQLITE_ERROR, "needs a table and a column, as in " USAGE);
  return rc;
}

void bloom_definition_free(struct bloom_definition *definition) {
  sqlite3_free(definition->table);
  for (int i = 0; i < definition->listed_count; i++)
    sqlite3_free(definition->listed[i]);
}
