/* Makes a round's databases: settings, a random base table, the user's triggers, the skip table. */
#include "model.h"

#define PATH "model.db"

struct model model;

struct type {
  const char *name;
  enum family family;
};

/* The custom collation: it calls many texts equal whose bytes differ. */
static int compare_lengths(void *unused, int size_a, const void *a, int size_b, const void *b) {
  (void)unused, (void)a, (void)b;
  return size_a - size_b;
}

/* Stands in for like(), glob(), lower() and instr(), and has nothing in common with them. */
static void has_even_length(sqlite3_context *context, int argc, sqlite3_value **argv) {
  sqlite3_result_int(context, sqlite3_value_bytes(argv[argc > 1]) % 2 == 0);
}

/* SQLite's own lower(), which a build with ICU hides. */
static void lower_ascii(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  const unsigned char *original = sqlite3_value_text(argv[0]);
  if (!original)
    return;
  int size = sqlite3_value_bytes(argv[0]);
  unsigned char *lowered = sqlite3_malloc(size + 1);
  CHECK(lowered);
  for (int i = 0; i < size; i++)
    lowered[i] = original[i] >= 'A' && original[i] <= 'Z' ? original[i] | 0x20 : original[i];
  sqlite3_result_text(context, (char *)lowered, size, sqlite3_free);
}

static void replace_function(sqlite3 *db, const char *name, int argc) {
  CHECK(sqlite3_create_function(db, name, argc, SQLITE_UTF8, NULL, has_even_length, NULL, NULL) ==
        SQLITE_OK);
}

static sqlite3 *open_without_bloom(const char *path) {
  sqlite3 *db;
  int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI;
  CHECK(sqlite3_open_v2(path, &db, flags, NULL) == SQLITE_OK);
  return db;
}

/* An automatic index would change what the base table itself answers in some joins. */
static sqlite3 *configure(sqlite3 *db, const char *settings) {
  CHECK(sqlite3_create_collation(db, "by_length", SQLITE_UTF8, NULL, compare_lengths) == SQLITE_OK);
  run_sql(db,
          "%s; PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON; PRAGMA automatic_index = OFF",
          settings);
  return db;
}

static const char *settings;

sqlite3 *open_plain_database(void) {
  return configure(open_without_bloom(":memory:"), settings);
}

static void open_connections(void) {
  const char *encoding = ONE_OF("UTF-8", "UTF-8", "UTF-16le", "UTF-16be");
  settings = text("PRAGMA encoding = '%s'; PRAGMA recursive_triggers = %d%s", encoding, one_in(3),
                  one_in(5) ? "; PRAGMA case_sensitive_like = ON" : "");
  bool is_shared = one_in(3);
  const char *path = one_in(3) ? "file:" PATH "?cache=shared" : PATH;
  model.is_utf8 = strcmp(encoding, "UTF-8") == 0;
  trace(settings);
  remove(PATH);
  model.twin = open_plain_database();
  model.db = configure(open_database(is_shared ? path : ":memory:"), settings);
  if (is_shared) {
    run_sql(model.db, "PRAGMA journal_mode = %s", ONE_OF("WAL", "WAL", "MEMORY"));
    model.other_lacks_bloom = !model.may_refresh_in_triggers && one_in(2);
    model.other = configure(
        model.other_lacks_bloom ? open_without_bloom(path) : open_database(path), settings);
  }
  if (one_in(3)) {
    trace(".dbconfig defensive on\nPRAGMA trusted_schema = OFF");
    CHECK(sqlite3_db_config(model.db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL) == SQLITE_OK);
    run_sql(model.db, "PRAGMA trusted_schema = OFF");
  }
  model.has_own_patterns = one_in(8);
  for (int i = 0; i < 2 && model.has_own_patterns; i++) {
    replace_function(i ? model.db : model.twin, "like", 2);
    replace_function(i ? model.db : model.twin, "like", 3);
    replace_function(i ? model.db : model.twin, "glob", 2);
  }
  if (sqlite3_compileoption_used("ENABLE_ICU")) {
    CHECK(sqlite3_create_function(model.twin, "lower", 1, SQLITE_ANY, NULL, lower_ascii, NULL,
                                  NULL) == SQLITE_OK);
  }
  if (one_in(6)) { /* not in the twin, which says what a call must give */
    replace_function(model.db, "lower", 1);
    replace_function(model.db, "instr", 2);
  }
}

