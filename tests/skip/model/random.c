/* Seeded choices, and the values that rows and queries are made of. */
#include "model.h"

#include <math.h>
#include <stdarg.h>

static uint64_t choices;
static char **texts;
static size_t text_count, text_capacity;

void seed_choices(uint64_t seed) {
  choices = seed * UINT64_C(0x9e3779b97f4a7c15);
}

int pick(int bound) {
  return (int)random_below(&choices, (uint64_t)bound);
}

bool one_in(int n) {
  return pick(n) == 0;
}

const char *text(const char *format, ...) {
  if (text_count == text_capacity) {
    text_capacity = 2 * text_capacity + 1024;
    char **grown = realloc(texts, text_capacity * sizeof *texts);
    CHECK(grown);
    texts = grown;
  }
  va_list arguments;
  va_start(arguments, format);
  char *result = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  CHECK(result);
  return texts[text_count++] = result;
}

void free_texts(void) {
  while (text_count > 0)
    sqlite3_free(texts[--text_count]);
}

const struct column *any_column(void) {
  return &model.columns[pick(model.column_count)];
}

static const char *blob_literal(const void *bytes, int size) {
  sqlite3_str *hex = sqlite3_str_new(NULL);
  for (int i = 0; i < size; i++)
    sqlite3_str_appendf(hex, "%02x", ((const uint8_t *)bytes)[i]);
  return text("x'%z'", sqlite3_str_finish(hex));
}

const char *text_literal(const void *bytes, int size) {
  const char *characters = size > 0 ? bytes : "";
  bool is_plain = model.is_utf8;
  for (int i = 0; i < size; i++)
    is_plain = is_plain && characters[i] >= ' ' && characters[i] <= '~' && characters[i] != '@';
  if (is_plain)
    return text("'%q'", text("%.*s", size, characters));
  return text("(+CAST(%s AS TEXT))", blob_literal(bytes, size));
}

/* Mostly not well-formed, in any encoding. */
static const char *random_bytes(bool as_text) {
  static const uint8_t alphabet[] = {0,    0,    'a',  'B',  'c',  '4',  '2',  ' ',  0x80, 0xa9,
                                     0xbf, 0xc1, 0xc3, 0xd8, 0xdc, 0xe2, 0xf0, 0xfe, 0xff};
  uint8_t bytes[12];
  int size = pick(sizeof bytes + 1);
  for (int i = 0; i < size; i++)
    bytes[i] = PICK(alphabet);
  return as_text ? text_literal(bytes, model.is_utf8 ? size : size & ~1)
                 : blob_literal(bytes, size);
}

const char *awkward_value(void) {
  static const char *const values[] = {"NULL",
                                       "NULL",
                                       "0",
                                       "0.0",
                                       "(-0.0)",
                                       "'0'",
                                       "'-0'",
                                       "''",
                                       "' '",
                                       "x''",
                                       "1",
                                       "1.0",
                                       "'1'",
                                       "'1.0'",
                                       "42",
                                       "42.0",
                                       "'42'",
                                       "'042'",
                                       "' 42 '",
                                       "'42 '",
                                       "'+42'",
                                       "'4.2e1'",
                                       "'42.0'",
                                       "'42abc'",
                                       "'0x2a'",
                                       "x'3432'",
                                       "0.1",
                                       "'0.1'",
                                       "'.1'",
                                       "(0.1 + 0.2)",
                                       "'0.3'",
                                       "0.3",
                                       "1e15",
                                       "'1.0e+15'",
                                       "1000000000000000",
                                       "1e100",
                                       "'1.0e+100'",
                                       "9e999",
                                       "(-9e999)",
                                       "'Inf'",
                                       "'-Inf'",
                                       "'9e999'",
                                       "5e-324",
                                       "9007199254740992",
                                       "9007199254740993",
                                       "9007199254740992.0",
                                       "'9007199254740993'",
                                       "9223372036854775807",
                                       "'9223372036854775807'",
                                       "9223372036854775808.0",
                                       "'9223372036854775808'",
                                       "(-9223372036854775808)",
                                       "(-9223372036854775808.0)",
                                       "'abc'",
                                       "'ABC'",
                                       "'abc '",
                                       "'Abc  '",
                                       "x'616263'",
                                       "('abc' || char(0))",
                                       "('abc' || char(0) || 'd')",
                                       "('ABC' || char(0) || 'e')",
                                       "'é'",
                                       "'É'",
                                       "'it''s'",
                                       "'%'",
                                       "'_'",
                                       "char(65533)",
                                       "char(65279, 97)"};
  return one_in(8) ? random_bytes(one_in(2)) : PICK(values);
}

static const char *long_hex(void) {
  sqlite3_str *hex = sqlite3_str_new(NULL);
  for (int i = 0; i < 200; i++)
    sqlite3_str_appendf(hex, "%04X", pick(1 << 16));
  return text("'%z'", sqlite3_str_finish(hex));
}

