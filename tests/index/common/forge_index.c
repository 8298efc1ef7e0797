#include "forge_index.h"

#include "fuzz/target.h"
#include "seal_index.h"

/* A parameter's name says what it is given: $small is below 65536, $integer is any integer, and
 * $value is of any type. */
#define ROW_OF(table)                                                                              \
  " WHERE id = (SELECT id FROM " table " LIMIT 1 OFFSET $small_row %"                              \
  " max(1, (SELECT count(*) FROM " table ")))"
#define SET(table, change) "UPDATE OR REPLACE " table " SET " change ROW_OF(table)
#define PATCH(table, column, at)                                                                   \
  SET(table, column " = patch(" column ", " at ", $small_width, $integer)")

#define ENTRY "$small * 57 % max(1, length(directory))"

static const char *const changes[] = {
    PATCH("x_state", "data", "$small"),
    PATCH("x_state", "data", "$small * 4 % length(data)"),
    SET("x_state", "data = resize(data, $small)"),
    SET("x_state", "data = resize(data, length(data) + 16 * $integer)"),
    SET("x_state", "data = $value"),
    SET("x_state", "version = $value"),
    SET("x_state", "id = $integer"),

    SET("x_rows", "id = $integer"),
    SET("x_rows", "group_id = $value"),
    "DELETE FROM x_rows" ROW_OF("x_rows"),
    "REPLACE INTO x_rows VALUES ($integer, $value)",

    PATCH("x_groups", "directory", "$small"),
    PATCH("x_groups", "directory", ENTRY),
    PATCH("x_groups", "directory", ENTRY " + 8"),
    SET("x_groups", "directory = patch(directory, " ENTRY " + 17, 2, $integer),"
                    " stripes = $integer_stripes"),
    SET("x_groups", "directory = resize(directory, $small)"),
    SET("x_groups", "directory = resize(directory, 57 * $small)"),
    SET("x_groups", "directory = $value"),
    SET("x_groups", "stripes = $value"),
    SET("x_groups", "first_row = $value, last_row = $value_last"),
    SET("x_groups", "id = $integer"),
    "DELETE FROM x_groups" ROW_OF("x_groups"),
    "REPLACE INTO x_groups SELECT $integer, first_row, last_row, stripes, checksum, directory "
    "FROM x_groups" ROW_OF("x_groups"),

    PATCH("x_stripes", "data", "$small"),
    PATCH("x_stripes", "data", "max(0, length(data) - 8 - $small % 256)"),
    SET("x_stripes", "data = $value"),
    SET("x_stripes", "id = id + $small"),
    "DELETE FROM x_stripes" ROW_OF("x_stripes"),
};

void forge_index(struct input *input, sqlite3 *db) {
  sqlite3_stmt *change = statement_for(db, TAKE_FROM(input, changes));
  for (int i = 1; i <= sqlite3_bind_parameter_count(change); i++) {
    char kind = sqlite3_bind_parameter_name(change, i)[1];
    if (kind == 'v')
      bind_value(input, change, i);
    else
      sqlite3_bind_int64(change, i,
                         kind == 's' ? (int64_t)take_below(input, 65536) : take_integer(input));
  }
  expect_true(change);
  size_t skipped = take_below(input, 4 * COUNT(index_repairs));
  for (size_t i = 0; i < COUNT(index_repairs); i++) {
    if (i + COUNT(index_repairs) != skipped)
      expect_true(statement_for(db, index_repairs[i]));
  }
}
