/* The table of kinds, and a skip table's list of summaries. */
#include "summaries.h"

#include "../../host/array.h"
#include "../../host/json.h"
#include "../../vtab/tokens.h"
#include "../schema/declaration.h"
#include "kinds.h"

/* A table stores its columns and summaries in this order, so a new kind goes at the end. A call
 * takes the parameters of the last kind first. The first kind takes the columns that have no
 * keyword. */
static const struct bloom_summary_kind *(*const summary_kinds[BLOOM_MAX_SUMMARIES])(void) = {
    bloom_keys_kind, bloom_substrings_kind, bloom_json_kind};

static int count_listed(const struct bloom_definition *definition, int kind, int *first) {
  int count = 0;
  *first = 0;
  for (int i = 0; i < definition->listed_count; i++) {
    *first += definition->kinds[i] < kind;
    count += definition->kinds[i] == kind;
  }
  return count;
}

/* Gives the kind that an argument asks for and moves to its column's name, or gives -1. */
static int read_summary_kind(const char **at) {
  const char *next = bloom_next_token(*at);
  if (*next == '\0')
    return bloom_token_is_name(*at) ? 0 : -1;
  const char *name = bloom_next_token(next);
  const char *end = bloom_next_token(name);
  if (*next != '(' || !bloom_token_is_name(name) || *end != ')' || *bloom_next_token(end) != '\0')
    return -1;
  int kind = BLOOM_MAX_SUMMARIES - 1;
  while (kind > 0 && !bloom_token_is(*at, summary_kinds[kind]()->keyword))
    kind--;
  *at = name;
  return kind > 0 ? kind : -1;
}

static int refuse_listed_column(struct bloom_shadow *shadow, const char *argument) {
  bloom_shadow_fail(shadow, SQLITE_ERROR, "expected a column");
  for (int kind = 1; kind < BLOOM_MAX_SUMMARIES; kind++)
    bloom_shadow_fail(shadow, SQLITE_ERROR, "%s, %s(column)", shadow->why.text,
                      summary_kinds[kind]()->keyword);
  return bloom_shadow_fail(shadow, SQLITE_ERROR,
                           "%s or option=value, got %!.60s; for an expression, add a generated "
                           "column and list that",
                           shadow->why.text, argument);
}

int bloom_list_column(struct bloom_definition *definition, struct bloom_shadow *shadow,
                      const char *argument) {
  const char *token = argument;
  int kind = read_summary_kind(&token);
  if (kind < 0)
    return refuse_listed_column(shadow, argument);
  int place;
  int count = count_listed(definition, kind, &place);
  if (kind > 0 && count > 0)
    return bloom_shadow_fail(shadow, SQLITE_ERROR,
                             "only one column can have %s(); give %!.60s a skip table of its own, "
                             "or list a generated column that joins the two",
                             summary_kinds[kind]()->keyword, argument);
  if (definition->listed_count == BLOOM_MAX_LISTED)
    return bloom_shadow_fail(
        shadow, SQLITE_ERROR,
        "at most %d columns can be listed; put the rest in a second skip table", BLOOM_MAX_LISTED);
  for (; count > 0; count--) {
    if (bloom_token_names(token, definition->listed[place++]))
      return bloom_shadow_fail(shadow, SQLITE_ERROR, "%!.40s is listed twice", argument);
  }
  char *name = bloom_unquote(token, bloom_token_end(token));
  if (!name)
    return SQLITE_NOMEM;
  for (int i = definition->listed_count++; i > place; i--) {
    definition->listed[i] = definition->listed[i - 1];
    definition->kinds[i] = definition->kinds[i - 1];
  }
  definition->listed[place] = name;
  definition->kinds[place] = (uint8_t)kind;
  definition->first_long += kind == 0;
  return SQLITE_OK;
}

static void name_parameters(struct bloom_definition *definition) {
  for (int i = BLOOM_MAX_SUMMARIES - 1, first; i >= 0; i--) {
    const struct bloom_summary_kind *kind = summary_kinds[i]();
    bool has_them = kind->has_parameters_in_every_table || count_listed(definition, i, &first) > 0;
    definition->names_arguments |= has_them && kind->parameters && definition->parameter_count > 0;
    for (const char *const *name = kind->parameters; has_them && name && *name; name++)
      definition->parameters[definition->parameter_count++] = *name;
  }
}

