/* Reads and writes a temporary file through the connection's VFS. */
#include "spill.h"

/* The largest page, and so the most that SQLite itself asks a VFS to move at once. */
#define SPILL_CHUNK ((size_t)65536)

enum { TEMP_STORE_FILE = 1, TEMP_STORE_MEMORY = 2 };

static bool is_built_with(const char *option) {
#ifdef SQLITE_OMIT_COMPILEOPTION_DIAGS
  (void)option;
  return false;
#else
  int (*is_used)(const char *) = sqlite3_compileoption_used; /* may be NULL */
  return is_used && is_used(option);
#endif
}

/* Follows PRAGMA temp_store. If an authorizer hides that setting, we write no file. */
static int wants_files(struct bloom_shadow *shadow, bool *wanted) {
  sqlite3_stmt *statement;
  int setting = TEMP_STORE_MEMORY;
  int rc = sqlite3_prepare_v2(shadow->db, "PRAGMA temp_store", -1, &statement, NULL);
  if (rc == SQLITE_OK && sqlite3_step(statement) == SQLITE_ROW)
    setting = sqlite3_column_int(statement, 0);
  if (rc == SQLITE_OK)
    rc = sqlite3_finalize(statement);
  *wanted =
      !is_built_with("TEMP_STORE=3") &&
      (is_built_with("TEMP_STORE=2") ? setting == TEMP_STORE_FILE : setting != TEMP_STORE_MEMORY);
  return rc == SQLITE_OK || rc == SQLITE_AUTH ? SQLITE_OK : bloom_shadow_refused(shadow, rc);
}

static int spill_result(struct bloom_spill *spill, int rc) {
  return rc == SQLITE_OK
             ? rc
             : bloom_shadow_fail(spill->shadow, rc, "in a temporary file: %s", sqlite3_errstr(rc));
}

int bloom_spill_open(struct bloom_spill *spill) {
  if (spill->file || spill->is_unwanted)
    return SQLITE_OK;
  bool wanted;
  sqlite3_vfs *vfs = NULL;
  int rc = wants_files(spill->shadow, &wanted);
  if (rc != SQLITE_OK)
    return rc;
  sqlite3_file_control(spill->shadow->db, "main", SQLITE_FCNTL_VFS_POINTER, &vfs);
  spill->is_unwanted = !wanted || !vfs;
  if (spill->is_unwanted)
    return SQLITE_OK;
  spill->file = sqlite3_malloc(vfs->szOsFile);
  if (!spill->file)
    return SQLITE_NOMEM;
  memset(spill->file, 0, (size_t)vfs->szOsFile);
  int flags = SQLITE_OPEN_TEMP_JOURNAL | SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE |
              SQLITE_OPEN_EXCLUSIVE | SQLITE_OPEN_DELETEONCLOSE;
  rc = vfs->xOpen(vfs, NULL, spill->file, flags, &flags);
  if (rc != SQLITE_OK)
    bloom_spill_close(spill);
  return spill_result(spill, rc);
}

void bloom_spill_close(struct bloom_spill *spill) {
  if (spill->file && spill->file->pMethods)
    spill->file->pMethods->xClose(spill->file);
  sqlite3_free(spill->file);
  *spill = (struct bloom_spill){.shadow = spill->shadow};
}

static int chunk_size(size_t left) {
  return (int)(left < SPILL_CHUNK ? left : SPILL_CHUNK);
}

int bloom_spill_append(struct bloom_spill *spill, const void *bytes, size_t size, int64_t *offset) {
  int rc = SQLITE_OK;
  *offset = spill->size;
  spill->size += (int64_t)size;
  for (size_t at = 0; at < size && rc == SQLITE_OK; at += SPILL_CHUNK)
    rc = spill->file->pMethods->xWrite(spill->file, (const uint8_t *)bytes + at,
                                       chunk_size(size - at), *offset + (int64_t)at);
  return spill_result(spill, rc);
}

int bloom_spill_read(struct bloom_spill *spill, int64_t offset, void *bytes, size_t size) {
  int rc = SQLITE_OK;
  for (size_t at = 0; at < size && rc == SQLITE_OK; at += SPILL_CHUNK)
    rc = spill->file->pMethods->xRead(spill->file, (uint8_t *)bytes + at, chunk_size(size - at),
                                      offset + (int64_t)at);
  return spill_result(spill, rc);
}
