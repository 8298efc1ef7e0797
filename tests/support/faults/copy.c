#include "sweep.h"

sqlite3 *copy_database(sqlite3 *sample, const char *path) {
  sqlite3 *db = open_database(path);
  char *encoding = query_text(sample, "PRAGMA encoding");
  run_sql(db, "PRAGMA encoding = %Q; PRAGMA page_size = 1024; PRAGMA synchronous = OFF", encoding);
  sqlite3_free(encoding);
  sqlite3_backup *backup = sqlite3_backup_init(db, "main", sample, "main");
  CHECK(backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE);
  CHECK(sqlite3_backup_finish(backup) == SQLITE_OK);
  run_sql(db, "SELECT 1 FROM sqlite_master LIMIT 1");
  return db;
}
