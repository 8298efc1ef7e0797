/* Writing to a set: INSERT, and the command that empties it. */
#include "methods.h"

static bool is_given(sqlite3_value *value) {
  return sqlite3_value_type(value) != SQLITE_NULL;
}

static int check_set_command(struct bloom_shadow *shadow, sqlite3_value *command) {
  struct bloom_value word;
  if (!bloom_read_value(command, &word))
    return SQLITE_NOMEM;
  if (word.type == BLOOM_TEXT && word.size == strlen("clear") &&
      sqlite3_stricmp((const char *)word.bytes, "clear") == 0)
    return SQLITE_OK;
  return bloom_shadow_fail(shadow, SQLITE_ERROR, "the only command is 'clear', got %s",
                           bloom_show(command).text);
}

/* argv is the old rowid, then for all but a DELETE the new rowid and the columns. */
static int check_set_row(struct bloom_shadow *shadow, int argc, sqlite3_value **argv) {
  if (argc == 1 || is_given(argv[0]))
    return bloom_shadow_fail(shadow, SQLITE_ERROR,
                             "%!.40s cannot update or delete a key, since other keys may share "
                             "what it stored; empty it by inserting 'clear' as its bloom_command",
                             shadow->name);
  sqlite3_value **columns = argv + 2;
  bool is_command = is_given(columns[BLOOM_SET_COMMAND]);
  if (is_given(argv[1]) || is_given(columns[BLOOM_SET_SOUGHT]) ||
      (is_command && is_given(columns[BLOOM_SET_KEY])))
    return bloom_shadow_fail(shadow, SQLITE_ERROR,
                             "a row for %!.40s is a key alone, or a bloom_command alone",
                             shadow->name);
  return is_command ? check_set_command(shadow, columns[BLOOM_SET_COMMAND]) : SQLITE_OK;
}

static int clear_set(struct bloom_set_table *table) {
  int rc = bloom_tables_clear(&table->set.tables);
  return rc == SQLITE_OK ? bloom_set_start(&table->set, table->fp, table->n) : rc;
}

/* As in a table, NULL is new each time. No call can find it, so nothing is stored. */
static int add_set_key(struct bloom_key_set *set, sqlite3_value *value, bool *found) {
  struct bloom_key key;
  if (!bloom_read_key(value, set->collation, &key))
    return SQLITE_NOMEM;
  return bloom_key_is_null(key) ? SQLITE_OK : bloom_set_add(set, key.hash, found);
}

int bloom_set_update(sqlite3_vtab *base, int argc, sqlite3_value **argv, sqlite3_int64 *rowid) {
  struct bloom_set_table *table = bloom_set_table_of(base);
  struct bloom_shadow *shadow = &table->table.shadow;
  int rc = check_set_row(shadow, argc, argv);
  if (rc != SQLITE_OK)
    return bloom_method_result(base, rc);

  sqlite3_value **columns = argv + 2;
  bool ignores = sqlite3_vtab_on_conflict(shadow->db) == SQLITE_IGNORE;
  bool found = false;
  struct bloom_write write;
  rc = bloom_write_start(&write, &table->table, &table->set.tables);
  if (rc == SQLITE_OK)
    rc = is_given(columns[BLOOM_SET_COMMAND])
             ? clear_set(table)
             : add_set_key(&table->set, columns[BLOOM_SET_KEY], &found);
  /* A trigger on a shadow table may refuse a write, which OR IGNORE must not take for a repeat. */
  if ((rc & 0xFF) == SQLITE_CONSTRAINT)
    rc = SQLITE_ERROR;
  /* SQLite makes this the last_insert_rowid(), which so stays as it was. */
  *rowid = write.last_insert_rowid;
  rc = bloom_write_end(&write, rc);
  /* The only way to keep a row out of changes(). */
  return rc == SQLITE_OK && found && ignores ? SQLITE_CONSTRAINT : rc;
}
