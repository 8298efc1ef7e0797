#include "postgres.h"

#include <sys/wait.h>
#include <unistd.h>

#define RUNNER "tests/support/postgres-script"

FILE *new_postgres_script(void) {
  FILE *script = tmpfile();
  CHECK(script);
  return script;
}

void copy_to_postgres(FILE *script, const char *table, sqlite3_stmt *rows) {
  fprintf(script, "COPY %s FROM STDIN (FORMAT csv);\n", table);
  while (sqlite3_step(rows) == SQLITE_ROW) {
    char *line = sqlite3_mprintf("%lld,\"%w\"\n", sqlite3_column_int64(rows, 0),
                                 sqlite3_column_text(rows, 1));
    fputs(line, script);
    sqlite3_free(line);
  }
  CHECK(sqlite3_finalize(rows) == SQLITE_OK);
  fputs("\\.\n", script);
}

FILE *run_postgres_script(FILE *script) {
  FILE *output = tmpfile();
  CHECK(output && fflush(NULL) == 0 && fseek(script, 0, SEEK_SET) == 0);
  pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    dup2(fileno(script), STDIN_FILENO);
    dup2(fileno(output), STDOUT_FILENO);
    execl(RUNNER, RUNNER, "-", (char *)NULL);
    perror(RUNNER);
    _exit(1);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child);
  if (status != 0)
    die("the PostgreSQL script failed");
  CHECK(fclose(script) == 0 && fseek(output, 0, SEEK_SET) == 0);
  return output;
}
