/* One round of the model test: a random table with a skip table over it, and a twin database that
 * has the same table, gets the same writes, and has never heard of bloom. */
#ifndef BLOOM_TESTS_SKIP_MODEL_H
#define BLOOM_TESTS_SKIP_MODEL_H

#include "support.h"

enum { MAX_COLUMNS = 8 };

/* What a column mostly holds. */
enum family { INTEGERS, REALS, WORDS, SENTENCES, BLOBS, ANYTHING, PARENTS, DOCUMENTS };

struct column {
  const char *name; /* quoted */
  enum family family;
  bool is_generated, is_listed, has_custom_collation;
};

struct model {
  sqlite3 *db, *twin;
  sqlite3 *other;                     /* a second connection to db's file, or NULL */
  const char *table, *skip, *id;      /* quoted */
  const char *table_name, *skip_name; /* not quoted */
  struct column columns[MAX_COLUMNS]; /* all but the id; the first is never generated */
  int column_count;
  const struct column *substrings, *json; /* each may be NULL */
  uint64_t first_json_seed;
  int zone_rows;
  double fp;
  bool is_manual, is_strict, is_utf8, has_parents;
  bool has_extreme_ids; /* then no id is left to SQLite, which would choose it at random */
  bool has_dense_text;  /* with so many distinct runs of bytes that zones choose longer ones */
  bool may_refresh_in_triggers;
  bool has_only_rowid; /* and no INTEGER PRIMARY KEY */
  bool other_lacks_bloom;
  bool may_scan;         /* something has happened that only a refresh makes good */
  bool may_lag;          /* rows were written with no upkeep since the last refresh */
  bool has_own_patterns; /* the program has replaced like() and glob() */
  int savepoints, migrations;
  const char *definition; /* of the base table, after its name */
};

extern struct model model;

/* ---- random.c: choices, strings and values ---- */

void seed_choices(uint64_t seed);
int pick(int bound);
bool one_in(int n);
#define PICK(array) ((array)[pick(COUNT(array))])
#define ONE_OF(...) PICK(((const char *const[]){__VA_ARGS__}))

/* Formats as sqlite3_mprintf does. The result lasts until free_texts, at the end of the round. */
const char *text(const char *format, ...);
void free_texts(void);

const struct column *any_column(void);
/* These give SQL expressions with no affinity. */
const char *text_literal(const void *bytes, int size); /* bytes in the database's encoding */
const char *awkward_value(void);
const char *new_value(const struct column *column);
const char *stored_value(const struct column *column);
const char *any_id(void);

/* A statement that stands on a random row's value of `name`, or NULL if the table is empty. */
sqlite3_stmt *random_row(const char *name);

/* ---- compare.c: running SQL ---- */

extern bool is_tracing;
void trace(const char *sql);
void run_on_both(const char *sql);

/* These give "?N", which each later statement has bound until forget_parameters. */
const char *parameter(const char *expression);
const char *text_parameter(const void *utf8, int size);
void bind_parameters(sqlite3_stmt *statement);
void forget_parameters(void);

uint64_t hash_row(sqlite3_stmt *statement);

/* Both statements give the same rows, and in the same order if `is_ordered`. Returns how many. */
int expect_same_rows(sqlite3_stmt *actual, sqlite3_stmt *expected, bool is_ordered);
int compare_queries(const char *sql, sqlite3 *oracle, const char *oracle_sql, bool is_ordered);

/* `sql` with each "@ AS s" naming the skip table, or the base table with no index to help it. */
const char *on_skip(const char *sql);
const char *on_base(const char *sql);

/* ---- The steps of a round ---- */

void open_model(void); /* schema.c */
void close_model(void);
sqlite3 *open_plain_database(void); /* in memory, with the round's encoding and collation */
void create_triggers(const char *prefix);
void create_index(const char *name);

void migrate(void);                      /* migrations.c */
void copy_database_by_dump(sqlite3 *db); /* dump.c */

void append_rows(int count); /* writes.c */
void write_rows(sqlite3 *db);
const char *random_write_to(const char *table);
void change_transaction(void);
void run_command(const char *command);

const char *random_key(const struct column *column); /* queries.c */
const char *random_term(void);
int compare_random_query(void);

const char *random_pattern_term(const struct column *column); /* substrings.c */
int compare_random_call(void);

const char *new_document(void); /* documents.c */
const char *random_json_pattern(void);
const char *contains_term(const char *pattern);
const char *contains_term_for_twin(const char *pattern);

void read_across_writes(void); /* open_reads.c */

int64_t info(const char *field); /* health.c */
void check_integrity(void);
void check_backlog(void);
void measure_pruning(void);
void count_search_method(void);
void check_pruning(void);

#endif
