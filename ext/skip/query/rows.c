/* Writing and running the statements that read the base table for a search. */
#include "rows.h"

#include "../../host/array.h"

/* The last bit of colUsed stands for that column and all after it. */
#define LAST_USED_BIT 63

enum { HAS_FIRST_ID = 1, HAS_LAST_ID = 2 };

/* Samples are picked by a multiplicative hash of the id, so that ids with a common step get their
 * share. The mask is also a prime. */
enum {
  SAMPLE_MASK = 8191,
  SAMPLE_MULTIPLIER = 5063,
  SAMPLE_LIMIT = SAMPLE_MASK / BLOOM_ROWS_FOR_EACH_SAMPLE
};

static void append_result_columns(struct bloom_rows *rows, sqlite3_str *sql) {
  const struct bloom_tracker *tracker = rows->pushdown.tracker;
  const struct bloom_base *base = bloom_base_of(tracker);
  uint64_t used = rows->pushdown.plan->columns_used;
  int place = 1;
  for (int column = 0; column < rows->column_count; column++) {
    int declared = rows->declaration->hidden_count + column;
    if ((used >> (declared < LAST_USED_BIT ? declared : LAST_USED_BIT) & 1) == 0 ||
        base->columns[column].is_virtual)
      continue;
    rows->columns[column].place = place++;
    sqlite3_str_appendf(sql, ", t.\"%w\"", base->columns[column].name);
  }
  /* A test may change a value's encoding, so it gets a copy of its own. */
  memset(rows->test_places, 0, sizeof rows->test_places);
  for (int i = 0; i < rows->tested_count; i++) {
    const struct bloom_summary *summary = rows->tested[i]->summary;
    if (rows->test_places[summary->number] > 0)
      continue;
    rows->test_places[summary->number] = place++;
    sqlite3_str_appendf(sql, ", t.\"%w\"", bloom_listed_name(tracker, summary->first_listed));
  }
}

/* Nothing reads these. They show if an authorizer hides one, so that the statement is not kept. */
static void append_indexed_columns(const struct bloom_rows *rows, sqlite3_str *sql) {
  const struct bloom_skip_plan *plan = rows->pushdown.plan;
  const struct bloom_base *base = bloom_base_of(rows->pushdown.tracker);
  for (int i = 0; i < plan->count; i++) {
    if (rows->index.terms >> i & 1)
      sqlite3_str_appendf(sql, ", t.\"%w\"", bloom_base_column_name(base, plan->terms[i].column));
  }
}

static void append_order(const struct bloom_rows *rows, sqlite3_str *sql) {
  const struct bloom_skip_plan *plan = rows->pushdown.plan;
  const struct bloom_base *base = bloom_base_of(rows->pushdown.tracker);
  for (int i = 0; i < plan->order_count; i++)
    sqlite3_str_appendf(sql, "%s t.\"%w\"%s", i == 0 ? " ORDER BY" : ",",
                        bloom_base_column_name(base, plan->order[i].column),
                        plan->order[i].is_descending ? " DESC" : "");
}

static bool reads_id_list(enum bloom_reading reading) {
  return reading == BLOOM_READ_IDS || reading == BLOOM_READ_SORTED_IDS;
}

static bool is_by_index(enum bloom_reading reading) {
  return reading == BLOOM_READ_SAMPLED || reading == BLOOM_READ_INDEX;
}

static uint32_t terms_of_reading(const struct bloom_rows *rows, enum bloom_reading reading) {
  if (reading == BLOOM_READ_ALL)
    return BLOOM_ALL_TERMS;
  return (is_by_index(reading) ? rows->index.terms : 0) |
         (reading == BLOOM_READ_INDEX ? 0 : ~rows->pushdown.lists);
}

static void append_tables(const struct bloom_rows *rows, enum bloom_reading reading,
                          sqlite3_str *sql) {
  const struct bloom_tracker *tracker = rows->pushdown.tracker;
  sqlite3_str_appendf(sql, " FROM %s\"%w\".\"%w\" t",
                      reads_id_list(reading) ? BLOOM_VALUE_TABLE "(?3) v CROSS JOIN " : "",
                      tracker->shadow->schema, bloom_base_of(tracker)->name);
  if (is_by_index(reading))
    sqlite3_str_appendf(sql, " INDEXED BY \"%w\"", rows->index.index->name);
  else if (reading != BLOOM_READ_ALL)
    sqlite3_str_appendall(sql, " NOT INDEXED");
  sqlite3_str_appendf(sql, reads_id_list(reading) ? " WHERE t.\"%w\" = v.value" : " WHERE 1",
                      bloom_base_of(tracker)->id_name);
}

static void append_conditions(const struct bloom_rows *rows, uint32_t id_bounds, uint32_t terms,
                              sqlite3_str *sql) {
  const char *id = bloom_base_of(rows->pushdown.tracker)->id_name;
  if (id_bounds & HAS_FIRST_ID)
    sqlite3_str_appendf(sql, " AND t.\"%w\" >= ?1", id);
  if (id_bounds & HAS_LAST_ID)
    sqlite3_str_appendf(sql, " AND t.\"%w\" <= ?2", id);
  bloom_pushdown_append(&rows->pushdown, terms, sql);
}

