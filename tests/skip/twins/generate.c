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

/* These run before the skip table's triggers. None stops a statement and keeps its change, as
 * RAISE(FAIL) does, since the manual asks for 'rebuild' after that. */
char *random_temp_triggers(uint64_t *seed) {
  static const char *const events[] = {"AFTER INSERT",  "AFTER UPDATE", "AFTER UPDATE OF k",
                                       "BEFORE UPDATE", "AFTER INSERT", "BEFORE INSERT"};
  static const char *const failures[] = {"abs(-9223372036854775807 - (new.rowid NOTNULL))",
                                         "abs(-9223372036854775807 - (new.rowid NOTNULL))",
                                         "1 LIMIT 'no number'", "RAISE(ABORT, 'aborted')",
                                         "RAISE(ROLLBACK, 'rolled back')"};
  sqlite3_str *sql = sqlite3_str_new(NULL);
  for (int left = (int)random_below(seed, 3); left > 0; left--) {
    sqlite3_str_appendf(sql, "CREATE TEMP TRIGGER fails%d %s ON t ", left, PICK(seed, events));
    sqlite3_str_appendf(sql, "WHEN new.rowid %% %d = 0 ", 2 + (int)random_below(seed, 6));
    sqlite3_str_appendf(sql, "BEGIN SELECT %s; END;", PICK(seed, failures));
  }
  return sqlite3_mprintf("%z", sqlite3_str_finish(sql));
}

/* In a template, $c is a conflict clause, $i an id, $k a key, $n a small number, $r RETURNING, and
 * $x the table that a write reads in place of t. */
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
    "BEGIN",
    "COMMIT",
    "COMMIT",
    "ROLLBACK",
    "SAVEPOINT s",
    "RELEASE s",
    "ROLLBACK TO s",
};

/* Writes that read their own table. None leaves the order of the rows that it reads to SQLite. */
static const char *const self_reading_templates[] = {
    "INSERT $c INTO t(id, k) SELECT id + 1, k FROM $x WHERE rowid > $i ORDER BY rowid LIMIT 30 $r",
    "INSERT $c INTO t(k) SELECT 7 FROM $x WHERE k = $k OR rowid > $i LIMIT 20 $r",
    "INSERT $c INTO t(k, n) SELECT k, $n FROM $x WHERE k = $k ORDER BY rowid LIMIT 20 $r",
    "INSERT $c INTO t(k) SELECT s.k FROM parents p CROSS JOIN $x s ON s.k = p.id % 3 "
    "ORDER BY p.id, s.rowid LIMIT 20 $r",
    "INSERT $c INTO t(k) SELECT p.id / 3 + 20 FROM parents p "
    "WHERE NOT EXISTS (SELECT 1 FROM $x s WHERE s.k = p.id / 3 + 20) $r",
    "INSERT $c INTO t(k) SELECT $k FROM parents p WHERE NOT EXISTS "
    "(SELECT 1 FROM $x s WHERE s.rowid > p.id + 100) $r",
    "INSERT $c INTO t(k, n) SELECT 7, (SELECT count(*) FROM $x s WHERE s.k = 7 AND s.rowid > p.id) "
    "FROM parents p WHERE p.id < $n $r",
    "INSERT $c INTO t(k, n) VALUES ($k, (SELECT count(*) FROM $x WHERE k = $k)) $r",
    "INSERT $c INTO t(k, n) VALUES (7, 0), (7, (SELECT count(*) FROM $x WHERE k = 7)) $r",
    "INSERT $c INTO t(k) SELECT id FROM parents WHERE id NOT IN (SELECT rowid FROM $x) $r",
    "INSERT $c INTO t(id, k) SELECT id + 2, k FROM $x WHERE rowid > $i ORDER BY rowid LIMIT 9 "
    "ON CONFLICT (id) DO UPDATE SET k = excluded.k $r",
    "INSERT $c INTO t(id) VALUES ($i), ($i), ($i) ON CONFLICT (id) DO UPDATE "
    "SET k = 7, n = (SELECT count(*) FROM $x s WHERE s.k = 7 AND s.rowid <> t.rowid) $r",
    "UPDATE $c t SET k = $k WHERE rowid IN (SELECT rowid FROM $x WHERE k = $k) $r",
    "UPDATE $c t SET k = (SELECT s.k FROM $x s WHERE s.rowid = t.rowid - 2) WHERE rowid > $i $r",
    "UPDATE $c t SET k = 7, n = (SELECT count(*) FROM $x s WHERE s.k = t.k) WHERE rowid > $i $r",
    "UPDATE $c t SET k = 7 WHERE rowid = $i AND NOT EXISTS (SELECT 1 FROM $x WHERE k = $k) $r",
    "DELETE FROM t WHERE rowid IN (SELECT rowid + 2 FROM $x WHERE k = $k) $r",
};

/* Before 3.43, these can see their own changes in WHERE unless the table has a trigger. That is a
 * fault of SQLite's, which the twin with a skip table does not show. */
static const char *const correlated_templates[] = {
    ("UPDATE $c t SET k = 300 WHERE EXISTS (SELECT 1 FROM $x s WHERE s.k = t.k AND s.rowid < "
     "t.rowid) AND rowid > $i $r"),
    "DELETE FROM t WHERE rowid > $i AND EXISTS (SELECT 1 FROM $x s WHERE s.rowid = t.rowid - 2) $r",
    "DELETE FROM t WHERE (SELECT count(*) FROM $x s WHERE s.k = t.k) > $n $r",
};

static const char *random_template(uint64_t *seed) {
  uint64_t choice = random_below(seed, 30);
  if (choice == 0 && sqlite3_libversion_number() >= 3043000)
    return PICK(seed, correlated_templates);
  return choice < 6 ? PICK(seed, self_reading_templates) : PICK(seed, write_templates);
}

char *random_write(uint64_t *seed, const char *source) {
  static const char *const returned[] = {"id, k, g", "id, k, g",
                                         "abs(-9223372036854775807 - rowid % 2)"};
  static const char *const clauses[] = {"",          "",           "OR ABORT",   "OR FAIL",
                                        "OR IGNORE", "OR REPLACE", "OR ROLLBACK"};
  static const char *const keys[] = {"NULL",  "7",     "7.0",   "7.5", "'7'",
                                     "'key'", "'KEY'", "x'00'", "''",  "300"};
  sqlite3_str *sql = sqlite3_str_new(NULL);
  for (const char *at = random_template(seed); *at; at++) {
    if (*at != '$')
      sqlite3_str_appendchar(sql, 1, *at);
    else if (*++at == 'c')
      sqlite3_str_appendall(sql, PICK(seed, clauses));
    else if (*at == 'k')
      sqlite3_str_appendall(sql, PICK(seed, keys));
    else if (*at == 'x')
      sqlite3_str_appendall(sql, source);
    else if (*at != 'r')
      sqlite3_str_appendf(sql, "%d", (int)random_below(seed, *at == 'i' ? 120 : 21));
    else if (random_below(seed, 3) == 0 && sqlite3_libversion_number() >= 3035000)
      sqlite3_str_appendf(sql, "RETURNING %s", PICK(seed, returned));
  }
  return sqlite3_str_finish(sql);
}
