/* The seed goes into the hash of every byte of a key, for every type and collation, as
 * ext/FORMAT.md defines. A set's rowid is the hash. */
#include "common/seal_set.h"
#include "seal.h"

#define SEED 7
#define GOLDEN UINT64_C(0x9E3779B97F4A7C15)

static uint8_t secret[192];

static uint64_t hash_of(uint64_t domain, const void *bytes, size_t size) {
  return XXH3_64bits_withSecret(bytes, size, secret, sizeof secret) + domain * GOLDEN;
}

static uint64_t hash_of_words(uint64_t domain, uint64_t first, uint64_t second, size_t count) {
  uint8_t bytes[16];
  store(bytes, 8, first);
  store(bytes + 8, 8, second);
  return hash_of(domain, bytes, 8 * count);
}

static void expect_hash(sqlite3 *db, const char *set, const char *key, uint64_t hash) {
  run_sql(db, "INSERT INTO %s VALUES (%s)", set, key);
  if ((uint64_t)query_integer(db, "SELECT rowid FROM %s(%s)", set, key) != hash)
    die("%s(%.60s) has another hash", set, key);
}

static void check_types(sqlite3 *db, const char *set) {
  uint64_t seven = hash_of_words(1, 7, 0, 1);
  expect_hash(db, set, "7", seven);
  expect_hash(db, set, "7.0", seven);
  expect_hash(db, set, "bloom_key(7)", seven);
  expect_hash(db, set, "0.5", hash_of_words(2, UINT64_C(0x3FE0000000000000), 0, 2));
  expect_hash(db, set, "x''", hash_of(4, "", 0));
  expect_hash(db, set, "x'616E6E'", hash_of(4, "ann", 3));
  uint64_t first = hash_of_words(5, 0, seven, 2);
  expect_hash(db, set, "bloom_key(7, 'ann')", hash_of_words(5, first, hash_of(0, "ann", 3), 2));
  expect_hash(db, set, "bloom_key(7, NULL)", hash_of_words(5, first, 0, 2));
}

static void check_numeric_text(sqlite3 *db, const char *set) {
  expect_hash(db, set, "'007'", hash_of_words(1, 7, 0, 1));
  uint64_t decimal = hash_of_words(3, hash_of(0, "125", 3), (uint64_t)-2 * 2 + 1, 2);
  expect_hash(db, set, "'-1.25'", decimal);
  expect_hash(db, set, "'-125e-2'", decimal);
}

/* XXH3 and the folding each take several paths, by length. */
static void check_text(sqlite3 *db) {
  char text[1200], lower[sizeof text], key[sizeof text + 4];
  for (size_t i = 0; i < sizeof text; i++) {
    text[i] = (char)('A' + i % 26);
    lower[i] = (char)('a' + i % 26);
  }
  for (size_t size = 0; size <= sizeof text; size += size < 300 ? 1 : 25) {
    snprintf(key, sizeof key, "'%.*s'", (int)size, text);
    expect_hash(db, "by_exact", key, hash_of(0, text, size));
    expect_hash(db, "by_binary", key, hash_of(0, text, size));
    expect_hash(db, "by_nocase", key, hash_of(0, lower, size));
    snprintf(key, sizeof key, "'%.*s '", (int)size, text);
    expect_hash(db, "by_nocase", key, hash_of(0, lower, size));
  }
}

/* Text that starts with the first word of XXH3's public secret has its next 8 bytes multiplied by
 * zero. So these two collide in all 64 bits, and no mixing of the finished hash could part them. */
static void check_public_collision(sqlite3 *db) {
  static const char *const forms[] = {"%s", "bloom_key(1, %s)"};
  const char *one = "CAST(x'B8FE6C3923A44BBE' || 'one key.' || ' With a same end' AS TEXT)";
  const char *other = "CAST(x'B8FE6C3923A44BBE' || 'another.' || ' With a same end' AS TEXT)";
  run_sql(db, "CREATE VIRTUAL TABLE old USING bloom_set; CREATE VIRTUAL TABLE new USING "
              "bloom_set(fp=1e-9)");
  make_set_unseeded(db, "old");
  for (size_t i = 0; i < 2 * COUNT(forms); i++) {
    run_sql(db, "INSERT OR IGNORE INTO %s VALUES (%z), (%z)", i % 2 ? "new" : "old",
            sqlite3_mprintf(forms[i / 2], one), sqlite3_mprintf(forms[i / 2], other));
    CHECK(sqlite3_changes(db) == (i % 2 ? 2 : 1));
  }
}

static int64_t next_crowded_key(int64_t key) {
  do
    key++;
  while (hash_of_words(1, (uint64_t)key, 0, 1) >> 52 != 0);
  return key;
}

/* Whoever knows the seed can crowd 400 keys into a block that is deeper than the next generation's
 * prefixes are long. The state is forged to count a vast older generation, so that those keys get
 * long prefixes. */
static void check_crowded_window(sqlite3 *db) {
  const char *rotate = "INSERT INTO crowded(bloom_command) VALUES ('rotate')";
  run_sql(db,
          "CREATE VIRTUAL TABLE crowded USING bloom_set(n=1, fp=0.9, keep=2, seed=%d);"
          "UPDATE crowded_state SET data = forged(data, 0, 60, x'01')",
          SEED);
  int64_t key = 0;
  for (int i = 0; i < 400; i++)
    run_sql(db, "INSERT INTO crowded VALUES (%lld)", (sqlite3_int64)(key = next_crowded_key(key)));
  key = next_crowded_key(key);
  run_sql(db, "%s; INSERT INTO crowded VALUES (%lld)", rotate, (sqlite3_int64)key);
  for (int age = 0; age <= 2; age++) {
    expect_text(db, age < 2 ? "ok,1" : "ok,0",
                "SELECT bloom_index_check('crowded'), count(*) FROM crowded(%lld)",
                (sqlite3_int64)key);
    run_sql(db, "%s", rotate);
  }
}

int main(void) {
  for (size_t i = 0; i < sizeof secret / 8; i++)
    store(secret + 8 * i, 8, word_of_seed(SEED, i));
  sqlite3 *db = open_database(":memory:");
  static const char *const sets[] = {"by_exact", "by_binary", "by_nocase"};
  for (size_t i = 0; i < COUNT(sets); i++) {
    run_sql(db, "CREATE VIRTUAL TABLE %s USING bloom_set(collation=%s, seed=%d)", sets[i],
            sets[i] + strlen("by_"), SEED);
    check_types(db, sets[i]);
    if (i > 0)
      check_numeric_text(db, sets[i]);
  }
  check_text(db);
  check_public_collision(db);
  add_set_forger(db, NULL);
  check_crowded_window(db);
  close_database(db);
  return 0;
}
