/* Reading the arguments of CREATE VIRTUAL TABLE ... USING bloom_skip. */
#include "../vtab/tokens.h"
#include "skip.h"

#include <math.h>

#define MAX_ZONE_ROWS 65536
#define LOWEST_ZONE_FP 1e-9
#define USAGE "bloom_skip(table, column, ...)"

static int copy_name(const char *token, char **name) {
  *name = bloom_unquote(token, bloom_token_end(token));
  return *name ? SQLITE_OK : SQLITE_NOMEM;
}

/* A skip table must be in its table's schema: a trigger can write only to its own. */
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

static struct bloom_definition *definition_of(void *table) {
  return &bloom_skip_of(table)->tracker.definition;
}

static int refuse_skip_option(struct bloom_shadow *shadow, const char *rule, const char *value) {
  return bloom_shadow_fail(shadow, SQLITE_ERROR, "%s, got %Q", rule, value);
}

static int read_zone_rows(void *table, struct bloom_shadow *shadow, const char *value) {
  double rows = bloom_option_number(value);
  if (!(rows >= 1 && rows <= MAX_ZONE_ROWS && rows == floor(rows)))
    return refuse_skip_option(shadow, "rows must be a whole number from 1 to 65536", value);
  definition_of(table)->zone_rows = (int64_t)rows;
  return SQLITE_OK;
}

static int read_skip_fp(void *table, struct bloom_shadow *shadow, const char *value) {
  double fp = bloom_option_number(value);
  if (!(fp >= LOWEST_ZONE_FP && fp < 1))
    return refuse_skip_option(shadow, "fp must be from 1e-9 to below 1 (0.01 is 1%)", value);
  definition_of(table)->fp = fp;
  return SQLITE_OK;
}

static int read_refresh_mode(void *table, struct bloom_shadow *shadow, const char *value) {
  bool is_manual = sqlite3_stricmp(value, "manual") == 0;
  if (!is_manual && sqlite3_stricmp(value, "auto") != 0)
    return refuse_skip_option(shadow, "refresh must be auto or manual", value);
  definition_of(table)->is_manual = is_manual;
  return SQLITE_OK;
}

/* The first argument is the base table, and the others are columns. */
static int read_table_or_column(void *table, struct bloom_shadow *shadow, const char *argument) {
  struct bloom_definition *definition = definition_of(table);
  return definition->table ? bloom_list_column(definition, shadow, argument)
                           : read_table(definition, shadow, argument);
}

const struct bloom_options *bloom_skip_options(void) {
  static const struct bloom_option list[] = {{"rows", "1024", read_zone_rows},
                                             {"fp", "5e-6", read_skip_fp},
                                             {"refresh", "auto", read_refresh_mode}};
  static const struct bloom_options options = {
      list, BLOOM_COUNT(list),
      "the options are rows=, fp= and refresh=", .read_positional = read_table_or_column};
  return &options;
}

int bloom_definition_check(const struct bloom_definition *definition, struct bloom_shadow *shadow) {
  if (definition->listed_count > 0 || (definition->table && shadow->may_lack_tables))
    return SQLITE_OK;
  return bloom_shadow_fail(shadow, SQLITE_ERROR, "needs a table and a column, as in " USAGE);
}
