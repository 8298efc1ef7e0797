#include "killed.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* Carries one byte for each commit. */
static int pipe_ends[2];

void report_commit(void) {
  CHECK(write(pipe_ends[1], "c", 1) == 1);
}

void kill_writer(void) {
  raise(SIGKILL);
}

int commits_before_kill(void (*writer)(int point), int point) {
  CHECK(pipe(pipe_ends) == 0);
  pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    writer(point);
    die("the writer ended before it was killed at point %d", point);
  }
  close(pipe_ends[1]);
  int commits = 0;
  for (char byte; read(pipe_ends[0], &byte, 1) == 1;)
    commits++;
  close(pipe_ends[0]);
  int status;
  CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  return commits;
}
