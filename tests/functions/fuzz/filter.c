/* The filter parser and all that takes a filter. Every reader gives a forged filter the same
 * verdict, and one that is accepted obeys the laws of filters. */
#include "fuzz/target.h"
#include "seal.h"

#define MAX_WORDS 300

static sqlite3 *db;

struct forgery {
  uint8_t *memory; /* of the exact size, with the filter off alignment at its second byte */
  int size;
};

void set_up(void) {
  db = open_target_database("UTF-8");
  run_sql(db, "CREATE VIRTUAL TABLE x USING bloom_index");
  sqlite3_limit(db, SQLITE_LIMIT_LENGTH, 1 << 16);
}

static bool is_our_error(int rc) {
  return (rc == SQLITE_ERROR || rc == SQLITE_TOOBIG) && !strncmp(sqlite3_errmsg(db), "bloom_", 6);
}

/* Any arguments give a result or an error of ours. */
static void try_arguments(struct input *input) {
  static const char *const calls[] = {
      "SELECT json(bloom_plan(?, ?))",
      "SELECT json(bloom_plan_bits(?, ?))",
      "SELECT json(bloom_plan_bits(?, ?, ?))",
      "SELECT json(bloom_info(bloom_new(?, ?)))",
      "SELECT json(bloom_info(bloom_new(9, 0.1, ?)))",
      "SELECT json(bloom_info(bloom_new_bits(?, ?)))",
      "SELECT json(bloom_info(bloom_build(?, ?, ?)))",
      "SELECT bloom_build(1, column1, column2) FROM (VALUES (?, ?), (?, ?))",
      "SELECT bloom_check(?, ?)",
  };
  sqlite3_stmt *call = statement_for(db, TAKE_FROM(input, calls));
  for (int i = 1; i <= sqlite3_bind_parameter_count(call); i++)
    bind_value(input, call, i);
  int rc = finish(call);
  if (rc != SQLITE_OK && !is_our_error(rc))
    fail(call, sqlite3_errmsg(db));
}

static void copy_header(struct input *input, uint8_t *to) {
  static const char *const makers[] = {
      "SELECT bloom_new(10, 0.01)", "SELECT bloom_new_bits(64, 3, 'binary')",
      "SELECT bloom_new_bits(64, 5, 'exact')", "SELECT bloom_build(1) WHERE 0"};
  sqlite3_stmt *maker = statement_for(db, TAKE_FROM(input, makers));
  CHECK(sqlite3_step(maker) == SQLITE_ROW);
  memcpy(to, sqlite3_column_blob(maker, 0), HEADER);
  sqlite3_reset(maker);
}

static struct forgery forge(struct input *input) {
  enum { WRONG_LENGTH = 1, WRONG_BITS_CHECKSUM, WRONG_HEADER_CHECKSUM };
  uint8_t blob[HEADER + 8 * MAX_WORDS];
  copy_header(input, blob);
  size_t flaw = take_below(input, 16);
  size_t words = take_below(input, MAX_WORDS + 1);
  size_t size = flaw == WRONG_LENGTH ? take_below(input, sizeof blob) : HEADER + 8 * words;
  store(blob + AT_WORDS, 4, words);
  memset(blob + HEADER, take_byte(input), sizeof blob - HEADER);
  for (size_t edits = take_below(input, 8); edits > 0; edits--) {
    size_t at = take_below(input, HEADER + 32);
    int width = 1 << take_below(input, 4);
    store(blob + at, width, (uint64_t)take_integer(input));
  }
  if (flaw != WRONG_BITS_CHECKSUM && size >= HEADER)
    store(blob + AT_BITS_CHECKSUM, 8, XXH3_64bits(blob + HEADER, size - HEADER));
  if (flaw != WRONG_HEADER_CHECKSUM)
    seal_header(blob);

  struct forgery forgery = {malloc(size + 1), (int)size};
  CHECK(forgery.memory);
  memcpy(forgery.memory + 1, blob, size);
  return forgery;
}

/* ?1 is the filter. ?2 is a key, read each time from the same place in the input. */
static sqlite3_stmt *with(const char *sql, const struct forgery *filter, struct input key) {
  sqlite3_stmt *statement = statement_for(db, sql);
  if (sqlite3_bind_parameter_count(statement) > 1)
    bind_value(&key, statement, 2);
  sqlite3_bind_blob(statement, 1, filter->memory + 1, filter->size, SQLITE_STATIC);
  return statement;
}

/* ?3 is the second filter. */
static sqlite3_stmt *with_two(const char *sql, const struct forgery *filters, struct input key) {
  sqlite3_stmt *statement = with(sql, &filters[0], key);
  sqlite3_bind_blob(statement, 3, filters[1].memory + 1, filters[1].size, SQLITE_STATIC);
  return statement;
}

/* An earlier input may have had a valid filter with this header at this address. If so, the check
 * may answer as that one did, but a copy elsewhere is refused. */
static void expect_no_wrong_check(const struct forgery *filter, struct input key) {
  int rc = finish(with("SELECT bloom_check(?1, ?2)", filter, key));
  CHECK(rc == SQLITE_OK || is_our_error(rc));
  CHECK(is_our_error(finish(with("SELECT bloom_check(substr(?1, 1), ?2)", filter, key))) ||
        filter->size == 0);
}