/* A table that is opened only to be dropped may have the tables of any kind. */
int bloom_summaries_open(struct bloom_summaries *summaries, struct bloom_tracker *tracker,
                         struct bloom_zone_finder zones) {
  name_parameters(&tracker->definition);
  for (int i = 0, first; i < BLOOM_MAX_SUMMARIES; i++) {
    const struct bloom_summary_kind *kind = summary_kinds[i]();
    int count = count_listed(&tracker->definition, i, &first);
    if (count == 0 && !tracker->shadow->may_lack_tables)
      continue;
    struct bloom_summary *summary = bloom_allocate_zeros(kind->store()->size);
    if (!summary)
      return SQLITE_NOMEM;
    *summary = (struct bloom_summary){kind,  kind->store(), tracker, zones, summaries->count,
                                      first, count,         NULL};
    summaries->list[summaries->count++] = summary;
    int rc = summary->store->open(summary) ? SQLITE_OK : SQLITE_NOMEM;
    if (rc != SQLITE_OK || (kind->open && (rc = kind->open(summary)) != SQLITE_OK))
      return rc;
  }
  return SQLITE_OK;
}

void bloom_summaries_close(struct bloom_summaries *summaries) {
  for (int i = 0; i < summaries->count; i++) {
    summaries->list[i]->store->close(summaries->list[i]);
    if (summaries->list[i]->kind->close)
      summaries->list[i]->kind->close(summaries->list[i]);
    sqlite3_free(summaries->list[i]);
  }
}

bool bloom_summaries_have_shadow(const char *suffix) {
  bool has = false;
  for (int i = 0; i < BLOOM_MAX_SUMMARIES; i++)
    has |= summary_kinds[i]()->store()->is_shadow(summary_kinds[i]()->table_prefix, suffix);
  return has;
}

void bloom_describe_listed_columns(const struct bloom_tracker *tracker, sqlite3_str *json) {
  sqlite3_str_appendall(json, ",\"columns\":[");
  for (int i = 0; i < tracker->definition.first_long; i++) {
    sqlite3_str_appendall(json, i > 0 ? "," : "");
    bloom_json_string(json, bloom_listed_name(tracker, i));
  }
  sqlite3_str_appendall(json, "]");
  for (int kind = 1, first; kind < BLOOM_MAX_SUMMARIES; kind++) {
    bool is_listed = count_listed(&tracker->definition, kind, &first) > 0;
    sqlite3_str_appendf(json, ",\"%s\":", summary_kinds[kind]()->keyword);
    bloom_json_string(json, is_listed ? bloom_listed_name(tracker, first) : NULL);
  }
}

const struct bloom_summary_kind *bloom_kind_of_function(const char *name) {
  for (int i = 0; i < BLOOM_MAX_SUMMARIES; i++) {
    const struct bloom_summary_kind *kind = summary_kinds[i]();
    if (kind->call && sqlite3_stricmp(name, kind->function.name) == 0)
      return kind;
  }
  return NULL;
}

static bool takes_argument(const struct bloom_summary_kind *kind,
                           const struct bloom_definition *definition, int column) {
  const char *wanted = definition->parameters[bloom_parameter_of_column(definition, column)];
  const char *const *name = kind->parameters;
  while (name && *name && *name != wanted)
    name++;
  return name && *name;
}

static bool takes_term(const struct bloom_summary *summary, const struct bloom_skip_term *term) {
  if (summary->listed_count == 0 || term->is_on_id)
    return false;
  if (term->test == BLOOM_TEST_ARGUMENT)
    return takes_argument(summary->kind, &summary->tracker->definition, term->column);
  const int *listed = bloom_status_of(summary->tracker)->listed + summary->first_listed;
  for (int i = 0; i < summary->listed_count; i++) {
    if (listed[i] == term->column)
      return strchr(summary->kind->tests, term->test) != NULL;
  }
  return false;
}

struct bloom_summary *bloom_summary_for(const struct bloom_summaries *summaries,
                                        const struct bloom_skip_term *term) {
  for (int i = 0; i < summaries->count; i++) {
    if (takes_term(summaries->list[i], term))
      return summaries->list[i];
  }
  return NULL;
}

int bloom_refuse_argument(const struct bloom_tracker *tracker, const struct bloom_skip_term *term) {
  int kind = BLOOM_MAX_SUMMARIES - 1;
  while (kind > 1 && !takes_argument(summary_kinds[kind](), &tracker->definition, term->column))
    kind--;
  return bloom_shadow_fail(tracker->shadow, SQLITE_ERROR,
                           "%!.40s has no %s(column) for a call to search; create it with one, or "
                           "search its columns with WHERE",
                           tracker->shadow->name, summary_kinds[kind]()->keyword);
}

int bloom_key_list_add(struct bloom_key_list *to, const struct bloom_key *keys, size_t count) {
  struct bloom_key *all =
      bloom_reserve(to->list, to->count + count + 1, &to->capacity, sizeof *all);
  if (!all)
    return SQLITE_NOMEM;
  to->list = all;
  for (size_t i = 0; i < count; i++)
    all[to->count++] = keys[i];
  return SQLITE_OK;
}

void bloom_clause_clear(struct bloom_clause *clause) {
  if (clause->matcher)
    clause->summary->kind->free_matcher(clause->matcher);
  *clause = (struct bloom_clause){.keys = {clause->keys.list, 0, clause->keys.capacity}};
}
