/* Testing a row for the text of a call, as SQLite's own instr(lower(column), lower(text)) > 0
 * would. The program may have replaced those functions. */
#ifndef BLOOM_SKIP_SUMMARIES_TEXT_MATCH_H
#define BLOOM_SKIP_SUMMARIES_TEXT_MATCH_H

#include "../../host/values.h"

struct bloom_search_text {
  bool is_utf16; /* the database */
  size_t size;
  uint8_t bytes[]; /* lowered */
};

/* For a value that is not NULL. The result is from sqlite3_malloc, or NULL if memory ran out. */
BLOOM_LOCAL struct bloom_search_text *bloom_search_text_new(sqlite3_value *text, bool is_utf16);

/* May convert the column's value to UTF-8 text. SQLITE_OK or SQLITE_NOMEM. */
BLOOM_LOCAL int bloom_search_text_find(const struct bloom_search_text *search_text,
                                       sqlite3_value *column, bool *is_found);

#endif
