/* The arguments of CREATE VIRTUAL TABLE, which SQLite hands over as they were typed. */
#ifndef BLOOM_VTAB_OPTIONS_H
#define BLOOM_VTAB_OPTIONS_H

#include "shadow.h"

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

/* A token without its quotes, from sqlite3_malloc. */
BLOOM_LOCAL char *bloom_unquote(const char *token, const char *end);

/* `name = value`, either of which may be quoted. Long ones are cut short, and match nothing. */
struct bloom_option {
  char name[48], value[48];
};

/* False when the argument is not of that form. */
BLOOM_LOCAL bool bloom_option_read(const char *argument, struct bloom_option *option);

/* The value as a number, the same on every host, or NaN, which is in no range. */
BLOOM_LOCAL double bloom_option_number(const struct bloom_option *option);

#endif
