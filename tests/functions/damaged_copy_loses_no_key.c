/* bloom_check does not hash a filter again for each key. Yet a damaged copy of a filter that it has
 * verified never loses a key, even when it has the same header and the same address. */
#include "seal.h"
#include "support.h"

#define KEYS 5000
#define DAMAGE_AT 2000
#define DAMAGE_SIZE 100

static sqlite3 *db;
static unsigned char *valid;
static int size;

static bool is_damage_error(int rc) {
  return rc == SQLITE_ERROR && strstr(sqlite3_errmsg(db), "bits are damaged");
}

/* Steps once for each key from 1, all of which the filter holds. False if it met the damage. */
static bool passes_keys(sqlite3_stmt *check, int keys) {
  for (int key = 1; key <= keys; key++) {
    sqlite3_bind_int(check, 2, key);
    int rc = sqlite3_step(check);
    CHECK(rc == SQLITE_ROW ? sqlite3_column_int(check, 0) == 1 : is_damage_error(rc));
    sqlite3_reset(check);
    if (rc != SQLITE_ROW)
      return false;
  }
  return true;
}

static void bind_filter(sqlite3_stmt *check, const unsigned char *filter) {
  CHECK(sqlite3_bind_blob(check, 1, filter, size, SQLITE_STATIC) == SQLITE_OK);
}

/* Each byte is cleared in turn, with the filter at several offsets from a cache line. */
static void damage_each_byte_in_place(void) {
  const int keys = 150;
  sqlite3_stmt *source =
      prepare(db, "SELECT bloom_build(i, %d, 0.01) FROM n WHERE i <= %d", keys, keys);
  CHECK(sqlite3_step(source) == SQLITE_ROW);
  size = sqlite3_column_bytes(source, 0);
  sqlite3_stmt *check = prepare(db, "SELECT bloom_check(?1, ?2)");
  for (int offset = 0; offset < 64; offset += 9) {
    unsigned char *memory = malloc((size_t)offset + (size_t)size);
    CHECK(memory);
    unsigned char *filter = memcpy(memory + offset, sqlite3_column_blob(source, 0), (size_t)size);
    for (int at = HEADER; at < size; at++) {
      unsigned char byte = filter[at];
      bind_filter(check, filter);
      CHECK(passes_keys(check, 3));
      filter[at] = 0;
      bind_filter(check, filter);
      CHECK(passes_keys(check, keys) == (byte == 0));
      CHECK(passes_keys(check, 1) == (byte == 0)); /* once seen, damage stays an error */
      filter[at] = byte;
    }
    sqlite3_clear_bindings(check);
    free(memory);
  }
  sqlite3_finalize(check);
  sqlite3_finalize(source);
}

/* At another address, the damage is an error at once. */
static void bind_copies(void) {
  enum { COPIES = 300 };
  sqlite3_stmt *source = prepare(db, "SELECT f FROM stored WHERE id = 1");
  CHECK(sqlite3_step(source) == SQLITE_ROW);
  size = sqlite3_column_bytes(source, 0);
  valid = malloc((size_t)size * (COPIES + 1));
  CHECK(valid);
  for (size_t i = 0; i <= COPIES; i++)
    memcpy(valid + i * (size_t)size, sqlite3_column_blob(source, 0), (size_t)size);
  unsigned char *damaged = valid + COPIES * (size_t)size;
  memset(damaged + DAMAGE_AT, 0, DAMAGE_SIZE);

  sqlite3_stmt *check = prepare(db, "SELECT bloom_check(?1, ?2)");
  for (size_t i = 0; i < (size_t)3 * COPIES; i++) {
    bind_filter(check, valid + i % COPIES * (size_t)size);
    CHECK(passes_keys(check, 3));
    bind_filter(check, damaged);
    CHECK(!passes_keys(check, 1));
  }
  sqlite3_finalize(check);

  /* A scan with a bound filter, which is then changed in place between two runs. */
  sqlite3_stmt *scan = prepare(db, "SELECT min(bloom_check(?1, i)) FROM n WHERE ?2");
  bind_filter(scan, valid);
  CHECK(passes_keys(scan, 3));
  memset(valid + DAMAGE_AT, 0, DAMAGE_SIZE);
  bind_filter(scan, valid);
  CHECK(!passes_keys(scan, 1));
  sqlite3_finalize(scan);
  sqlite3_finalize(source);
  free(valid);
}

/* Binds a filter at more addresses than a connection remembers, and checks it twice at each. */
static void outgrow_memory(int planned_keys, size_t copies, int64_t max_bytes) {
  sqlite3 *own = open_database(":memory:");
  sqlite3_stmt *source = prepare(own, "SELECT bloom_add(bloom_new(%d, 0.01), 1)", planned_keys);
  CHECK(sqlite3_step(source) == SQLITE_ROW);
  size = sqlite3_column_bytes(source, 0);
  unsigned char *memory = calloc(1, copies + (size_t)size);
  CHECK(memory);
  sqlite3_stmt *check = prepare(own, "SELECT bloom_check(?1, ?2)");
  int64_t before = sqlite3_memory_used();
  for (size_t i = 0; i < copies; i++) {
    bind_filter(check, memcpy(memory + i, sqlite3_column_blob(source, 0), (size_t)size));
    CHECK(passes_keys(check, 1) && passes_keys(check, 1));
    CHECK(sqlite3_memory_used() - before < max_bytes);
  }
  sqlite3_finalize(check);
  sqlite3_finalize(source);
  close_database(own);
  free(memory);
}

