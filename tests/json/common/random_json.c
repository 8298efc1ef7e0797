/* NOLINTBEGIN(misc-no-recursion): these values are at most five deep */
#include "random_json.h"

#define MAX_DEPTH 4
#define MAX_VALUES 3000
/* A long array or object has up to this many children, with up to this many more keys or values. */
#define LONG_SIZE 400

/* Each row spells one value in three ways. The last few rows are not portable. */
#define ODD_KEYS 3
static const char *const keys[][3] = {
    {"a", "a", "\\u0061"},
    {"b", "b", "\\u0062"},
    {"", "", ""},
    {"A", "A", "\\u0041"},
    {"a.b", "a\\u002eb", "a\\u002Eb"},
    {"0", "0", "\\u0030"},
    {"\\\"[0]\\\\", "\\u0022[0]\\\\", "\\\"[0]\\u005c"},
    {"\xC3\xA9", "\\u00e9", "\\u00E9"},
    {"a\\u0000", "\\u0061\\u0000", "a\\u0000"},
    {"a\\u0000b", "a\\u0000\\u0062", "a\\u0000b"},
    {"\\ud800", "\\uD800", "\\ud800"},
};

#define ODD_SCALARS 6
static const char *const scalars[][3] = {
    {"1", "1.0", "0.1e1"},
    {"\"1\"", "\"1\"", "\"\\u0031\""},
    {"null", "null", "null"},
    {"true", "true", "true"},
    {"false", "false", "false"},
    {"\"\"", "\"\"", "\"\""},
    {"0", "-0", "-0.0e7"},
    {"-1", "-1.00", "-10E-1"},
    {"10", "1e1", "1.0E+1"},
    {"0.1", "0.100", "1e-1"},
    {"0.10000000000000001", "1.0000000000000001e-1", "10000000000000001e-17"},
    {"12.5", "125e-1", "0.0125e3"},
    {"9007199254740992", "9007199254740992.0", "9.007199254740992e15"},
    {"9007199254740993", "9007199254740993.0", "9.007199254740993e15"},
    {"18446744073709551615", "18446744073709551615.0", "184467440737095516150e-1"},
    {"18446744073709551616", "1.8446744073709551616e19", "18446744073709551616e0"},
    {"1e400", "10e399", "0.1E401"},
    {"1e-400", "10e-401", "0.1e-399"},
    {"\"a\"", "\"a\"", "\"\\u0061\""},
    {"\"A\"", "\"A\"", "\"\\u0041\""},
    {"\"a \"", "\"a\\u0020\"", "\"a \""},
    {"\"null\"", "\"n\\u0075ll\"", "\"null\""},
    {"\"/\\b\\f\\n\\r\\t\"", "\"\\/\\b\\f\\n\\r\\t\"", "\"/\\u0008\\u000c\\u000a\\u000d\\u0009\""},
    {"\"a longer \\\"text\\\", {[:\\\\\"", "\"a longer \\u0022text\\\", {[:\\\\\"",
     "\"a longer \\\"text\\\", {[:\\u005C\""},
    {"\"\xE2\x82\xAC\xF0\x9F\x8C\xB8\"", "\"\\u20ac\\ud83c\\udf38\"",
     "\"\xE2\x82\xAC\\uD83C\\uDF38\""},
    {"\"\\u0000\"", "\"\\u0000\"", "\"\\u0000\""},
    {"\"a\\u0000b\"", "\"\\u0061\\u0000b\"", "\"a\\u0000\\u0062\""},
    {"\"\\ud83c\"", "\"\\uD83C\"", "\"\\ud83c\""},
    {"\"\\udf38\\ud83c\"", "\"\\uDF38\\ud83c\"", "\"\\udf38\\uD83C\""},
    {"\"\\ud83c\\u0061\"", "\"\\ud83ca\"", "\"\\uD83Ca\""},
    {"1e999999999", "10e999999998", "0.1e1000000000"},
};

enum kind { SCALAR, ARRAY, OBJECT };

struct value {
  enum kind kind;
  size_t key, scalar; /* a row of a list, or past the list's end, one of many plain ones */
  struct value *first, *next;
};

struct generator {
  uint64_t *seed;
  enum json_dialect dialect;
  size_t count;
  struct value values[4 * MAX_VALUES];
};

static size_t below(struct generator *generator, size_t bound) {
  return random_below(generator->seed, bound);
}

/* Favours the first rows of a list. */
static size_t pick(struct generator *generator, size_t rows, size_t odd_rows, bool is_long) {
  if (is_long)
    return rows + below(generator, LONG_SIZE);
  size_t usable = generator->dialect == PORTABLE_JSON ? rows - odd_rows : rows;
  return below(generator, below(generator, 2) ? usable : 3);
}

static struct value *new_value(struct generator *generator, enum kind kind, size_t scalar) {
  CHECK(generator->count < COUNT(generator->values));
  struct value *value = &generator->values[generator->count++];
  *value = (struct value){.kind = kind, .scalar = scalar};
  return value;
}

static const struct value *first_member(const struct value *object, size_t key) {
  const struct value *member = object->first;
  while (member && member->key != key)
    member = member->next;
  return member;
}

