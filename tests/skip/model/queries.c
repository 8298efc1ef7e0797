/* Random queries, in which "@ AS s" is first the skip table and then the base table. */
#include "model.h"

/* A value that a row may hold, or one that equals it only under some affinity or collation. */
const char *random_key(const struct column *column) {
  if (one_in(6))
    return awkward_value();
  const char *value = stored_value(column);
  if (one_in(2))
    return value;
  return text(ONE_OF("upper(%s)", "(%s || '')", "(%s || ' ')", "rtrim(%s)", "('0' || %s)",
                     "(%s + 0)", "(%s * 1.0)", "(%s || '.0')"),
              value);
}

/* Before 3.53, SQLite can lose a term's collation, with plain tables too: when it turns an OR into
 * an IN, and when it carries the term across a join. So such terms are left out there. */
static const struct column *joined_column;
static bool is_inside_or;

/* False for a term that the twin runs too. */
static bool may_call_bloom;

static bool may_lose_collations(void) {
  return sqlite3_libversion_number() < 3053000;
}

static const char *collation(void) {
  if (is_inside_or && may_lose_collations())
    return "";
  return ONE_OF(" COLLATE NOCASE", " COLLATE RTRIM", " COLLATE BINARY", " COLLATE by_length");
}

static const char *key_column(void) {
  return ONE_OF("k_integer", "k_real", "k_numeric", "k_text", "k_none", "k_nocase", "k_rtrim");
}

static const char *plain_operand(const struct column *column) {
  return one_in(3) ? parameter(random_key(column)) : random_key(column);
}

/* It may bring an affinity or a collation of its own to the comparison. */
static const char *operand(const struct column *column) {
  const char *key = plain_operand(column);
  switch (pick(10)) {
  case 0:
  case 1:
    return text("CAST(%s AS %s)", key, ONE_OF("TEXT", "INTEGER", "REAL", "NUMERIC", "BLOB"));
  case 2:
    return text("%s%s", key, collation());
  case 3:
    return text("(SELECT %s FROM keys WHERE n = %d)", key_column(), 1 + pick(10));
  default:
    return key;
  }
}

/* SQLite's own search for a rowid does not find the smallest one by the REAL that equals it. */
static const char *id_operand(void) {
  if (model.has_extreme_ids)
    return any_id();
  const char *id = one_in(8) ? awkward_value() : any_id();
  if (one_in(4))
    id = text(ONE_OF("(%s + 0.5)", "(%s * 1.0)", "(%s || '')", "(' ' || %s || '.0')"), id);
  return one_in(3) ? parameter(id) : id;
}

static const char *id_term(void) {
  const char *id = text("s.%s", one_in(5) ? "_rowid_" : model.id);
  if (one_in(4))
    return text("%s BETWEEN %s AND %s", id, id_operand(), id_operand());
  if (one_in(5))
    return text("%s IN (%s, %s, %s)", id, id_operand(), id_operand(), id_operand());
  return text("%s %s %s", id, ONE_OF("<", "<=", ">", ">=", "=", "IS", "<>"), id_operand());
}

static const char *in_term(const char *name, const struct column *column) {
  /* Before 3.38, SQLite tests a subquery's values against a virtual table's column with that
   * column's affinity, whatever the table does. */
  if (one_in(3) && sqlite3_libversion_number() >= 3038000)
    return text("%s IN (SELECT %s FROM keys WHERE n > %d)", name, key_column(), pick(11));
  if (one_in(6))
    return text("%s IN (SELECT %s FROM %s WHERE %s %% 16 = %d)", name, column->name, model.table,
                model.id, pick(16));
  const char *list = plain_operand(column);
  for (int i = pick(5); i > 0; i--)
    list = text("%s, %s", list, plain_operand(column));
  for (int i = one_in(20) ? pick(200) : 0; i > 0; i--)
    list = text("%s, %s", new_value(column), list);
  return text("%s %sIN (%s)", name, one_in(10) ? "NOT " : "", list);
}

static const char *simple_term(void) {
  if (model.json && may_call_bloom && one_in(8))
    return contains_term(random_json_pattern());
  const struct column *column = any_column();
  if (column == joined_column && may_lose_collations())
    return id_term();
  const char *name = text("s.%s%s", column->name, one_in(12) ? collation() : "");
  switch (pick(14)) {
  case 0:
  case 1:
    return id_term();
  case 2:
  case 3:
    return in_term(name, column);
  case 4:
    return text("%s %s %s", name, ONE_OF("<", "<=", ">", ">=", "<>", "IS NOT"), operand(column));
  case 5:
    return text("%s %s", name, ONE_OF("IS NULL", "NOT NULL", "IS TRUE"));
  case 6:
  case 7:
    return random_pattern_term(model.substrings && !one_in(4) ? model.substrings : column);
  case 8:
    return text("%s %s %s", operand(column), ONE_OF("=", "IS"), name);
  default:
    return text("%s %s %s", name, ONE_OF("=", "=", "IS"), operand(column));
  }
}

/* Terms on several columns that one row meets together. */
static const char *terms_of_one_row(void) {
  const char *id = any_id(), *terms = "1";
  for (int i = 0; i < model.column_count; i++) {
    const char *name = model.columns[i].name;
    const char *value = text("(SELECT %s FROM %s WHERE %s = %s)", name, model.table, model.id, id);
    terms = text("%s AND s.%s IS %s", terms, name, one_in(2) ? value : parameter(value));
  }
  return terms;
}

static const char *row_value_term(void) {
  const struct column *column = any_column();
  const char *operator= ONE_OF("=", "IS", ">", "<="), *key = plain_operand(column);
  if (one_in(2))
    return text("(s.%s, s.%s) %s (%s, %s)", column->name, model.id, operator, key, any_id());
  return text("(s.%s, s.%s) %s (%s, %s)", model.id, column->name, operator, any_id(), key);
}

