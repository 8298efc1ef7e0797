/* bloom_key, and BLOBs made by hand that look like its results. */
#include "fuzz/target.h"
#include "seal.h"

#define TAG "\212BLMKEY\001"
#define MAX_PARTS 12
#define LONGEST_PART 40

static sqlite3 *databases[2];

void set_up(void) {
  databases[0] = open_target_database("UTF-8");
  databases[1] = open_target_database("UTF-16be");
  for (size_t i = 0; i < COUNT(databases); i++)
    run_sql(databases[i], "CREATE TABLE t(id INTEGER PRIMARY KEY, b, n NUMERIC, r REAL, t TEXT);"
                          "BEGIN");
}

/* A type, and a body that usually suits it. */
static size_t forge_part(struct input *input, uint8_t *to) {
  size_t type = to[0] = (uint8_t)take_below(input, 7);
  if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
    store(to + 1, 8, (uint64_t)take_integer(input));
    return 1 + 8;
  }
  if (type != SQLITE_TEXT && type != SQLITE_BLOB)
    return 1;
  size_t flaw = take_below(input, 8);
  size_t size = take_bytes(input, to + 5, LONGEST_PART);
  store(to + 1, 4, flaw == 1 ? (uint64_t)take_integer(input) : size);
  if (flaw == 2)
    memcpy(to + 5, TAG, sizeof TAG - 1);
  return 1 + 4 + size;
}

/* The copy has the exact size, so that the sanitizer sees any read past its end. */
static void bind_forgery(struct input *input, sqlite3_stmt *statement, int parameter) {
  uint8_t blob[sizeof TAG + (size_t)MAX_PARTS * (5 + LONGEST_PART)] = TAG;
  size_t size = sizeof TAG - 1;
  for (size_t parts = take_below(input, MAX_PARTS + 1); parts > 0; parts--)
    size += forge_part(input, blob + size);
  if (take_below(input, 4) == 1)
    size -= take_below(input, size);
  uint8_t *copy = malloc(size);
  CHECK(copy);
  CHECK(sqlite3_bind_blob(statement, parameter, memcpy(copy, blob, size), (int)size, free) ==
        SQLITE_OK);
}

#define FOLDED "bloom_new_bits(1024, 8)"
#define BINARY "bloom_new_bits(1024, 8, 'binary')"
#define EXACT "bloom_new_bits(1024, 8, 'exact')"
/* Where SQLite calls a part equal to the stored one, so are the keys. The BLOB column converts
 * nothing, so it has the value as it was given. */
#define SWAPPED(other)                                                                             \
  "SELECT bloom_check(bloom_add(" FOLDED ", bloom_key(?2, b, ?3)), bloom_key(?2, " other ", ?3))," \
  " bloom_check(bloom_add(" BINARY ", bloom_key(" other ", ?2)), bloom_key(b, ?2))"                \
  " FROM t WHERE b IS " other

static const char *const laws[] = {
    "SELECT bloom_check(bloom_add(" FOLDED ", ?1), ?1), bloom_check(bloom_add(" BINARY ", ?2), ?2),"
    " bloom_add(" FOLDED ", bloom_key(?3)) = bloom_add(" FOLDED ", ?3)",

    "SELECT bloom_key(bloom_key(?1, ?2), ?3) = bloom_key(?1, ?2, ?3),"
    " bloom_key(?1, bloom_key(?2, ?3)) = bloom_key(?1, ?2, ?3),"
    " bloom_key(bloom_key(?1)) = bloom_key(?1)",

    "SELECT bloom_build(k, 2, 1e-6) = bloom_add(bloom_new(2, 1e-6), k),"
    " bloom_check(bloom_build(k), k), json_valid(bloom_info(bloom_build(k)))"
    " FROM (SELECT bloom_key(?1, ?2, ?3) AS k)",

    SWAPPED("n"),
    SWAPPED("r"),
    SWAPPED("t"),

    "SELECT bloom_check(bloom_add(" EXACT ", bloom_key(?2, b, ?3)), bloom_key(?2, r, ?3))"
    " FROM t WHERE +b IS +r",

    "SELECT bloom_check(f, k), json_extract(bloom_info(f), '$.always_pass') = '[]'"
    " FROM (SELECT bloom_add(" EXACT ", ?1, bloom_key(?2, ?3)) AS f, bloom_key(?2, ?3) AS k)",

    "SELECT bloom_check(bloom_add(" FOLDED ", bloom_key(?2, t, ?3)), bloom_key(?2, t || '  ', ?3))"
    " FROM t WHERE typeof(t) = 'text' AND t = t || '  ' COLLATE RTRIM",
};

static void bind_parts(struct input input, sqlite3_stmt *statement) {
  for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
    if (take_byte(&input) % 2)
      bind_forgery(&input, statement, i);
    else
      bind_value(&input, statement, i);
  }
}

void run_input(struct input *input) {
  sqlite3 *db = TAKE_FROM(input, databases);
  sqlite3_stmt *insert = statement_for(db, "REPLACE INTO t VALUES (1, ?1, ?1, ?1, ?1)");
  bind_parts(*input, insert);
  expect_true(insert);
  for (size_t i = 0; i < COUNT(laws); i++) {
    sqlite3_stmt *law = statement_for(db, laws[i]);
    bind_parts(*input, law);
    expect_true(law);
  }
}