static const char *sentence(void) {
  static const char *const words[] = {"connection",
                                      "Refused",
                                      "ERROR",
                                      "time_out",
                                      "100%",
                                      "a\\b",
                                      "it's",
                                      "\"quoted\"",
                                      "[x]*?",
                                      "Élan",
                                      "éLAN",
                                      "straße",
                                      "ΣΊΣΥΦΟΣ",
                                      "Привет",
                                      "日本語のログ",
                                      "😀😁",
                                      "\u212a\u017f\u0130",
                                      "aaaaaa",
                                      "12345.678",
                                      "/usr/lib"};
  const char *result = "''";
  for (int count = 1 + pick(4); count > 0; count--) {
    const char *part = one_in(12)  ? ONE_OF("char(0)", random_bytes(true))
                       : one_in(2) ? text("'%q%s'", PICK(words), ONE_OF(" ", ""))
                                   : text("'%x%X '", pick(1 << 16), pick(1 << 16));
    result = text("%s || %s", result, part);
  }
  return model.has_dense_text ? text("(%s || %s)", result, long_hex()) : text("(%s)", result);
}

static const char *value_of_family(enum family family) {
  int n = pick(one_in(3) ? 10 : 3000);
  switch (family) {
  case INTEGERS:
    return text(one_in(10) ? "(-%d)" : "%d", n);
  case REALS:
    return text(ONE_OF("%d.0", "%d.5", "(%d / 7.0)", "%de20"), n);
  case WORDS:
    return text(ONE_OF("'key%d'", "'Key%d'", "'KEY%d  '", "'%d'", "'0%d'", "'%d.0'", "'é%d'"), n);
  case SENTENCES:
    return sentence();
  case DOCUMENTS:
    return new_document();
  case BLOBS:
    return text("CAST('Blob %d' AS BLOB)", n);
  case PARENTS:
    return text("(SELECT k FROM parents ORDER BY k LIMIT 1 OFFSET %d)", n % 30);
  default:
    return awkward_value();
  }
}

const char *new_value(const struct column *column) {
  if (column->family == PARENTS || (model.is_strict && column->family != ANYTHING))
    return one_in(20) ? "NULL" : value_of_family(column->family);
  if (column->family == ANYTHING || one_in(8))
    return one_in(2) ? awkward_value() : value_of_family((enum family)pick(ANYTHING));
  return value_of_family(column->family);
}

sqlite3_stmt *random_row(const char *name) {
  sqlite3_stmt *row = prepare(
      model.twin, "SELECT %s FROM %s LIMIT 1 OFFSET %d %% max(1, (SELECT count(*) FROM %s))", name,
      model.table, pick(1 << 20), model.table);
  if (sqlite3_step(row) == SQLITE_ROW)
    return row;
  CHECK(sqlite3_finalize(row) == SQLITE_OK);
  return NULL;
}

static const char *literal_of(sqlite3_stmt *row) {
  switch (sqlite3_column_type(row, 0)) {
  case SQLITE_INTEGER:
    return text("(%lld)", sqlite3_column_int64(row, 0));
  case SQLITE_FLOAT: {
    double real = sqlite3_column_double(row, 0);
    return isinf(real) ? "9e999" : text("(%!.17e)", real);
  }
  case SQLITE_NULL:
    return "NULL";
  default: {
    const void *bytes = sqlite3_column_blob(row, 1);
    int size = sqlite3_column_bytes(row, 1);
    return sqlite3_column_type(row, 0) == SQLITE_TEXT ? text_literal(bytes, size)
                                                      : blob_literal(bytes, size);
  }
  }
}

const char *stored_value(const struct column *column) {
  sqlite3_stmt *row = random_row(text("%s, CAST(%s AS BLOB)", column->name, column->name));
  const char *literal = row ? literal_of(row) : "NULL";
  sqlite3_finalize(row);
  return literal;
}

const char *any_id(void) {
  if (model.has_extreme_ids && one_in(4)) {
    int64_t inset = pick(2) * (int64_t)pick(4);
    return text("(%lld)", one_in(2) ? INT64_MAX - inset : INT64_MIN + inset);
  }
  if (one_in(10))
    return text("(%d)", pick(7) - 3);
  if (one_in(12))
    return text("(%lld)", (int64_t)(pick(2001) - 1000) * (INT64_C(1) << pick(45)));
  sqlite3_stmt *row = random_row(model.id);
  int64_t id = row ? sqlite3_column_int64(row, 0) : 1;
  sqlite3_finalize(row);
  bool has_room = id > INT64_MIN + 3 && id < INT64_MAX - 3;
  return text("(%lld)", has_room && one_in(2) ? id + (pick(7) - 3) : id);
}
