#include "tables.h"

#include "index/module.h"
#include "set/module.h"

int bloom_register_tables(sqlite3 *db) {
  int rc = bloom_register_index(db);
  return rc == SQLITE_OK ? bloom_register_set(db) : rc;
}