static void choose_names(void) {
  static const char *const odd[] = {"rowid", "order", "a b",    "q\"x",      "é",   "it's",
                                    "id",    "start", "first",  "last",      "new", "%s",
                                    "[x]",   "a,b",   "rows=3", "substrings"};
  bool is_odd = one_in(3);
  int first = pick(COUNT(odd));
  model.table_name = is_odd ? ONE_OF("my table", "t\"; --", "select", "%d'") : "t";
  model.table = text("\"%w\"", model.table_name);
  model.skip_name = is_odd ? ONE_OF("x y", "x\"'", "index", "ü_%s") : "x";
  model.skip = text("\"%w\"", model.skip_name);
  model.id = model.has_only_rowid ? "_rowid_" : is_odd ? text("\"%w\"", odd[first]) : "id";
  for (int i = 0; i < model.column_count; i++)
    model.columns[i].name =
        is_odd ? text("\"%w\"", odd[(first + 1 + i) % COUNT(odd)]) : text("c%d", i);
}

static const char *define_column(struct column *column) {
  static const struct type strict[] = {{"INT", INTEGERS},   {"REAL", REALS}, {"TEXT", WORDS},
                                       {"TEXT", SENTENCES}, {"BLOB", BLOBS}, {"ANY", ANYTHING}};
  static const struct type loose[] = {
      {"INTEGER", INTEGERS}, {"REAL", REALS},        {"NUMERIC", ANYTHING},
      {"TEXT", WORDS},       {"TEXT", SENTENCES},    {"TEXT", ANYTHING},
      {"BLOB", BLOBS},       {"", ANYTHING},         {"", SENTENCES},
      {"ANY", ANYTHING},     {"VARCHAR(10)", WORDS}, {"DECIMAL(10, 5)", REALS},
      {"STRING", WORDS},     {"DOUBLE", ANYTHING},   {"FLOATING POINT", REALS},
      {"TEXT HIDDEN", WORDS}};
  struct type type = model.is_strict ? PICK(strict) : PICK(loose);
  if (column == model.json && !one_in(8))
    type = (struct type){model.is_strict ? "TEXT" : ONE_OF("TEXT", "", "JSON"), DOCUMENTS};
  const char *collation =
      one_in(2) ? NULL : ONE_OF("NOCASE", "nocase", "RTRIM", "BINARY", "by_length");
  const char *constraint = "";
  column->has_custom_collation = collation && strcmp(collation, "by_length") == 0;
  if (column != model.columns && one_in(5)) {
    const char *input = one_in(5) && !model.has_only_rowid ? model.id : model.columns[0].name;
    column->is_generated = true;
    type = model.is_strict ? (struct type){"ANY", ANYTHING} : type;
    /* A whole number in a VIRTUAL column of type REAL can leave SQLite's sorter as an integer. */
    bool is_real = strcmp(type.name, "REAL") == 0 || strcmp(type.name, "DOUBLE") == 0;
    constraint =
        text(" AS (%s) %s",
             text(ONE_OF("+%s", "%s || ''", "substr(%s, 2)", "%s %% 100", "length(%s)"), input),
             is_real ? "STORED" : ONE_OF("VIRTUAL", "STORED"));
  } else if (column != model.columns && one_in(8)) {
    type = (struct type){"INTEGER", PARENTS};
    constraint = text(" DEFAULT 0 REFERENCES parents ON UPDATE CASCADE ON DELETE %s",
                      ONE_OF("CASCADE", "SET NULL", "SET DEFAULT"));
    model.has_parents = true;
  } else if (!column->has_custom_collation && one_in(10)) {
    constraint = ONE_OF(" UNIQUE", " UNIQUE ON CONFLICT REPLACE", " UNIQUE ON CONFLICT IGNORE");
  }
  column->family = type.family;
  return text("%s %s%s%s", column->name, type.name, collation ? text(" COLLATE %s", collation) : "",
              constraint);
}

void create_index(const char *name) {
  const char *parts = "";
  for (int i = one_in(3) ? 2 : 1; i > 0; i--) {
    parts = text("%s, %s%s%s", parts, any_column()->name,
                 one_in(6) ? ONE_OF(" COLLATE NOCASE", " COLLATE BINARY") : "",
                 ONE_OF("", "", " DESC"));
  }
  run_on_both(text("CREATE INDEX %s ON %s(%s)", name, model.table, parts + 2));
}

