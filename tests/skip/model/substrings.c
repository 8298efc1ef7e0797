/* Calls, LIKE and GLOB, with texts cut from the rows at random bytes. */
#include "model.h"

enum { MAX_CUT = 20 };

struct cut {
  char bytes[MAX_CUT];
  int size;
};

/* Part of the UTF-8 of the row's first column, with some of its letters in the other case. */
static struct cut cut_from(sqlite3_stmt *row, bool may_change_case) {
  struct cut cut = {0};
  const unsigned char *whole = row ? sqlite3_column_text(row, 0) : NULL;
  if (!whole)
    return cut;
  int size = sqlite3_column_bytes(row, 0);
  int start = pick(size / (1 + pick(2)) + 1);
  cut.size = pick(MAX_CUT + 1);
  cut.size = cut.size < size - start ? cut.size : size - start;
  memcpy(cut.bytes, whole + start, (size_t)cut.size);
  for (int i = 0; i < cut.size && may_change_case; i++) {
    int lower = cut.bytes[i] | 0x20;
    if (lower >= 'a' && lower <= 'z' && one_in(3))
      cut.bytes[i] ^= 0x20;
  }
  return cut;
}

/* The cut as a pattern: some bytes give way to wildcards, or are escaped. */
static const char *pattern_from(const struct cut *cut, bool is_glob, const char *escape) {
  const char *anything = is_glob ? "*" : "%";
  sqlite3_str *pattern = sqlite3_str_new(NULL);
  sqlite3_str_appendall(pattern, one_in(6) ? "" : anything);
  for (int i = 0; i < cut->size; i++) {
    char byte = cut->bytes[i];
    if (escape && (byte == *escape || one_in(8)))
      sqlite3_str_appendall(pattern, escape);
    if (!one_in(12))
      sqlite3_str_appendchar(pattern, 1, byte);
    else if (is_glob)
      sqlite3_str_appendf(pattern, ONE_OF("*", "?", "[%c]", "[]wxyz%c]", "[^]wxyz]", "[ -~]", "["),
                          byte);
    else
      sqlite3_str_appendall(pattern, ONE_OF("%", "_"));
  }
  sqlite3_str_appendall(pattern, one_in(6) ? "" : anything);
  const char *bytes = sqlite3_str_value(pattern);
  const char *result = text_parameter(bytes ? bytes : "", sqlite3_str_length(pattern));
  sqlite3_free(sqlite3_str_finish(pattern));
  return result;
}

const char *random_pattern_term(const struct column *column) {
  bool is_glob = one_in(3);
  const char *operator= is_glob ? "GLOB" : "LIKE";
  const char *escape = !is_glob && one_in(5) ? ONE_OF("\\", "e", "%") : NULL;
  sqlite3_stmt *row = random_row(column->name);
  struct cut cut = cut_from(row, one_in(is_glob ? 8 : 2));
  sqlite3_finalize(row);
  const char *pattern = one_in(12) ? random_key(column) : pattern_from(&cut, is_glob, escape);
  if (one_in(10))
    pattern = text("upper(%s)", pattern);
  return text("s.%s %s%s %s%s", column->name, one_in(12) ? "NOT " : "", operator, pattern,
              escape ? text(" ESCAPE %Q", escape) : "");
}

static const char *call_argument(sqlite3_stmt *row) {
  if (one_in(12))
    return awkward_value();
  if (one_in(12))
    return stored_value(model.substrings);
  struct cut cut = cut_from(row, one_in(2));
  if (model.is_utf8 && one_in(2))
    return text_literal(cut.bytes, cut.size);
  const char *argument = text_parameter(cut.bytes, cut.size);
  return one_in(8) ? text(ONE_OF("CAST(%s AS BLOB)", "CAST(%s AS NUMERIC)", "upper(%s)"), argument)
                   : argument;
}

static const char *holds(const char *argument) {
  return text("instr(lower(s.%s), lower(%s)) > 0", model.substrings->name, argument);
}

struct call {
  const char *arguments; /* each after a comma */
  const char *named;     /* terms that give arguments by the names of their hidden columns */
  const char *terms;     /* what all of that means, for the twin */
};

/* A table with json() takes a pattern first, so without one the texts go by name. */
static void add_texts(struct call *call, bool is_join) {
  bool are_named = model.json && !*call->arguments;
  sqlite3_stmt *row = random_row(model.substrings->name);
  for (int i = 1, count = one_in(2) ? 1 : 1 + pick(4); i <= count; i++) {
    const char *argument =
        is_join && i == 1 ? ONE_OF("k.k_text", "k.k_none", "k.k_real", "substr(k.k_nocase, 2, 7)")
                          : call_argument(row);
    if (are_named)
      call->named = text("%s AND s.bloom_text%d = +%s", call->named, i, argument);
    else
      call->arguments = text("%s, %s", call->arguments, argument);
    call->terms = text("%s AND %s", call->terms, holds(argument));
  }
  sqlite3_finalize(row);
}

int compare_random_call(void) {
  bool is_join = one_in(5);
  struct call call = {"", "1", "1"};
  if (model.json && (!model.substrings || !one_in(3))) {
    const char *pattern = random_json_pattern();
    call.arguments = text(", %s", pattern);
    call.terms = contains_term_for_twin(pattern);
  }
  if (model.substrings && (!*call.arguments || one_in(3)))
    add_texts(&call, is_join);
  const char *table = *call.arguments ? text("%s(%s)", model.skip, call.arguments + 2) : model.skip;

  const char *start = text(is_join ? "SELECT s.%s, k.n FROM keys AS k %s" : "SELECT s.%s, * FROM",
                           model.id, ONE_OF("JOIN", "LEFT JOIN"));
  const char *where = is_join ? "ON" : "WHERE";
  const char *rest = one_in(3) ? random_term() : "1";
  bool is_ordered = !is_join && one_in(3);
  if (is_ordered)
    rest =
        text("%s ORDER BY s.%s %s LIMIT %d", rest, model.id, ONE_OF("ASC", "DESC"), 1 + pick(20));
  return compare_queries(
      text("%s %s AS s %s %s AND %s", start, table, where, call.named, rest), model.twin,
      on_base(text("%s @ AS s %s %s AND %s", start, where, call.terms, rest)), is_ordered);
}