/* The conditions that the index does not serve are tested once for each row: by the WHERE unless
 * the row is a sample, and else by the last column. */
static void append_sample_test(const struct bloom_rows *rows, const char *negation,
                               uint32_t id_bounds, sqlite3_str *sql) {
  sqlite3_str_appendf(sql, "CASE WHEN %s(t.\"%w\" %% %d * %d & %d) < %d THEN 1 WHEN 1", negation,
                      bloom_base_of(rows->pushdown.tracker)->id_name, SAMPLE_MASK,
                      SAMPLE_MULTIPLIER, SAMPLE_MASK, SAMPLE_LIMIT);
  append_conditions(rows, id_bounds, ~(rows->pushdown.lists | rows->index.terms), sql);
  sqlite3_str_appendall(sql, " THEN 1 END");
}

bool bloom_is_sample(int64_t id) {
  return (id % SAMPLE_MASK * SAMPLE_MULTIPLIER & SAMPLE_MASK) < SAMPLE_LIMIT;
}

static int prepare_reading(struct bloom_rows *rows, enum bloom_reading reading,
                           uint32_t id_bounds) {
  struct bloom_tracker *tracker = rows->pushdown.tracker;
  uint32_t terms = terms_of_reading(rows, reading);
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(sql, "SELECT t.\"%w\"", bloom_base_of(tracker)->id_name);
  if (reading == BLOOM_READ_INDEX)
    append_indexed_columns(rows, sql);
  else
    append_result_columns(rows, sql);
  if (reading == BLOOM_READ_SAMPLED) {
    sqlite3_str_appendall(sql, ", ");
    append_sample_test(rows, "NOT ", id_bounds, sql);
    append_tables(rows, reading, sql);
    append_conditions(rows, 0, rows->index.terms, sql);
    sqlite3_str_appendall(sql, " AND ");
    append_sample_test(rows, "", id_bounds, sql);
  } else {
    append_tables(rows, reading, sql);
    append_conditions(rows, id_bounds, terms, sql);
  }
  if (reading == BLOOM_READ_RANGE ? rows->pushdown.plan->is_by_id
                                  : reading != BLOOM_READ_IDS && reading != BLOOM_READ_INDEX)
    append_order(rows, sql);
  bool has_value_list =
      reads_id_list(reading) || (terms & rows->pushdown.lists & rows->pushdown.indexable) != 0;
  sqlite3_stmt **statement = &rows->statements[reading];
  int rc = is_by_index(reading)
               ? bloom_statement_take_indexed(&tracker->statements, sql, has_value_list, statement)
               : (has_value_list ? bloom_statement_take_virtual
                                 : bloom_statement_take)(&tracker->statements, sql, statement);
  if (*statement)
    sqlite3_stmt_status(*statement, SQLITE_STMTSTATUS_VM_STEP, 1);
  return rc;
}

/* Reading everything has only the bounds that it needs, so that SQLite may use an index. */
static struct bloom_statement_shape shape_of_reading(const struct bloom_rows *rows,
                                                     enum bloom_reading reading) {
  struct bloom_statement_shape shape = {.id_bounds = 0};
  for (int i = 0; i < rows->pushdown.plan->count; i++)
    shape.templates[i] = rows->pushdown.conditions[i].template;
  if (is_by_index(reading)) {
    shape.index = rows->index.index;
    shape.index_terms = rows->index.terms;
  }
  if (reading == BLOOM_READ_RANGE) {
    shape.id_bounds = HAS_FIRST_ID | HAS_LAST_ID;
  } else if (reading == BLOOM_READ_ALL || reading == BLOOM_READ_SAMPLED) {
    shape.id_bounds = (rows->ids.first != INT64_MIN ? HAS_FIRST_ID : 0U) |
                      (rows->ids.last != INT64_MAX ? HAS_LAST_ID : 0U);
  }
  return shape;
}

int bloom_rows_open(struct bloom_rows *rows, enum bloom_reading reading, sqlite3_stmt **statement) {
  struct bloom_tracker *tracker = rows->pushdown.tracker;
  struct bloom_statement_shape shape = shape_of_reading(rows, reading);
  int rc = SQLITE_OK;
  if (!rows->columns) {
    rows->columns =
        bloom_allocate_zeros((size_t)bloom_base_of(tracker)->count * sizeof *rows->columns);
    if (!rows->columns)
      return SQLITE_NOMEM;
    rows->column_count = bloom_base_of(tracker)->count;
  }
  if (!rows->statements[reading] || memcmp(&shape, &rows->shapes[reading], sizeof shape) != 0) {
    bloom_statement_give_back(&tracker->statements, rows->statements[reading]);
    rows->shapes[reading] = shape;
    rc = prepare_reading(rows, reading, shape.id_bounds);
  }
  *statement = rows->statements[reading];
  return *statement
             ? bloom_pushdown_bind(&rows->pushdown, terms_of_reading(rows, reading), *statement)
             : rc;
}