static void create_base_table(void) {
  const char *definitions = "";
  const char *key = ONE_OF(" PRIMARY KEY", " PRIMARY KEY", " PRIMARY KEY ON CONFLICT REPLACE",
                           " PRIMARY KEY AUTOINCREMENT", "");
  int id_position = one_in(2) ? 0 : pick(model.column_count + 1);
  /* SQLite tells a virtual table which of its first 63 columns a query uses, and no more. */
  for (int i = one_in(10) ? 52 + pick(14) : 0; i > 0; i--)
    definitions = text("%s, padding%d INT DEFAULT %d", definitions, i, i);
  for (int i = 0; i <= model.column_count; i++) {
    if (i == id_position && !model.has_only_rowid)
      definitions = text("%s, %s INTEGER%s", definitions, model.id, key);
    if (i < model.column_count)
      definitions = text("%s, %s", definitions, define_column(&model.columns[i]));
  }
  if (!*key && !model.has_only_rowid)
    definitions = text("%s, PRIMARY KEY (%s%s)", definitions, model.id, ONE_OF("", " DESC"));
  run_on_both(
      "CREATE TABLE parents(k INTEGER PRIMARY KEY); WITH RECURSIVE n(k) AS "
      "(SELECT 0 UNION ALL SELECT k + 1 FROM n WHERE k < 29) INSERT INTO parents SELECT k FROM n");
  model.definition = text("(%s)%s", definitions + 2, model.is_strict ? " STRICT" : "");
  run_on_both(text("CREATE TABLE %s%s", model.table, model.definition));
  for (int i = pick(3); i > 0; i--)
    create_index(text("users_own%d", i));
}

/* The other side of joins: the same keys under every affinity. */
static void create_keys(void) {
  run_on_both("CREATE TABLE nesting(level)");
  run_on_both(
      "CREATE TABLE keys(n INTEGER PRIMARY KEY, k_integer INTEGER, k_real REAL, k_numeric NUMERIC, "
      "k_text TEXT, k_none, k_nocase TEXT COLLATE NOCASE, k_rtrim COLLATE RTRIM)");
  for (int i = 0; i < 10; i++) {
    run_on_both(text("INSERT INTO keys SELECT NULL, v, v, v, v, v, v, v FROM (SELECT %s AS v)",
                     random_key(any_column())));
  }
}

/* No trigger of the user's fires itself without end, even with recursive_triggers. */
static const char *trigger_definition(void) {
  const char *t = model.table, *id = model.id, *column = model.columns[0].name;
  const char *value = new_value(&model.columns[0]);
  const char *event = ONE_OF("INSERT", "UPDATE");
  const char *when = text("ON %s WHEN length(new.%s) %% 3 = %d", t, column, pick(3));
  int kind = pick(9);
  kind = model.may_refresh_in_triggers && one_in(3) ? -1 : kind;
  switch (kind) {
  case 0:
  case 1:
    return text("%s %s %s BEGIN SELECT RAISE(%s); END", kind == 0 ? "AFTER" : "BEFORE", event, when,
                !one_in(4) ? "IGNORE" : "FAIL, 'no'");
  case 2:
    return text("AFTER INSERT %s BEGIN UPDATE %s SET %s = %s WHERE %s = new.%s - %d; END", when, t,
                column, value, id, id, pick(2) * pick(20));
  case 3:
    return text("AFTER INSERT %s BEGIN DELETE FROM %s WHERE %s = new.%s - %d; END", when, t, id, id,
                pick(30));
  case 4: /* the new row's automatic id then falls among old ones */
    return text("BEFORE INSERT %s AND new.%s = -1 BEGIN DELETE FROM %s WHERE %s > (SELECT max(%s) "
                "- 2 FROM %s); END",
                when, id, t, id, id, t);
  case 5:
    return text("AFTER DELETE ON %s WHEN old.%s %% 5 = 0 AND old.%s BETWEEN -1e9 AND 1e9 BEGIN "
                "INSERT OR IGNORE INTO %s(%s, %s) VALUES (old.%s + 1, %s); END",
                t, id, id, t, id, column, id, value);
  case 6: /* other rows are written between a row's BEFORE triggers and the row itself */
    return text("BEFORE %s %s AND new.%s %% 4 = 0 AND new.%s BETWEEN -1e9 AND 1e9 BEGIN "
                "INSERT OR IGNORE INTO %s(%s, %s) SELECT new.%s + 2 * n - 9, %s FROM keys; END",
                event, when, id, id, t, id, column, id, value);
  case 7:
    return text("BEFORE %s %s AND new.%s %% 4 = 0 BEGIN UPDATE %s SET %s = %s WHERE %s BETWEEN "
                "new.%s - 9 AND new.%s + 9 AND %s %% 2; END",
                event, when, id, t, column, value, id, id, id, id);
  case 8: /* the row that is being updated is changed, along with enough others to need upkeep */
    return text(
        "BEFORE UPDATE ON %s WHEN new.%s %% 4 = 0 AND (SELECT count(*) FROM nesting) = 0 BEGIN "
        "INSERT INTO nesting VALUES (1); UPDATE %s SET %s = %s WHERE %s BETWEEN new.%s AND "
        "new.%s + 30; DELETE FROM nesting; END",
        t, id, t, column, value, id, id, id);
  default:
    return text("%s %s %s BEGIN INSERT INTO %s(bloom_command) VALUES ('refresh'); END",
                ONE_OF("BEFORE", "AFTER"), event, when, model.skip);
  }
}

