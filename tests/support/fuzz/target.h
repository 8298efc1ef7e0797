/* What the fuzz targets share: libFuzzer's entry points, and statements that are prepared once. */
#ifndef BLOOM_TESTS_FUZZ_TARGET_H
#define BLOOM_TESTS_FUZZ_TARGET_H

#include "input.h"

/* Each target defines these two. */
void set_up(void);
void run_input(struct input *input);

/* A database in memory, whose every allocation the sanitizer sees. */
sqlite3 *open_target_database(const char *encoding);

/* The statement for this SQL, prepared on first use and found again by the string's address. */
sqlite3_stmt *statement_for(sqlite3 *db, const char *sql);

/* Runs a statement to its end and resets it. The result is SQLITE_OK or the error. */
int finish(sqlite3_stmt *statement);

/* The same for a statement that must succeed, and each of whose columns must be 1 in every row. */
void expect_true(sqlite3_stmt *statement);

/* Ends the run, showing the statement with its parameters. */
_Noreturn void fail(sqlite3_stmt *statement, const char *why);

#endif
