/* A skip table through the life of a database: ALTER TABLE, migrations, DROP, other writers, and
 * what it costs. An argument runs only the parts with that word in their name. */
#include "survives_schema_changes/scenarios.h"

#include <stdarg.h>

static char scenario[1024];
static char logged[4096];

void set_scenario(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  sqlite3_vsnprintf(sizeof scenario, scenario, format, arguments);
  va_end(arguments);
  take_log();
}

static void name_failed_scenario(void) {
  if (*scenario)
    fprintf(stderr, "with refresh=%s, in: %s\n", refresh_mode, scenario);
}

static void keep_message(void *unused, int code, const char *message) {
  (void)unused, (void)code;
  size_t used = strlen(logged);
  snprintf(logged + used, sizeof logged - used, "%s\n", message);
}

const char *take_log(void) {
  static char taken[sizeof logged];
  memcpy(taken, logged, sizeof logged);
  *logged = '\0';
  return taken;
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } parts[] = {{"alter", test_alter_table}, {"migrations", test_migrations},
               {"views", test_views},       {"drops", test_drops},
               {"writers", test_writers},   {"fixtures", test_fixtures},
               {"costs", test_costs},       {"backlog", test_backlog}};
  CHECK(sqlite3_config(SQLITE_CONFIG_LOG, keep_message, NULL) == SQLITE_OK);
  CHECK(sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1) == SQLITE_OK);
  CHECK(atexit(name_failed_scenario) == 0);
  for (size_t i = 0; i < 2 * COUNT(parts); i++) {
    refresh_mode = i % 2 ? "manual" : "auto";
    if (argc < 2 || strstr(parts[i / 2].name, argv[1]))
      parts[i / 2].run();
  }
  *scenario = '\0';
  return 0;
}
