/* A tokenizer for SQL text, as far as we need one. */
#include "tokens.h"

const char *bloom_skip_space(const char *at) {
  for (;;) {
    at += strspn(at, " \t\n\f\r");
    if (at[0] == '-' && at[1] == '-') {
      at += strcspn(at, "\n");
    } else if (at[0] == '/' && at[1] == '*') {
      const char *end = strstr(at + 2, "*/");
      at = end ? end + 2 : at + strlen(at);
    } else {
      return at;
    }
  }
}

static bool is_in_word(char c) {
  return (c & 0x80) || c == '_' || c == '$' || (c >= '0' && c <= '9') ||
         ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* 0 for a token that is not quoted. */
static char closing_quote(char c) {
  if (c == '[')
    return ']';
  return (char)(c == '"' || c == '\'' || c == '`' ? c : '\0');
}

const char *bloom_token_end(const char *at) {
  char quote = closing_quote(*at);
  if (!quote && !is_in_word(*at))
    return at + (*at != '\0');
  if (!quote) {
    while (is_in_word(*at))
      at++;
    return at;
  }
  for (at++; *at; at++) {
    if (*at == quote && (*++at != quote || quote == ']'))
      break;
  }
  return at;
}

bool bloom_token_is(const char *token, const char *word) {
  size_t length = strlen(word);
  return sqlite3_strnicmp(token, word, (int)length) == 0 && !is_in_word(token[length]);
}

bool bloom_token_is_name(const char *token) {
  return is_in_word(*token) || closing_quote(*token);
}

bool bloom_token_names(const char *token, const char *name) {
  char quote = closing_quote(*token);
  const char *end = bloom_token_end(token) - (quote != '\0');
  for (token += quote != '\0'; token < end; token += *token == quote ? 2 : 1) {
    if (sqlite3_strnicmp(token, name++, 1) != 0)
      return false;
  }
  return *name == '\0';
}

void bloom_copy_unquoted(char *to, size_t room, const char *token, const char *end) {
  char quote = closing_quote(*token);
  if (quote && end - token >= 2 && end[-1] == quote) {
    token++;
    end--;
  } else {
    quote = '\0';
  }
  for (; token < end && room > 1; token += *token == quote ? 2 : 1, room--)
    *to++ = *token;
  *to = '\0';
}

char *bloom_unquote(const char *token, const char *end) {
  size_t room = (size_t)(end - token) + 1;
  char *name = sqlite3_malloc64(room);
  if (name)
    bloom_copy_unquoted(name, room, token, end);
  return name;
}
