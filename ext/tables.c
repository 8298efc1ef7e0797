#include "tables.h"

#include "index/module.h"

int bloom_register_tables(sqlite3 *db) {
  return bloom_register_index(db);
}
