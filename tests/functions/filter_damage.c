/* A damaged filter is an error, never a wrong answer, and is never sealed again as valid. */
#include "seal.h"
#include "support.h"

#define SIZE (HEADER + 16)

static sqlite3 *db;
static unsigned char valid[SIZE];

static const char *const whole_readers[] = {
    "bloom_info(?1)",      "bloom_pin(?1)",         "bloom_add(?1, 1)",
    "bloom_probes(?1, 1)", "bloom_draw(?1)",        "bloom_union(?1)",
    "bloom_intersect(?1)", "bloom_union(NULL, ?1)", "bloom_intersect(bloom_new(10, 0.01), ?1)",
};

static void expect_error(const char *sql, const unsigned char *blob, int size, const char *words) {
  /* An exact allocation, off alignment, so that a sanitizer sees any stray read. */
  unsigned char *copy = malloc((size_t)size + 1);
  CHECK(copy);
  memcpy(copy + 1, blob, (size_t)size);
  sqlite3_stmt *statement = prepare(db, "%s%s", sql[0] == 'b' ? "SELECT " : "", sql);
  sqlite3_bind_blob(statement, 1, copy + 1, size, SQLITE_STATIC);
  if (sqlite3_step(statement) != SQLITE_ERROR || strncmp(sqlite3_errmsg(db), "bloom_", 6) != 0 ||
      !strstr(sqlite3_errmsg(db), words))
    die("%s: expected an error with '%s', got: %s", sql, words, sqlite3_errmsg(db));
  sqlite3_finalize(statement);
  free(copy);
}

static void expect_refusal(const unsigned char *blob, int size, const char *words) {
  expect_error("bloom_check(?1, 1)", blob, size, words);
  for (size_t i = 0; i < COUNT(whole_readers); i++)
    expect_error(whole_readers[i], blob, size, words);
  expect_error("INSERT INTO x(filter) VALUES (?1)", blob, size, words);
}

static void flip_every_bit(void) {
  for (int bit = 0; bit < SIZE * 8; bit++) {
    unsigned char blob[SIZE];
    int at = bit / 8;
    memcpy(blob, valid, SIZE);
    blob[at] ^= (unsigned char)(1 << bit % 8);
    expect_refusal(blob, SIZE,
                   at < 4        ? "expected a filter"
                   : at == 4     ? "newer bloom"
                   : at < HEADER ? "header is damaged"
                                 : "bits are damaged");
  }
}

static void cut_and_extend(void) {
  unsigned char blob[SIZE + 8] = {0};
  memcpy(blob, valid, SIZE);
  for (int size = 0; size <= SIZE + 8; size++) {
    if (size != SIZE)
      expect_refusal(blob, size,
                     size < 4      ? "expected a filter"
                     : size < SIZE ? "cut short"
                                   : "too long");
  }
}

/* Headers that no writer of this version makes, under a checksum that matches. */
static void forge_headers(void) {
  static const struct {
    const char *words;
    int at, value;
  } forgeries[] = {
      {"newer bloom", 5, 1},        /* kind */
      {"newer bloom", 6, 3},        /* collation */
      {"header is damaged", 6, 2},  /* exact, with a kind of number */
      {"newer bloom", 17, 1},       /* reserved */
      {"newer bloom", 28, 0x80},    /* an unused flag */
      {"newer bloom", 29, 0x40},    /* NULL's flag in a part */
      {"header is damaged", 7, 0},  /* no hashes */
      {"header is damaged", 7, 65}, /* too many */
      {"header is damaged", 8, 0},  /* no bits, but a plan */
      {"header is damaged", 15, 0}, /* too few digits of fp */
      {"header is damaged", 16, 8}, /* fp of 1 */
      {"header is damaged", 20, 0}, /* fp without n */
      {"header is damaged", 27, 1}, /* n too large */
      {"cut short", 11, 0xFF},      /* 34 GB of bits */
  };
  for (size_t i = 0; i < COUNT(forgeries); i++) {
    unsigned char blob[SIZE];
    memcpy(blob, valid, SIZE);
    blob[forgeries[i].at] = (unsigned char)forgeries[i].value;
    seal_header(blob);
    expect_refusal(blob, SIZE, forgeries[i].words);
  }
}

int main(void) {
  db = open_database(":memory:");
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_index");
  sqlite3_stmt *source = prepare(db, "SELECT bloom_add(bloom_new(10, 0.01), 1, 'two')");
  CHECK(sqlite3_step(source) == SQLITE_ROW && sqlite3_column_bytes(source, 0) == SIZE);
  memcpy(valid, sqlite3_column_blob(source, 0), SIZE);
  sqlite3_finalize(source);

  flip_every_bit();
  cut_and_extend();
  forge_headers();
  expect_text(db, "0,0", "SELECT count(*), (SELECT count(*) FROM x_stripes) FROM x");
  close_database(db);
  return 0;
}