/* A TEMP trigger runs before all others, so one that comes after a write could stop ours. */
void create_triggers(const char *prefix) {
  for (int i = 1 + pick(2); i > 0; i--) {
    const char *definition = trigger_definition();
    bool may_stop_ours = strncmp(definition, "AFTER INSERT", 12) == 0 ||
                         strncmp(definition, "AFTER UPDATE", 12) == 0;
    model.may_scan |= may_stop_ours;
    run_on_both(text("CREATE %sTRIGGER %s%d %s",
                     !model.other && !may_stop_ours && one_in(3) ? "TEMP " : "", prefix, i,
                     definition));
  }
}

static const char *choose_listed_columns(void) {
  const char *list = "";
  if (!one_in(3)) {
    model.substrings = any_column();
    for (int i = 0; i < model.column_count; i++) {
      if (model.columns[i].family == SENTENCES)
        model.substrings = &model.columns[i];
    }
    list = text(", substrings(%s)", model.substrings->name);
  }
  if (model.json)
    list = text(", json(%s)%s", model.json->name, list);
  for (int i = 0; i < model.column_count; i++) {
    struct column *column = &model.columns[i];
    column->is_listed = !one_in(4) || (!*list && i == model.column_count - 1);
    if (column->is_listed)
      list = one_in(2) ? text("%s, %s", list, column->name) : text(", %s%s", column->name, list);
  }
  return list;
}

static void create_skip_table(void) {
  static const int zone_rows[] = {1, 2, 3, 4, 4, 8, 8, 16, 50};
  static const double rates[] = {1e-9, 5e-6, 0.001, 0.001, 0.01, 0.5};
  model.zone_rows = model.has_dense_text ? 50 : PICK(zone_rows);
  model.fp = PICK(rates);
  const char *sql =
      text("CREATE VIRTUAL TABLE %s USING bloom_skip(%s%s, rows=%d, fp=%g, refresh=%s)", model.skip,
           model.table, choose_listed_columns(), model.zone_rows, model.fp,
           model.is_manual ? "manual" : "auto");
  trace(sql);
  run_sql(model.db, "%s", sql);
  /* Something for the twin's triggers to send their commands to. */
  run_sql(model.twin, "CREATE TABLE %s(bloom_command)", model.skip);
}

void open_model(void) {
  model = (struct model){0};
  model.column_count = 1 + pick(5);
  model.json = one_in(2) ? any_column() : NULL;
  model.first_json_seed = (uint64_t)pick(1 << 30);
  model.is_manual = one_in(3);
  model.has_only_rowid = one_in(3);
  model.is_strict = one_in(6) && sqlite3_libversion_number() >= 3037000;
  model.has_extreme_ids = one_in(5);
  model.has_dense_text = one_in(20);
  model.may_refresh_in_triggers = one_in(5);
  open_connections();

  choose_names();
  create_base_table();
  append_rows(one_in(6) ? 0 : pick(150));
  create_keys();
  if (one_in(2))
    create_triggers("earlier");
  create_skip_table();
  model.may_scan = false;
}

void close_model(void) {
  close_database(model.other);
  close_database(model.db);
  close_database(model.twin);
  free_texts();
}
