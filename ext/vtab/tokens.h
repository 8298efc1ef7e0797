/* Reading SQL text a token at a time: the arguments of CREATE VIRTUAL TABLE, which SQLite hands
 * over as they were typed, and the stored schema. */
#ifndef BLOOM_VTAB_TOKENS_H
#define BLOOM_VTAB_TOKENS_H

#include "../host/api.h"

/* Moves past white space and comments. */
BLOOM_LOCAL const char *bloom_skip_space(const char *at);

/* The end of the SQL token at `at`: a word, a quoted name or string, or one other character. */
BLOOM_LOCAL const char *bloom_token_end(const char *at);

/* The start of the token after the one at `at`, or the end of the text. */
static inline const char *bloom_next_token(const char *at) {
  return bloom_skip_space(bloom_token_end(at));
}

/* True for a token that is this word, unquoted and in any case. */
BLOOM_LOCAL bool bloom_token_is(const char *token, const char *word);
/* True for a word or a quoted name. */
BLOOM_LOCAL bool bloom_token_is_name(const char *token);
/* True for a word or a quoted name that SQLite would take for this name. */
BLOOM_LOCAL bool bloom_token_names(const char *token, const char *name);

/* A token without its quotes, from sqlite3_malloc. */
BLOOM_LOCAL char *bloom_unquote(const char *token, const char *end);

/* The same, into a buffer of `room` bytes. A longer token is cut short. */
BLOOM_LOCAL void bloom_copy_unquoted(char *to, size_t room, const char *token, const char *end);

#endif