/* Adds the child before the others, or after the first of them. */
static void add_child(struct generator *generator, struct value *parent, struct value *child,
                      size_t key) {
  if (parent->kind == OBJECT && generator->dialect == PORTABLE_JSON && first_member(parent, key))
    return;
  struct value **link =
      parent->first && below(generator, 2) ? &parent->first->next : &parent->first;
  child->key = key;
  child->next = *link;
  *link = child;
}

static struct value *random_value(struct generator *generator, int depth, bool is_in_long) {
  bool is_scalar = depth >= MAX_DEPTH || generator->count > MAX_VALUES ||
                   below(generator, 10) < (depth == 0 ? 1U : 5U);
  if (is_scalar)
    return new_value(generator, SCALAR, pick(generator, COUNT(scalars), ODD_SCALARS, is_in_long));
  struct value *value = new_value(generator, below(generator, 2) ? ARRAY : OBJECT, 0);
  bool is_long = depth < 2 && below(generator, 30) == 0;
  for (size_t left = below(generator, is_long ? LONG_SIZE : 5); left > 0; left--) {
    struct value *child = random_value(generator, depth + 1, is_long || is_in_long);
    add_child(generator, value, child, pick(generator, COUNT(keys), ODD_KEYS, is_long));
  }
  return value;
}

/* A copy with some children left out. One value in `rarity` is changed. */
static struct value *random_part(struct generator *generator, const struct value *whole,
                                 size_t rarity) {
  if (below(generator, rarity) == 0) {
    if (whole->first && below(generator, 2)) /* the same values, one level higher */
      return random_part(generator, whole->first, rarity);
    return random_value(generator, MAX_DEPTH - 1, false);
  }
  struct value *part = new_value(generator, whole->kind, whole->scalar);
  for (const struct value *child = whole->first; child; child = child->next) {
    if (below(generator, 4) > 0)
      add_child(generator, part, random_part(generator, child, rarity), child->key);
  }
  /* Moves a value to the element before, which keeps the pairs but seldom the containment. */
  struct value *taker = part->kind == ARRAY ? part->first : NULL,
               *giver = taker ? taker->next : NULL;
  if (giver && giver->first && giver->kind == taker->kind && below(generator, 3) == 0) {
    struct value *moved = giver->first;
    giver->first = moved->next;
    add_child(generator, taker, moved, moved->key);
  }
  return part;
}

static bool model_contains(const struct value *document, const struct value *pattern) {
  if (document->kind != pattern->kind || document->scalar != pattern->scalar)
    return false;
  for (const struct value *wanted = pattern->first; wanted; wanted = wanted->next) {
    bool is_found = false;
    if (pattern->kind == OBJECT) {
      const struct value *member = first_member(document, wanted->key);
      is_found = member && model_contains(member, first_member(pattern, wanted->key));
    } else {
      for (const struct value *child = document->first; child && !is_found; child = child->next)
        is_found = model_contains(child, wanted);
    }
    if (!is_found)
      return false;
  }
  return true;
}

static void spell(struct generator *generator, sqlite3_str *text, const struct value *value) {
  static const char *const spaces[] = {"", "", "", " ", "\n\t", "\r\n"};
  sqlite3_str_appendall(text, spaces[below(generator, COUNT(spaces))]);
  if (value->kind != SCALAR)
    sqlite3_str_appendall(text, value->kind == ARRAY ? "[" : "{");
  else if (value->scalar < COUNT(scalars))
    sqlite3_str_appendall(text, scalars[value->scalar][below(generator, 3)]);
  else
    sqlite3_str_appendf(text, below(generator, 4) ? "%d" : "%d.0", (int)value->scalar);
  for (const struct value *child = value->first; child; child = child->next) {
    if (value->kind == OBJECT && child->key < COUNT(keys))
      sqlite3_str_appendf(text, "\"%s\":", keys[child->key][below(generator, 3)]);
    else if (value->kind == OBJECT)
      sqlite3_str_appendf(text, " \"k%d\" :", (int)child->key);
    spell(generator, text, child);
    sqlite3_str_appendall(text, child->next ? "," : "");
  }
  if (value->kind != SCALAR)
    sqlite3_str_appendall(text, value->kind == ARRAY ? "]" : "}");
  sqlite3_str_appendall(text, spaces[below(generator, COUNT(spaces))]);
}

static char *text_of(struct generator *generator, const struct value *value) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  spell(generator, text, value);
  CHECK(sqlite3_str_errcode(text) == SQLITE_OK);
  return sqlite3_str_finish(text);
}

struct json_case random_json_case(uint64_t *seed, enum json_dialect dialect) {
  static struct generator generator;
  generator.seed = seed;
  generator.dialect = dialect;
  generator.count = 0;
  const struct value *document = random_value(&generator, 0, false);
  const struct value *pattern = random_part(&generator, document, generator.count + 1);

  struct json_case result = {.contains = model_contains(document, pattern)};
  if (document->kind == ARRAY && pattern->kind == SCALAR) {
    for (const struct value *child = document->first; child; child = child->next)
      result.contains |= model_contains(child, pattern);
  }
  result.document = text_of(&generator, document);
  result.pattern = text_of(&generator, pattern);
  return result;
}

void free_json_case(struct json_case *json_case) {
  sqlite3_free(json_case->document);
  sqlite3_free(json_case->pattern);
}
/* NOLINTEND(misc-no-recursion) */
