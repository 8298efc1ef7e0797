/* The texts of a call, and testing a row for them as SQLite's own
 * instr(lower(column), lower(text)) > 0 would. The program may have replaced those functions. */
#ifndef BLOOM_SKIP_QUERY_SEARCH_TEXTS_H
#define BLOOM_SKIP_QUERY_SEARCH_TEXTS_H

#include "../schema/declaration.h"

/* Starts zeroed. */
struct bloom_search_texts {
  bool is_utf16; /* the database */
  int count;
  struct bloom_search_text {
    uint8_t *bytes; /* lowered */
    size_t size;
  } list[BLOOM_MAX_HIDDEN];
};

/* These return SQLITE_OK or SQLITE_NOMEM, and may convert the value to UTF-8 text. A text must not
 * be NULL. */
BLOOM_LOCAL int bloom_search_texts_add(struct bloom_search_texts *search_texts,
                                       sqlite3_value *text);
BLOOM_LOCAL int bloom_search_texts_find(const struct bloom_search_texts *search_texts,
                                        sqlite3_value *column, bool *has_all);

BLOOM_LOCAL void bloom_search_texts_clear(struct bloom_search_texts *search_texts);

#endif