static const char *or_term(void) {
  is_inside_or = true;
  const char *term = one_in(2) ? text("(%s OR %s)", simple_term(), simple_term())
                               : text("(%s AND %s OR %s) AND %s", simple_term(), id_term(),
                                      simple_term(), id_term());
  is_inside_or = false;
  return term;
}

/* A key that prunes, beside a range that an index may serve. */
static const char *key_and_range(void) {
  const struct column *key = any_column(), *range = any_column();
  const char *bounds = text("s.%s %s %s", range->name, ONE_OF(">", ">="), operand(range));
  if (one_in(2))
    bounds = text("%s AND s.%s %s %s", one_in(3) ? "1" : bounds, range->name, ONE_OF("<", "<="),
                  operand(range));
  return text("s.%s IS %s AND %s", key->name, plain_operand(key), bounds);
}

const char *random_term(void) {
  switch (pick(12)) {
  case 5:
  case 6:
    return key_and_range();
  case 0:
  case 1:
    return or_term();
  case 2:
    return text("%s AND %s", simple_term(), simple_term());
  case 3:
    return terms_of_one_row();
  case 4:
    return one_in(2) ? simple_term() : row_value_term();
  default:
    return simple_term();
  }
}

static const char *join_term(void) {
  const char *ours =
      text("s.%s", one_in(8) && !model.has_extreme_ids ? model.id : joined_column->name);
  const char *theirs = text("%sk.%s", one_in(8) ? "+" : "", key_column());
  const char *operator= one_in(10) ? ONE_OF("<", ">=", "<>") : ONE_OF("=", "=", "IS");
  const char *term = one_in(2) ? text("%s %s %s", ours, operator, theirs)
                               : text("%s %s %s", theirs, operator, ours);
  return one_in(3) ? text("%s AND %s", term, simple_term()) : term;
}

static const char *join_query(void) {
  bool has_right_join = sqlite3_libversion_number() >= 3039000;
  const char *join = one_in(4) && has_right_join ? ONE_OF("RIGHT JOIN", "FULL JOIN")
                                                 : ONE_OF("JOIN", "CROSS JOIN", "LEFT JOIN");
  const char *tables = text(one_in(3) ? "@ AS s %s keys AS k" : "keys AS k %s @ AS s", join);
  return text("SELECT s.%s, k.n FROM %s ON %s WHERE %s", model.id, tables, join_term(),
              one_in(4) ? simple_term() : "1");
}

static const char *unordered_query(void) {
  const char *id = model.id, *column = any_column()->name;
  int kind = pick(12);
  joined_column = kind <= 5 ? any_column() : NULL;
  switch (kind) {
  case 0:
  case 1:
  case 2:
  case 3:
    return join_query();
  case 4:
    return text("SELECT n FROM keys AS k WHERE %sEXISTS (SELECT 1 FROM @ AS s WHERE %s)",
                ONE_OF("", "NOT "), join_term());
  case 5:
    return text("SELECT s.%s, r.%s FROM @ AS s %s @ AS r ON r.%s = s.%s WHERE s.%s %% 8 = 0 AND %s",
                id, id, ONE_OF("JOIN", "LEFT JOIN"), one_in(2) ? joined_column->name : column,
                joined_column->name, id, simple_term());
  case 6:
    return text("SELECT count(*), min(%s), max(%s) FROM @ AS s WHERE %s", id, id, random_term());
  case 7:
    return text(ONE_OF("SELECT DISTINCT s.%s FROM @ AS s WHERE %s",
                       "SELECT s.%s, count(*) FROM @ AS s, keys WHERE %s GROUP BY 1"),
                id, random_term());
  default:
    return text("SELECT s._rowid_, %s FROM @ AS s WHERE %s", one_in(2) ? "*" : column,
                random_term());
  }
}

/* An index of the base table may give this order. */
static const char *query_in_column_order(const char *id_order) {
  const struct column *column = any_column(), *other = any_column();
  const char *order =
      text("s.%s%s, %s", column->name, strstr(id_order, " DESC") ? " DESC" : "", id_order);
  const char *term =
      other == column || one_in(4) ? "1" : text("s.%s IS %s", other->name, plain_operand(other));
  if (one_in(2))
    term = text("%s AND s.%s %s %s", term, column->name, ONE_OF("<", "<=", ">", ">="),
                operand(column));
  return text("SELECT s.%s, * FROM @ AS s WHERE %s ORDER BY %s%s", model.id, term, order,
              one_in(2) ? "" : text(" LIMIT %d", pick(40)));
}

static const char *ordered_query(void) {
  const char *order = text("s.%s%s", one_in(5) ? "_rowid_" : model.id, ONE_OF("", " DESC"));
  if (one_in(5)) /* without the +, SQLite takes 7 and '7' to be in order if both equal a key */
    order = text("+s.%s%s, %s", any_column()->name, ONE_OF("", " DESC"), order);
  else if (one_in(2))
    return query_in_column_order(order);
  const char *limit = one_in(3) ? "" : text(" LIMIT %d OFFSET %d", pick(12), pick(2) * pick(4));
  return text("SELECT s.%s, * FROM @ AS s WHERE %s ORDER BY %s%s", model.id,
              one_in(8) ? "1" : random_term(), order, limit);
}

int compare_random_query(void) {
  bool is_ordered = one_in(4);
  may_call_bloom = true;
  const char *sql = is_ordered ? ordered_query() : unordered_query();
  may_call_bloom = false;
  joined_column = NULL;
  return compare_queries(on_skip(sql), model.db, on_base(sql), is_ordered);
}