/* Row 1 is valid and row 2 is its damaged copy. */
static void read_copies(void) {
  static const char *const queries[] = {
      "SELECT bloom_check(f, 1) FROM stored",
      "SELECT bloom_check((SELECT f FROM stored WHERE id = 2), 1)",
      "SELECT bloom_check((SELECT bloom_pin(f) FROM stored WHERE id = 2), 1)",
      "SELECT bloom_check(a.f, 1), bloom_check(b.f, 1) FROM stored a, stored b WHERE a.id < b.id",
      "SELECT min(bloom_check(f, i)) FROM stored CROSS JOIN n",
      "SELECT min(bloom_check(f, i)) FROM n CROSS JOIN stored",
      "SELECT min(bloom_check((SELECT f FROM stored WHERE id = 1 + (i > 9)), i)) FROM n",
      "INSERT INTO checker SELECT f FROM stored",
  };
  run_sql(db, "CREATE VIEW checker(f) AS SELECT 0;"
              "CREATE TRIGGER checks INSTEAD OF INSERT ON checker BEGIN"
              " SELECT min(bloom_check(new.f, i)) FROM n; END");
  for (size_t i = 0; i < COUNT(queries); i++) {
    if (!is_damage_error(try_sql(db, "%s", queries[i])))
      die("%s: expected an error, got: %s", queries[i], sqlite3_errmsg(db));
  }

  /* A statement that ran on the valid filter verifies again when it next runs. */
  sqlite3_stmt *check = prepare(db, "SELECT bloom_check(f, ?2) FROM stored WHERE id = 1");
  CHECK(passes_keys(check, 10));
  run_sql(db, "UPDATE stored SET f = (SELECT f FROM stored WHERE id = 2)");
  CHECK(!passes_keys(check, 1));
  sqlite3_finalize(check);
}

static void next_turn(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc, (void)argv;
  static uint64_t seed = 1;
  sqlite3_result_int(context, (int)random_below(&seed, 2));
}

/* SQLite takes date('now') for a constant, although it changes between steps, and in the ON of an
 * outer join it computes constants for each row. turn() stands in for that clock. */
static void change_a_constant(void) {
  sqlite3_create_function(db, "turn", 0, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, next_turn, NULL,
                          NULL);
  sqlite3_stmt *source =
      prepare(db, "SELECT bloom_build(i, 90000, 0.01), bloom_build(i), bloom_build(i, 9000, 0.1)"
                  " FROM n");
  CHECK(sqlite3_step(source) == SQLITE_ROW);
  sqlite3_stmt *join =
      prepare(db, "SELECT count(b.id) FROM n LEFT JOIN stored b ON b.id = 1 AND"
                  " bloom_check(iif(turn(), iif(turn(), ?1, ?2), iif(turn(), ?3, NULL)), i)");
  for (int i = 0; i < 3; i++)
    sqlite3_bind_value(join, i + 1, sqlite3_column_value(source, i));
  CHECK(sqlite3_step(join) == SQLITE_ROW && sqlite3_column_int(join, 0) == KEYS);
  sqlite3_finalize(join);
  sqlite3_finalize(source);
}

/* Each way of checking gives the same answers, also those that come from the header alone. */
static void compare_ways(const char *filter) {
  run_sql(db, "DROP TABLE IF EXISTS one; CREATE TABLE one AS SELECT (%s) AS f", filter);
  const char *query = "SELECT group_concat(bloom_check(%s, CASE i %% 5 WHEN 0 THEN NULL"
                      " WHEN 1 THEN i || '.5' ELSE i END), '') FROM n";
  char *pinned = query_text(db, query, "(SELECT bloom_pin(f) FROM one)");
  expect_text(db, pinned, query, "(SELECT f FROM one)");
  sqlite3_free(pinned);
}

int main(void) {
  db = open_database(":memory:");
  run_sql(db,
          "CREATE TABLE n AS WITH RECURSIVE up(i) AS"
          " (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < %d) SELECT i FROM up;"
          "CREATE TABLE stored(id INTEGER PRIMARY KEY, f);"
          "INSERT INTO stored SELECT 1, bloom_build(i) FROM n;"
          "INSERT INTO stored SELECT 2,"
          " CAST(substr(f, 1, %d) || zeroblob(%d) || substr(f, %d) AS BLOB) FROM stored",
          KEYS, DAMAGE_AT, DAMAGE_SIZE, DAMAGE_AT + DAMAGE_SIZE + 1);
  damage_each_byte_in_place();
  bind_copies();
  outgrow_memory(10, 100000, 7 << 20);
  outgrow_memory(1000000, 1000, 65 << 20);
  read_copies();
  change_a_constant();
  compare_ways("SELECT bloom_build(i, 900, 0.3) FROM n WHERE i < 900");
  compare_ways("SELECT bloom_add(bloom_build(i), NULL, 0.5) FROM n WHERE i < 900");
  compare_ways("SELECT bloom_build(i) FROM n WHERE 0");
  close_database(db);
  return 0;
}
