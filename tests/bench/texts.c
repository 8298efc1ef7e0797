#include "texts.h"

#include "rivals.h"

#include <glob.h>

#define SOURCE_DIRECTORY "/usr/share/go/src"
#define DEEPEST_SOURCE 16

static void add_line(struct lines *lines, const char *line) {
  if (lines->count == lines->room) {
    lines->room = 2 * lines->room + 1024;
    char **larger = realloc(lines->line, lines->room * sizeof *larger);
    CHECK(larger);
    lines->line = larger;
  }
  lines->line[lines->count] = strdup(line);
  CHECK(lines->line[lines->count++]);
}

void free_lines(struct lines *lines) {
  for (size_t i = 0; i < lines->count; i++)
    free(lines->line[i]);
  free(lines->line);
}

static void add_file(struct lines *lines, const char *path) {
  FILE *file = fopen(path, "r");
  CHECK(file);
  char *line = NULL;
  for (size_t room = 0; getline(&line, &room, file) > 0;) {
    line[strcspn(line, "\n")] = '\0';
    if (line[strspn(line, " \t")])
      add_line(lines, line);
  }
  free(line);
  fclose(file);
}

static int compare_paths(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

struct lines read_source_lines(void) {
  glob_t files = {0};
  char *directory = sqlite3_mprintf("%s", SOURCE_DIRECTORY);
  for (int depth = 0; depth < DEEPEST_SOURCE; depth++) {
    char *pattern = sqlite3_mprintf("%s/*.go", directory);
    int rc = glob(pattern, GLOB_MARK | (depth ? GLOB_APPEND : 0), NULL, &files);
    CHECK(rc == 0 || rc == GLOB_NOMATCH);
    sqlite3_free(pattern);
    directory = sqlite3_mprintf("%z/*", directory);
  }
  sqlite3_free(directory);
  if (files.gl_pathc == 0)
    die("There is no text in " SOURCE_DIRECTORY ". 'make deps bench' installs golang-src.");
  qsort(files.gl_pathv, files.gl_pathc, sizeof *files.gl_pathv, compare_paths);
  struct lines lines = {0};
  for (size_t i = 0; i < files.gl_pathc; i++) {
    const char *path = files.gl_pathv[i];
    if (path[strlen(path) - 1] != '/')
      add_file(&lines, path);
  }
  globfree(&files);
  return lines;
}

/* Each has two numbers. */
static const char *log_event(uint64_t *seed) {
  static const char *const events[] = {
      "INFO gateway: GET /api/orders/%d returned 200 in %d ms",
      "INFO gateway: POST /api/carts/%d/items returned 201 in %d ms",
      "INFO accounts: user %d signed in from 10.0.4.%d",
      "DEBUG catalog: cache miss for product %d, loaded in %d ms",
      "INFO billing: invoice %d sent for %d.00 EUR",
      "WARN search: slow query %d read %d pages",
  };
  return random_below(seed, 500) == 0 ? "ERROR billing: job %d: connection refused by 10.0.9.%d"
                                      : events[random_below(seed, COUNT(events))];
}

struct lines make_log_lines(size_t count) {
  struct lines lines = {0};
  uint64_t seed = 1;
  for (size_t i = 0; i < count; i++) {
    char event[100], trace[33] = "", line[160];
    const char *format = log_event(&seed);
    int subject = (int)random_below(&seed, 1000000);
    sqlite3_snprintf(sizeof event, event, format, subject, (int)random_below(&seed, 250));
    write_trace_id(trace, i);
    add_line(&lines, sqlite3_snprintf(sizeof line, line, "%s trace=%s", event, trace));
  }
  return lines;
}
