/* Lists the SQL functions and registers them. The registry holds the state that they share on one
 * connection. */
#include "register.h"

#include "bloom.h"
#include "functions/check.h"
#include "functions/functions.h"
#include "functions/pin.h"
#include "functions/verified.h"
#include "host/json.h"
#include "vtab/inspect.h"
#include "json/json.h"

static void sql_version(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  (void)argv;
  sqlite3_result_text(context, BLOOM_VERSION, -1, SQLITE_STATIC);
}

#define ANY_COUNT (-1)
/* These flags allow a function in indexes, in generated columns and under trusted_schema=0. */
#define PURE (SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS)

/* A function with a final callback is an aggregate, and `call` is its step. */
static const struct definition {
  const char *name;
  int argc, flags;
  bloom_call *call;
  bloom_final *final;
} definitions[] = {
    {"bloom_build", 1, PURE, bloom_sql_build_step, bloom_sql_build_final},
    {"bloom_build", 2, PURE, bloom_sql_build_step, bloom_sql_build_final},
    {"bloom_build", 3, PURE, bloom_sql_build_step, bloom_sql_build_final},
    {"bloom_build", 4, PURE, bloom_sql_build_step, bloom_sql_build_final},
    {"bloom_check", 2, PURE, bloom_sql_check, NULL},
    {"bloom_key", ANY_COUNT, PURE, bloom_sql_key, NULL},
    {"bloom_pin", 1, PURE, bloom_sql_pin, NULL},
    {"bloom_new", 2, PURE, bloom_sql_new, NULL},
    {"bloom_new", 3, PURE, bloom_sql_new, NULL},
    {"bloom_new_bits", 2, PURE, bloom_sql_new_bits, NULL},
    {"bloom_new_bits", 3, PURE, bloom_sql_new_bits, NULL},
    {"bloom_add", ANY_COUNT, PURE, bloom_sql_add, NULL},
    {"bloom_union", 1, PURE, bloom_sql_union_step, bloom_sql_union_final},
    {"bloom_union", ANY_COUNT, PURE, bloom_sql_union, NULL},
    {"bloom_intersect", 1, PURE, bloom_sql_intersect_step, bloom_sql_intersect_final},
    {"bloom_intersect", ANY_COUNT, PURE, bloom_sql_intersect, NULL},
    {"bloom_plan", 2, PURE | BLOOM_RETURNS_JSON, bloom_sql_plan, NULL},
    {"bloom_plan_bits", 2, PURE | BLOOM_RETURNS_JSON, bloom_sql_plan_bits, NULL},
    {"bloom_plan_bits", 3, PURE | BLOOM_RETURNS_JSON, bloom_sql_plan_bits, NULL},
    {"bloom_info", 1, PURE | BLOOM_RETURNS_JSON, bloom_sql_info, NULL},
    {"bloom_probes", 2, PURE | BLOOM_RETURNS_JSON, bloom_sql_probes, NULL},
    {"bloom_draw", 1, PURE, bloom_sql_draw, NULL},
    {"bloom_draw", 2, PURE, bloom_sql_draw, NULL},
    {"bloom_json_contains", 2, PURE, bloom_sql_json_contains, NULL},
    {"bloom_index_check", 1, SQLITE_DIRECTONLY, bloom_sql_index_check, NULL},
    {"bloom_index_check", 2, SQLITE_DIRECTONLY, bloom_sql_index_check, NULL},
    {"bloom_table_info", 1, SQLITE_DIRECTONLY | BLOOM_RETURNS_JSON, bloom_sql_table_info, NULL},
    {"bloom_table_info", 2, SQLITE_DIRECTONLY | BLOOM_RETURNS_JSON, bloom_sql_table_info, NULL},
    {"bloom_version", 0, PURE, sql_version, NULL},
};

struct bloom_registry {
  unsigned references; /* one for each function that SQLite still has, and one while loading */
  struct bloom_pin_host pin_host;
  struct bloom_verified_list bound_filters;
  struct bloom_function functions[BLOOM_COUNT(definitions)];
};

void bloom_registry_release(struct bloom_registry *registry) {
  if (--registry->references > 0)
    return;
  bloom_verified_clear(&registry->bound_filters);
  sqlite3_free(registry);
}

static void forget_function(void *function) {
  bloom_registry_release(((struct bloom_function *)function)->registry);
}

/* Registers one function. SQLite calls forget_function even if that fails. */
static int define_function(sqlite3 *db, struct bloom_registry *registry, size_t i) {
  const struct definition *definition = &definitions[i];
  registry->functions[i] = (struct bloom_function){definition->name, &registry->pin_host,
                                                   &registry->bound_filters, registry};
  registry->references++;
  return sqlite3_create_function_v2(
      db, definition->name, definition->argc, SQLITE_UTF8 | definition->flags,
      &registry->functions[i], definition->final ? NULL : definition->call,
      definition->final ? definition->call : NULL, definition->final, forget_function);
}

static int remove_function(sqlite3 *db, size_t i) {
  return sqlite3_create_function_v2(db, definitions[i].name, definitions[i].argc, SQLITE_UTF8, NULL,
                                    NULL, NULL, NULL, NULL);
}

struct bloom_registry *bloom_registry_new(void) {
  struct bloom_registry *registry = sqlite3_malloc64(sizeof *registry);
  if (registry)
    *registry = (struct bloom_registry){.references = 1, .bound_filters.is_bound = true};
  return registry;
}

int bloom_register_functions(sqlite3 *db, struct bloom_registry *registry) {
  /* While a statement runs, SQLite can add a function but cannot replace or remove one. Remove any
   * old definitions first, so that such a refusal comes before anything has been added. */
  int rc = SQLITE_OK;
  for (size_t i = 0; i < BLOOM_COUNT(definitions) && rc == SQLITE_OK; i++)
    rc = remove_function(db, i);
  for (size_t i = 0; i < BLOOM_COUNT(definitions) && rc == SQLITE_OK; i++)
    rc = define_function(db, registry, i);
  return rc;
}

void bloom_registry_try_host(sqlite3 *db, struct bloom_registry *registry) {
  bloom_pin_try_host(db, &registry->pin_host);
}

bool bloom_unregister_functions(sqlite3 *db, struct bloom_registry *registry) {
  for (size_t i = 0; i < BLOOM_COUNT(definitions) && registry->references > 1; i++)
    remove_function(db, i);
  return registry->references == 1;
}
