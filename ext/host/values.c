/* Reads SQLite's values as keys, filters and collation names, and shows them in errors. */
#include "values.h"

#include <stdarg.h>

#define SHOWN_CHARACTERS 40

_Static_assert(BLOOM_INTEGER == SQLITE_INTEGER && BLOOM_REAL == SQLITE_FLOAT &&
                   BLOOM_TEXT == SQLITE_TEXT && BLOOM_BLOB == SQLITE_BLOB &&
                   BLOOM_NULL == SQLITE_NULL,
               "bloom_read_typed converts type codes with a cast");

static struct bloom_message message_of(const char *format, ...) {
  struct bloom_message message;
  va_list arguments;
  va_start(arguments, format);
  sqlite3_vsnprintf(sizeof message.text, message.text, format, arguments);
  va_end(arguments);
  return message;
}

static struct bloom_message show_text(const char *text) {
  struct bloom_message start = message_of("%!.*s", SHOWN_CHARACTERS, text);
  return message_of("%Q%s", start.text, text && text[strlen(start.text)] ? "..." : "");
}

struct bloom_message bloom_show(sqlite3_value *value) {
  switch (sqlite3_value_type(value)) {
  case SQLITE_INTEGER:
    return message_of("%lld", sqlite3_value_int64(value));
  case SQLITE_FLOAT:
    return message_of("%!.15g", sqlite3_value_double(value));
  case SQLITE_TEXT:
    return show_text((const char *)sqlite3_value_text(value));
  case SQLITE_BLOB:
    return message_of("a %d-byte BLOB", sqlite3_value_bytes(value));
  default:
    return message_of("NULL");
  }
}

bool bloom_collation_named(const char *name, enum bloom_collation *collation) {
  for (int i = 0; i < BLOOM_COLLATIONS; i++) {
    *collation = (enum bloom_collation)i;
    if (sqlite3_stricmp(name, bloom_collation_name(*collation)) == 0)
      return true;
  }
  *collation = BLOOM_FOLDED;
  return sqlite3_stricmp(name, "rtrim") == 0;
}

static struct bloom_message explain_fault(enum bloom_fault fault, sqlite3_value *from,
                                          const struct bloom_filter *filter) {
  switch (fault) {
  case BLOOM_SHORT_HEADER:
    return message_of("the filter is cut short: its header alone is %u bytes, got %d",
                      BLOOM_HEADER_SIZE, (int)filter->size);
  case BLOOM_OTHER_VERSION:
    return message_of("the filter is damaged or from a newer bloom: this one reads format %d, "
                      "got format %d",
                      BLOOM_FORMAT_VERSION, filter->blob[BLOOM_AT_VERSION]);
  case BLOOM_DAMAGED_HEADER:
    return message_of("the filter's header is damaged; build the filter again");
  case BLOOM_UNKNOWN_FEATURE:
    return message_of("the filter is from a newer bloom: its kind, collation or flags are "
                      "unknown to this one");
  case BLOOM_WRONG_LENGTH:
    return message_of("the filter is %s: its header says %llu bytes, got %d",
                      filter->size < bloom_filter_size(filter->header.shape) ? "cut short"
                                                                             : "too long",
                      (sqlite3_uint64)bloom_filter_size(filter->header.shape), (int)filter->size);
  case BLOOM_DAMAGED_BITS:
    return message_of("the filter's bits are damaged (wrong checksum); build the filter again");
  default:
    return message_of("expected a filter (a BLOB from bloom_build), got %s", bloom_show(from).text);
  }
}

int bloom_read_filter(sqlite3_value *from, struct bloom_filter *filter, struct bloom_message *why) {
  *filter = (struct bloom_filter){0};
  struct bloom_value value;
  if (!bloom_read_value(from, &value))
    return SQLITE_NOMEM;
  if (value.type == BLOOM_NULL)
    return SQLITE_OK;

  enum bloom_fault fault = BLOOM_NOT_A_FILTER;
  if (value.type == BLOOM_BLOB) {
    filter->blob = value.bytes;
    filter->size = value.size;
    fault = bloom_verify(filter->blob, filter->size, &filter->header);
  }
  if (fault == BLOOM_VALID)
    return SQLITE_OK;
  bool was_filter = value.type == BLOOM_TEXT && bloom_has_magic(value.bytes, value.size);
  *why = was_filter ? message_of("the filter was turned into text; store and pass it as a BLOB")
                    : explain_fault(fault, from, filter);
  return SQLITE_ERROR;
}