/* Bits that are damaged in place, once the filter is known, never turn a 1 into a 0. */
static void damage_in_place(struct input *input, const struct forgery *filter) {
  enum { KEYS = 12 };
  bool passed[KEYS];
  sqlite3_stmt *check = with("SELECT bloom_check(?1, ?2) AS again", filter, *input);
  for (int key = 0; key < 2 * KEYS; key++) {
    if (key == KEYS) {
      size_t at = HEADER + take_below(input, (size_t)filter->size - HEADER);
      size_t size = 1 + take_below(input, (size_t)filter->size - at);
      memset(filter->memory + 1 + at, take_byte(input), size);
    }
    sqlite3_bind_blob(check, 1, filter->memory + 1, filter->size, SQLITE_STATIC);
    sqlite3_bind_int(check, 2, key % KEYS);
    int rc = sqlite3_step(check);
    bool passes = rc != SQLITE_ROW || sqlite3_column_int(check, 0);
    if (rc != SQLITE_ROW && (key < KEYS || !strstr(sqlite3_errmsg(db), "bits are damaged")))
      fail(check, sqlite3_errmsg(db));
    sqlite3_reset(check);
    if (key < KEYS)
      passed[key] = passes;
    else if (passed[key - KEYS] && !passes)
      fail(check, "a key was lost");
  }
}

static bool is_accepted(const struct forgery *filter, struct input key) {
  static const char *const readers[] = {
      "SELECT bloom_info(?1)",        "SELECT bloom_pin(?1)",
      "SELECT bloom_probes(?1, ?2)",  "SELECT bloom_draw(?1, ?2)",
      "SELECT bloom_union(?1)",       "SELECT bloom_intersect(?1)",
      "SELECT bloom_union(NULL, ?1)", "REPLACE INTO x(rowid, filter) VALUES (1, ?1)",
  };
  int verdict = SQLITE_OK;
  for (size_t i = 0; i < COUNT(readers); i++) {
    sqlite3_stmt *reader = with(readers[i], filter, key);
    int rc = finish(reader);
    if ((rc != SQLITE_OK && !is_our_error(rc)) || (i > 0 && rc != verdict))
      fail(reader, sqlite3_errmsg(db));
    verdict = rc;
  }
  if (verdict != SQLITE_OK) {
    CHECK(is_our_error(finish(with("SELECT bloom_add(?1, ?2)", filter, key))));
    expect_no_wrong_check(filter, key);
  }
  return verdict == SQLITE_OK;
}

static void expect_laws(const struct forgery *filter, struct input key) {
  expect_true(with("SELECT json_valid(bloom_info(?1)), json_valid(bloom_probes(?1, ?2)),"
                   " bloom_pin(?1) = ?1, bloom_union(?1, ?1) = ?1, bloom_intersect(?1, ?1) = ?1,"
                   " length(bloom_draw(?1, ?2)) < 80 * 24,"
                   " (SELECT filter FROM x) = ?1,"
                   " (SELECT count(*) FROM x WHERE bloom_check(filter, ?2)) = bloom_check(?1, ?2)",
                   filter, key));
  if (filter->size > HEADER)
    expect_true(with("SELECT bloom_check(bloom_add(?1, ?2), ?2),"
                     " bloom_union(?1, bloom_add(?1, ?2)) = bloom_add(?1, ?2)",
                     filter, key));
}

static void expect_laws_of_two(const struct forgery *filters, struct input key) {
  int rc = finish(with_two("SELECT bloom_union(?1, ?3)", filters, key));
  if (rc != SQLITE_OK) {
    CHECK(is_our_error(rc) && strstr(sqlite3_errmsg(db), "same size"));
    return;
  }
  expect_true(with_two("SELECT bloom_union(?1, ?3) = bloom_union(?3, ?1),"
                       " bloom_intersect(?1, ?3) = bloom_intersect(?3, ?1),"
                       " bloom_check(bloom_union(?1, ?3), ?2) >="
                       "   (bloom_check(?1, ?2) OR bloom_check(?3, ?2)),"
                       " bloom_check(bloom_intersect(?1, ?3), ?2) >="
                       "   (bloom_check(?1, ?2) AND bloom_check(?3, ?2))",
                       filters, key));
}

void run_input(struct input *input) {
  if (take_below(input, 4) == 3) {
    try_arguments(input);
    return;
  }
  struct forgery filters[2];
  size_t accepted = 0;
  for (size_t i = 0; i < COUNT(filters); i++)
    filters[i] = forge(input);
  CHECK(finish(statement_for(db, "BEGIN")) == SQLITE_OK);
  for (size_t i = 0; i < COUNT(filters); i++) {
    if (is_accepted(&filters[i], *input)) {
      expect_laws(&filters[i], *input);
      accepted++;
    }
  }
  if (accepted == COUNT(filters))
    expect_laws_of_two(filters, *input);
  if (accepted == COUNT(filters) && filters[0].size > HEADER)
    damage_in_place(input, &filters[0]);
  CHECK(finish(statement_for(db, "ROLLBACK")) == SQLITE_OK);
  for (size_t i = 0; i < COUNT(filters); i++)
    free(filters[i].memory);
}
