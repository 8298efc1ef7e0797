/* Drawing schemas and writes. All of them stay within SQLite's recommended limits. */
#include "twins.h"

static const char *const user_triggers[] = {
    "BEFORE INSERT ON t WHEN new.n = 1 BEGIN SELECT RAISE(IGNORE); END",
    "AFTER INSERT ON t WHEN new.n = 2 BEGIN SELECT RAISE(IGNORE); END",
    "AFTER INSERT ON t WHEN new.n = 3 BEGIN SELECT RAISE(FAIL, 'failed'); END",
    "AFTER UPDATE ON t WHEN new.n = 4 BEGIN SELECT RAISE(FAIL, 'failed'); END",
    "AFTER UPDATE ON t WHEN new.n = 5 BEGIN SELECT RAISE(ABORT, 'aborted'); END",
    "AFTER INSERT ON t WHEN new.u = 6 BEGIN SELECT RAISE(ROLLBACK, 'rolled back'); END",
    "AFTER INSERT ON t BEGIN INSERT INTO log VALUES (last_insert_rowid(), changes()); END",
    "AFTER UPDATE OF k ON t BEGIN INSERT INTO log VALUES (old.k, new.k); END",
    "BEFORE INSERT ON t BEGIN INSERT OR IGNORE INTO parents VALUES (new.parent); END",
    "AFTER UPDATE OF n ON t BEGIN UPDATE t SET k = new.n WHERE rowid = new.rowid; END",
    "BEFORE UPDATE OF n ON t BEGIN UPDATE t SET line = 'nested' WHERE rowid > new.rowid - 9; END",
    "BEFORE INSERT ON t WHEN new.n = 7 BEGIN DELETE FROM t WHERE rowid > 90; END",
    "AFTER DELETE ON t WHEN old.n = 8 BEGIN INSERT INTO t(k) VALUES (old.k); END",
};

char *random_schema(uint64_t *seed) {
  static const char *const ids[] = {"INTEGER PRIMARY KEY", "INTEGER PRIMARY KEY AUTOINCREMENT",
                                    "INTEGER PRIMARY KEY ON CONFLICT REPLACE", "INT PRIMARY KEY",
                                    "INTEGER UNIQUE"};
  static const char *const keys[] = {
      "ANY",     "TEXT", "TEXT COLLATE NOCASE",
      "INTEGER", "REAL", "TEXT NOT NULL ON CONFLICT REPLACE DEFAULT 'none'"};
  static const char *const conflicts[] = {"ABORT", "FAIL", "IGNORE", "REPLACE", "ROLLBACK"};
  static const char *const actions[] = {"CASCADE", "SET NULL", "RESTRICT",
                                        "NO ACTION DEFERRABLE INITIALLY DEFERRED"};
  /* The last fails if it is computed before the row is filled in. */
  static const char *const generated[] = {"(upper(k))", "(k || n) STORED",
                                          "(k || abs(-9223372036854775807 - (line IS NULL)))"};
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(sql,
                      "CREATE TABLE parents(id INTEGER PRIMARY KEY); CREATE TABLE log(a, b); "
                      "CREATE TABLE t(id %s, ",
                      PICK(seed, ids));
  sqlite3_str_appendf(sql, "k %s, line TEXT NOT NULL DEFAULT '', ", PICK(seed, keys));
  sqlite3_str_appendf(sql, "u INTEGER UNIQUE ON CONFLICT %s, n INTEGER CHECK (n <> 9), ",
                      PICK(seed, conflicts));
  sqlite3_str_appendf(sql, "parent INTEGER REFERENCES parents ON UPDATE CASCADE ON DELETE %s, ",
                      PICK(seed, actions));
  sqlite3_str_appendf(sql, "g TEXT AS %s)", PICK(seed, generated));
  if (random_below(seed, 3) == 0 && sqlite3_libversion_number() >= 3037000)
    sqlite3_str_appendall(sql, " STRICT");
  sqlite3_str_appendf(sql,
                      "; CREATE TABLE children(of REFERENCES t(u) ON UPDATE CASCADE ON DELETE %s);",
                      PICK(seed, actions));
  sqlite3_str_appendf(sql,
                      UP_TO "INSERT INTO parents SELECT i FROM up;" UP_TO
                            "INSERT INTO t(id, k, line, u, parent) SELECT i * 2, i %% 20, 'line ' "
                            "|| i, i, 1 + i %% 20 FROM up;",
                      1, 20, 1, 50);
  for (size_t i = 0; i < COUNT(user_triggers); i++) {
    if (random_below(seed, 4) == 0)
      sqlite3_str_appendf(sql, "CREATE TRIGGER user%d %s;", (int)i, user_triggers[i]);
  }
  return sqlite3_str_finish(sql);
}

