/* Writing to a set: INSERT, and the commands 'clear' and 'rotate'. */
#include "../vtab/returning.h"
#include "methods.h"

#define ADD_AND_LIST_NEW_KEYS                                                                      \
  "INSERT INTO \"%w\" SELECT DISTINCT x FROM batch "                                               \
  "WHERE NOT EXISTS (SELECT 1 FROM \"%w\"(batch.x)) RETURNING key"

enum set_action { SET_ADD_KEY, SET_CLEAR, SET_ROTATE };

static bool is_given(sqlite3_value *value) {
  return sqlite3_value_type(value) != SQLITE_NULL;
}

static bool is_set_command(const struct bloom_value *word, const char *name) {
  return word->type == BLOOM_TEXT && word->size == strlen(name) &&
         sqlite3_stricmp((const char *)word->bytes, name) == 0;
}

static int read_set_command(struct bloom_shadow *shadow, sqlite3_value *command,
                            enum set_action *action) {
  struct bloom_value word;
  if (!bloom_read_value(command, &word))
    return SQLITE_NOMEM;
  if (is_set_command(&word, "clear"))
    *action = SET_CLEAR;
  else if (is_set_command(&word, "rotate"))
    *action = SET_ROTATE;
  else
    return bloom_shadow_fail(shadow, SQLITE_ERROR, "the commands are 'clear' and 'rotate', got %s",
                             bloom_show(command).text);
  return SQLITE_OK;
}

/* argv is the old rowid, then for all but a DELETE the new rowid and the columns. */
static int read_set_row(struct bloom_shadow *shadow, int argc, sqlite3_value **argv,
                        enum set_action *action) {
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
  return is_command ? read_set_command(shadow, columns[BLOOM_SET_COMMAND], action) : SQLITE_OK;
}

/* A cleared set keeps its format and its seed, so copies of a database stay alike when each runs
 * the same statements. If the state is unreadable, the set starts again as a new one does. */
static int clear_set(struct bloom_set_table *table) {
  struct bloom_set_state old;
  bool is_valid = false;
  int rc = bloom_set_try_state(&table->set, &old, &is_valid);
  if (rc != SQLITE_OK)
    return rc;
  struct bloom_set_settings settings = bloom_set_new_settings(table);
  /* Format 1 cannot hold a window, so it is not kept under options that ask for one. */
  if (is_valid && !table->has_seed &&
      (old.settings.version == BLOOM_SET_FORMAT || settings.keep == 0)) {
    settings.version = old.settings.version;
    settings.seed = old.settings.seed;
  }
  rc = bloom_tables_clear(&table->set.tables);
  return rc == SQLITE_OK ? bloom_set_start(&table->set, &settings) : rc;
}

static int run_set_action(struct bloom_set_table *table, enum set_action action,
                          sqlite3_value *value, bool *found) {
  if (action == SET_CLEAR)
    return clear_set(table);
  if (action == SET_ROTATE)
    return bloom_set_rotate(&table->set);
  struct bloom_value key;
  return bloom_read_value(value, &key) ? bloom_set_add(&table->set, &key, found) : SQLITE_NOMEM;
}

int bloom_set_update(sqlite3_vtab *base, int argc, sqlite3_value **argv, sqlite3_int64 *rowid) {
  struct bloom_set_table *table = bloom_set_table_of(base);
  struct bloom_shadow *shadow = &table->table.shadow;
  enum set_action action = SET_ADD_KEY;
  int rc = read_set_row(shadow, argc, argv, &action);
  if (rc == SQLITE_OK)
    rc = bloom_refuse_ignore_with_returning(&table->table, ADD_AND_LIST_NEW_KEYS);
  if (rc != SQLITE_OK)
    return bloom_method_result(base, rc);

  sqlite3_value **columns = argv + 2;
  bool ignores = sqlite3_vtab_on_conflict(shadow->db) == SQLITE_IGNORE;
  bool found = false;
  struct bloom_write write;
  rc = bloom_write_start(&write, &table->table, &table->set.tables);
  if (rc == SQLITE_OK)
    rc = run_set_action(table, action, columns[BLOOM_SET_KEY], &found);
  /* A trigger on a shadow table may refuse a write, which OR IGNORE must not take for a repeat. */
  if ((rc & 0xFF) == SQLITE_CONSTRAINT)
    rc = SQLITE_ERROR;
  /* SQLite stores this as last_insert_rowid(), so give it the value that it already has. */
  *rowid = write.last_insert_rowid;
  rc = bloom_write_end(&write, rc);
  /* SQLITE_CONSTRAINT under OR IGNORE is the only way to keep a row out of changes(). SQLite then
   * goes on to the next row and undoes nothing, so a renewal stays.
   * tests/set/window_forgets_old_keys.sql pins that on every host. */
  return rc == SQLITE_OK && found && ignores ? SQLITE_CONSTRAINT : rc;
}
