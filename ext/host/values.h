/* SQLite values read as keys and as filters, for the functions and the index alike. */
#ifndef BLOOM_HOST_VALUES_H
#define BLOOM_HOST_VALUES_H

#include "../core/format.h"
#include "../core/names.h"
#include "api.h"

/* A short message, held by value so that reporting an error has nothing to free. */
struct bloom_message {
  char text[256];
};

/* A filter that was parsed. `blob` belongs to the SQLite value it came from. */
struct bloom_filter {
  const uint8_t *blob;
  size_t size;
  struct bloom_header header;
};

/* The readers return false only when memory ran out. None changes the value's type, which SQLite
 * would carry over to later rows. */
static inline bool bloom_read_typed(sqlite3_value *from, int type, struct bloom_value *value) {
  value->type = (enum bloom_type)type;
  if (type == SQLITE_INTEGER) {
    value->integer = sqlite3_value_int64(from);
  } else if (type == SQLITE_TEXT) {
    value->bytes = sqlite3_value_text(from);
    value->size = (size_t)sqlite3_value_bytes(from);
    return value->bytes != NULL;
  } else if (type == SQLITE_BLOB) {
    value->bytes = sqlite3_value_blob(from);
    value->size = (size_t)sqlite3_value_bytes(from);
    if (!value->bytes) {
      /* A BLOB with no bytes is either empty, or a zeroblob that SQLite had no memory to expand and
       * has made NULL. */
      value->bytes = (const uint8_t *)"";
      return value->size == 0 && sqlite3_value_type(from) == SQLITE_BLOB;
    }
  } else if (type == SQLITE_FLOAT) {
    value->real = sqlite3_value_double(from);
  }
  return true;
}

static inline bool bloom_read_value(sqlite3_value *from, struct bloom_value *value) {
  *value = (struct bloom_value){0};
  return bloom_read_typed(from, sqlite3_value_type(from), value);
}

static inline bool bloom_read_key(sqlite3_value *from, enum bloom_collation collation,
                                  struct bloom_key *key) {
  int type = sqlite3_value_type(from);
  if (type == SQLITE_INTEGER) {
    *key = bloom_integer_key(sqlite3_value_int64(from), collation);
    return true;
  }
  struct bloom_value value;
  if (!bloom_read_typed(from, type, &value))
    return false;
  *key = type == SQLITE_TEXT ? bloom_text_key(value.bytes, value.size, collation)
                             : bloom_value_key(&value, collation);
  return true;
}

/* Reads a whole filter and verifies it. Returns SQLITE_OK, SQLITE_NOMEM, or SQLITE_ERROR with
 * the reason in `why`. A NULL filter is SQLITE_OK with no blob. */
BLOOM_LOCAL int bloom_read_filter(sqlite3_value *from, struct bloom_filter *filter,
                                  struct bloom_message *why);

/* A value as an error shows it: NULL, 5, 0.5, 'the start of text', or a BLOB's size. */
BLOOM_LOCAL struct bloom_message bloom_show(sqlite3_value *value);

/* Finds the collation of a name, in any case. False if there is none: an error should then list
 * BLOOM_COLLATION_NAMES. */
BLOOM_LOCAL bool bloom_collation_named(const char *name, enum bloom_collation *collation);
#define BLOOM_COLLATION_NAMES "'exact', 'binary', 'nocase' or 'rtrim'"

#endif
