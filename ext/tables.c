/* Lists the virtual table modules and registers them. */
#include "tables.h"

#include "index/module.h"
#include "set/module.h"
#include "skip/module.h"

static const struct {
  const char *name;
  int (*add)(sqlite3 *db);
} modules[] = {{"bloom_index", bloom_register_index},
               {"bloom_skip", bloom_register_skip},
               {"bloom_set", bloom_register_set},
               {BLOOM_VALUE_MODULE, bloom_register_value_table}};

/* SQLite unloads this library after a failure, so remove the modules that were already added. */
int bloom_register_tables(sqlite3 *db) {
  size_t added = 0;
  int rc = SQLITE_OK;
  while (added < BLOOM_COUNT(modules) && (rc = modules[added].add(db)) == SQLITE_OK)
    added++;
  if (rc == SQLITE_OK)
    rc = bloom_register_upkeep(db);
  while (rc != SQLITE_OK && added > 0)
    sqlite3_create_module_v2(db, modules[--added].name, NULL, NULL, NULL);
  return rc;
}
