#include "tables.h"

#include "index/module.h"
#include "set/module.h"
#include "skip/skip.h"

static const struct {
  const char *name;
  int (*add)(sqlite3 *db);
} modules[] = {{"bloom_index", bloom_register_index},
               {"bloom_skip", bloom_register_skip},
               {"bloom_set", bloom_register_set}};

/* After a failure SQLite unloads our code, so the modules that were added are taken back. */
int bloom_register_tables(sqlite3 *db) {
  for (size_t i = 0; i < BLOOM_COUNT(modules); i++) {
    int rc = modules[i].add(db);
    while (rc != SQLITE_OK && i-- > 0)
      sqlite3_create_module_v2(db, modules[i].name, NULL, NULL, NULL);
    if (rc != SQLITE_OK)
      return rc;
  }
  return SQLITE_OK;
}
