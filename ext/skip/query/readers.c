/* The four readers: of one statement, of spans, of an index with samples, and of ids. */
#include "readers.h"

static int next_statement_row(struct bloom_reader *reader) {
  return bloom_rows_step(reader->rows, reader->statement);
}

static int open_reader(struct bloom_reader *reader, enum bloom_reading reading) {
  int rc = bloom_rows_open(reader->rows, reading, &reader->statement);
  if (rc == SQLITE_OK && reader->statement)
    bloom_bind_range(reader->statement, reader->rows->ids);
  return rc;
}

int bloom_read_by_statement(struct bloom_reader *reader, struct bloom_rows *rows) {
  *reader = (struct bloom_reader){next_statement_row, rows, NULL};
  return open_reader(reader, BLOOM_READ_ALL);
}

/* SQLITE_OK, SQLITE_DONE or an error. */
static int open_next_span(struct bloom_span_reader *spans) {
  struct bloom_rows *rows = spans->reader.rows;
  struct bloom_span span;
  int rc = bloom_candidates_next(spans->candidates, spans->max_span_rows, &span);
  if (rc != SQLITE_ROW)
    return rc;
  spans->span = span.ids;
  spans->spans++;
  spans->span_rows += span.rows;
  bloom_bind_range(spans->reader.statement, span.ids);
  return span.passed_filter
             ? bloom_note_ids_read(rows->last_search, rows, spans->candidates->zones, span.ids)
             : SQLITE_OK;
}

static int next_span_row(struct bloom_reader *reader) {
  struct bloom_span_reader *spans = (struct bloom_span_reader *)reader;
  int rc = bloom_range_is_empty(spans->span) ? open_next_span(spans) : SQLITE_OK;
  if (rc != SQLITE_OK)
    return rc;
  while ((rc = next_statement_row(reader)) == SQLITE_ROW && spans->left_out->count > 0 &&
         bloom_id_list_has(spans->left_out, sqlite3_column_int64(reader->statement, 0)))
    continue;
  if (rc != SQLITE_DONE)
    return rc;
  spans->unread = bloom_range_beyond(spans->unread, spans->span, spans->candidates->is_descending);
  spans->span = BLOOM_NO_ROWIDS;
  sqlite3_reset(reader->statement);
  return SQLITE_OK;
}

int bloom_read_spans(struct bloom_span_reader *reader, struct bloom_rows *rows,
                     struct bloom_candidates *candidates, const struct bloom_id_list *left_out) {
  *reader = (struct bloom_span_reader){
      {next_span_row, rows, NULL}, candidates,         left_out, INT32_MAX,
      .span = BLOOM_NO_ROWIDS,     .unread = rows->ids};
  return open_reader(&reader->reader, BLOOM_READ_RANGE);
}

static int next_sampled_row(struct bloom_reader *reader) {
  struct bloom_sampling_reader *samples = (struct bloom_sampling_reader *)reader;
  sqlite3_stmt *statement = reader->statement;
  for (;;) {
    int rc = bloom_statement_step(reader->rows->pushdown.tracker->shadow, statement);
    if (rc != SQLITE_ROW)
      return rc;
    samples->id = sqlite3_column_int64(statement, 0);
    bool is_sample = bloom_is_sample(samples->id);
    bool passes = !is_sample || sqlite3_column_int(statement, sqlite3_column_count(statement) - 1);
    rc = passes ? bloom_rows_test(reader->rows, statement, &passes) : SQLITE_OK;
    if (rc != SQLITE_OK || passes || is_sample)
      return rc == SQLITE_OK && passes ? SQLITE_ROW : rc;
  }
}

int bloom_read_by_index(struct bloom_sampling_reader *reader, struct bloom_rows *rows) {
  *reader = (struct bloom_sampling_reader){{next_sampled_row, rows, NULL}, 0};
  return open_reader(&reader->reader, BLOOM_READ_SAMPLED);
}

static bool give_listed_id(void *data, int64_t *id) {
  struct bloom_id_reader *reader = data;
  size_t count = reader->ids->count;
  if (reader->taken == count)
    return false;
  size_t at = reader->taken++;
  *id =
      reader->ids->ids[reader->reader.rows->pushdown.plan->is_by_falling_id ? count - 1 - at : at];
  return true;
}

static bool give_unsorted_id(void *data, int64_t *id) {
  struct bloom_id_reader *reader = data;
  int rc;
  while ((rc = reader->unsorted->next(reader->unsorted)) == SQLITE_OK)
    continue;
  if (rc == SQLITE_ROW) {
    *id = sqlite3_column_int64(reader->unsorted->statement, 0);
  } else if (rc != SQLITE_DONE) {
    reader->error = rc;
    reader->why = reader->reader.rows->pushdown.tracker->shadow->why;
  }
  return rc == SQLITE_ROW;
}

static int next_id_row(struct bloom_reader *reader) {
  const struct bloom_id_reader *ids = (struct bloom_id_reader *)reader;
  int rc = reader->statement ? next_statement_row(reader) : SQLITE_DONE;
  if (ids->error == SQLITE_OK)
    return rc;
  reader->rows->pushdown.tracker->shadow->why = ids->why;
  return ids->error;
}

int bloom_read_ids(struct bloom_id_reader *reader, struct bloom_rows *rows,
                   const struct bloom_id_list *ids, struct bloom_reader *unsorted) {
  reader->reader = (struct bloom_reader){next_id_row, rows, NULL};
  reader->list =
      (struct bloom_value_list){.next_id = ids ? give_listed_id : give_unsorted_id, .data = reader};
  reader->ids = ids;
  reader->taken = 0;
  reader->unsorted = unsorted;
  reader->error = SQLITE_OK;
  if (ids && ids->count == 0)
    return SQLITE_OK;
  sqlite3_stmt **statement = &reader->reader.statement;
  int rc = bloom_rows_open(
      rows, rows->pushdown.plan->is_by_column ? BLOOM_READ_SORTED_IDS : BLOOM_READ_IDS, statement);
  return rc == SQLITE_OK ? bloom_bind_value_list(*statement, BLOOM_ID_LIST_PARAMETER, &reader->list)
                         : rc;
}