char *random_skip_table(uint64_t *seed, const char *name) {
  static const char *const listings[] = {"k", "k, substrings(line)", "g, parent, k",
                                         "k, u, n, substrings(g)"};
  static const char *const options[] = {"rows=1", "rows=4", "rows=16", "rows=4, refresh=manual"};
  const char *listing = PICK(seed, listings);
  return sqlite3_mprintf("CREATE VIRTUAL TABLE %s USING bloom_skip(t, %s, %s)", name, listing,
                         PICK(seed, options));
}

/* In a template, $c is a conflict clause, $i an id, $k a key, $n a small number and $r RETURNING.
 */
static const char *const write_templates[] = {
    "INSERT $c INTO t(k, line, n) VALUES ($k, 'new $i', $n) $r",
    "INSERT $c INTO t(id, k, line, u, n, parent) VALUES ($i, $k, $k, $i, $n, $n) $r",
    "INSERT $c INTO t(id, k, u, n) VALUES ($i, $k, $i, $n), (NULL, $k, $i, 0), ($k, 0, 0, 0) $r",
    "INSERT $c INTO t(rowid, k, n) VALUES (-$i, $k, $n) $r",
    "INSERT $c INTO t(k, n) SELECT k, rowid % 30 FROM t WHERE id > $i ORDER BY id LIMIT 20 $r",
    "INSERT $c INTO t(k, n) VALUES (last_insert_rowid(), $n)",
    "INSERT $c INTO t DEFAULT VALUES $r",
    "INSERT $c INTO t(id, u) VALUES ($i, $i) ON CONFLICT (id) DO UPDATE SET k = $k, n = $n $r",
    "INSERT $c INTO t(k, u) VALUES ($k, $i) ON CONFLICT (u) DO UPDATE SET id = $i WHERE n > 5 $r",
    "INSERT INTO t(id, k, u) VALUES ($i, $k, $i) ON CONFLICT DO NOTHING $r",
    "UPDATE $c t SET k = $k WHERE id = $i $r",
    "UPDATE $c t SET k = $k, line = 'line $i' WHERE rowid % 7 = $n $r",
    "UPDATE $c t SET n = $n, k = k, line = line WHERE rowid = $i $r",
    "UPDATE $c t SET n = rowid % 12, k = rowid WHERE rowid > $i $r",
    "UPDATE $c t SET id = $i WHERE id = $i $r",
    "UPDATE $c t SET rowid = $i, u = $i WHERE rowid = $i $r",
    "UPDATE $c t SET line = $k, parent = $n WHERE u = $i $r",
    "DELETE FROM t WHERE rowid % 20 = $n $r",
    "DELETE FROM t WHERE rowid > $i + 50 $r",
    "DELETE FROM parents WHERE id = $n",
    "UPDATE $c parents SET id = $n WHERE id = $n",
    "INSERT $c INTO parents VALUES ($n)",
    "INSERT $c INTO children VALUES ($i)",
    "DELETE FROM children",
    "BEGIN",
    "COMMIT",
    "COMMIT",
    "ROLLBACK",
    "SAVEPOINT s",
    "RELEASE s",
    "ROLLBACK TO s",
};

char *random_write(uint64_t *seed) {
  static const char *const clauses[] = {"",          "",           "OR ABORT",   "OR FAIL",
                                        "OR IGNORE", "OR REPLACE", "OR ROLLBACK"};
  static const char *const keys[] = {"NULL",  "7",     "7.0",   "7.5", "'7'",
                                     "'key'", "'KEY'", "x'00'", "''",  "300"};
  sqlite3_str *sql = sqlite3_str_new(NULL);
  for (const char *at = PICK(seed, write_templates); *at; at++) {
    if (*at != '$')
      sqlite3_str_appendchar(sql, 1, *at);
    else if (*++at == 'c')
      sqlite3_str_appendall(sql, PICK(seed, clauses));
    else if (*at == 'k')
      sqlite3_str_appendall(sql, PICK(seed, keys));
    else if (*at != 'r')
      sqlite3_str_appendf(sql, "%d", (int)random_below(seed, *at == 'i' ? 120 : 21));
    else if (random_below(seed, 3) == 0 && sqlite3_libversion_number() >= 3035000)
      sqlite3_str_appendall(sql, "RETURNING id, k, g");
  }
  return sqlite3_str_finish(sql);
}