/* We are called inside a statement, so we hold the mutex that a column's value needs. */
int bloom_rows_test(const struct bloom_rows *rows, sqlite3_stmt *statement, bool *passes) {
  int rc = SQLITE_OK;
  *passes = true;
  for (int i = 0; i < rows->tested_count && *passes && rc == SQLITE_OK; i++) {
    const struct bloom_summary *summary = rows->tested[i]->summary;
    rc = summary->kind->test_row(
        rows->tested[i], sqlite3_column_value(statement, rows->test_places[summary->number]),
        passes);
  }
  return rc;
}

int bloom_rows_step(const struct bloom_rows *rows, sqlite3_stmt *statement) {
  for (bool passes = false; !passes;) {
    int rc = bloom_statement_step(rows->pushdown.tracker->shadow, statement);
    if (rc != SQLITE_ROW || (rc = bloom_rows_test(rows, statement, &passes)) != SQLITE_OK)
      return rc;
  }
  return SQLITE_ROW;
}

/* sqlite3_result_value allocates for every text, and sqlite3_result_text uses its buffer again. */
static void give_stored_value(sqlite3_context *context, sqlite3_value *value, bool is_utf8) {
  const char *text = is_utf8 && sqlite3_value_type(value) == SQLITE_TEXT
                         ? (const char *)sqlite3_value_text(value)
                         : NULL;
  if (text)
    sqlite3_result_text(context, text, sqlite3_value_bytes(value), SQLITE_TRANSIENT);
  else
    sqlite3_result_value(context, value);
}

/* The value keeps its subtype, which is how SQLite's JSON functions know JSON from text. */
static int give_computed_value(struct bloom_rows *rows, int64_t id, int column,
                               sqlite3_context *context) {
  struct bloom_tracker *tracker = rows->pushdown.tracker;
  const struct bloom_base *base = bloom_base_of(tracker);
  sqlite3_stmt **value_query = &rows->columns[column].value_query;
  if (!*value_query) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "SELECT t.\"%w\" FROM \"%w\".\"%w\" t WHERE t.\"%w\" = ?",
                        base->columns[column].name, tracker->shadow->schema, base->name,
                        base->id_name);
    int rc = bloom_statement_take(&tracker->statements, sql, value_query);
    if (rc != SQLITE_OK)
      return rc;
  }
  sqlite3_bind_int64(*value_query, 1, id);
  int rc = bloom_statement_step(tracker->shadow, *value_query);
  if (rc == SQLITE_ROW)
    sqlite3_result_value(context, sqlite3_column_value(*value_query, 0));
  sqlite3_reset(*value_query);
  return rc == SQLITE_ROW || rc == SQLITE_DONE ? SQLITE_OK : rc;
}

/* An UPDATE asks for every column, on its way to being refused. */
int bloom_rows_give_column(struct bloom_rows *rows, sqlite3_stmt *statement, int column,
                           sqlite3_context *context) {
  struct bloom_tracker *tracker = rows->pushdown.tracker;
  int place = column < rows->column_count ? rows->columns[column].place : 0;
  if (place > 0)
    give_stored_value(context, sqlite3_column_value(statement, place),
                      bloom_status_of(tracker)->encoding == SQLITE_UTF8);
  if (place > 0 || sqlite3_vtab_nochange(context))
    return SQLITE_OK;
  if (column < rows->column_count && column < bloom_base_of(tracker)->count)
    return give_computed_value(rows, sqlite3_column_int64(statement, 0), column, context);
  return bloom_shadow_fail(tracker->shadow, SQLITE_ERROR, "its table changed during the query");
}

int64_t bloom_rows_reset(struct bloom_rows *rows) {
  int64_t steps = 0;
  for (int i = 0; i < BLOOM_READINGS; i++) {
    if (!rows->statements[i])
      continue;
    sqlite3_reset(rows->statements[i]);
    steps += (unsigned)sqlite3_stmt_status(rows->statements[i], SQLITE_STMTSTATUS_VM_STEP, 1);
  }
  bloom_pushdown_clear(&rows->pushdown);
  for (int i = 0; i < rows->pushdown.plan->count; i++)
    bloom_clause_clear(&rows->clauses[i]);
  rows->tested_count = 0;
  return steps;
}

void bloom_rows_release(struct bloom_rows *rows) {
  for (int i = 0; i < BLOOM_READINGS; i++) {
    bloom_statement_give_back(&rows->pushdown.tracker->statements, rows->statements[i]);
    rows->statements[i] = NULL;
  }
  while (rows->column_count > 0)
    bloom_statement_give_back(&rows->pushdown.tracker->statements,
                              rows->columns[--rows->column_count].value_query);
  sqlite3_free(rows->columns);
  rows->columns = NULL;
}
