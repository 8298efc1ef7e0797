/* What the scenarios share: a file with events(id, user, note, message) and a skip table on it. */
#ifndef BLOOM_TESTS_SKIP_SCENARIOS_H
#define BLOOM_TESTS_SKIP_SCENARIOS_H

#include "../common/skip_tools.h"

#define PATH "life.db"
#define EVENTS_COLUMNS "(id INTEGER PRIMARY KEY, user TEXT, note, message TEXT)"

enum { SAMPLE_ROWS = 400, SAMPLE_ZONE_ROWS = 16 };

/* What the sample's parts are called now. */
struct names {
  const char *skip, *table, *id, *user, *message;
};

extern const struct names first_names;

/* "auto" or "manual": every scenario runs in both. */
extern const char *refresh_mode;
bool is_manual(void);

/* Named when the program fails. */
void set_scenario(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Every message that SQLite has logged since the last call. */
const char *take_log(void);

sqlite3 *open_sample(void); /* makes the file anew */
sqlite3 *open_sample_after(const char *sql);
sqlite3 *reopen(sqlite3 *db);

/* Row i has the user 'user' || i, and a message that holds 'trace-' || i || '-end'. */
void add_events(sqlite3 *db, const struct names *names, int first, int last);

/* Updates, moves, deletes and adds rows, with values that the table has not held before. */
void churn(sqlite3 *db, const struct names *names);

/* A scan finds every row, and so does a search for its user or its message. */
void expect_right_answers(sqlite3 *db, const struct names *names);
/* As well as that, the table is intact, passes its checks, and prunes. */
void expect_healthy(sqlite3 *db, const struct names *names);
/* Dropping the skip table leaves only the objects in `rest`. */
void expect_clean_drop(sqlite3 *db, const char *skip, const char *rest);

void test_alter_table(void);
void test_migrations(void);
void test_views(void);
void test_drops(void);
void test_writers(void);
void test_fixtures(void);
void test_costs(void);
void test_backlog(void);

#endif
