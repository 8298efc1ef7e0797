/* A writer in a child process that is killed at a chosen point. */
#ifndef BLOOM_TESTS_FAULTS_KILLED_H
#define BLOOM_TESTS_FAULTS_KILLED_H

#include "support.h"

/* Runs writer(point) in a child, which must end by kill_writer. Returns how many commits it
 * reported. No database may be open. */
int commits_before_kill(void (*writer)(int point), int point);

/* For the writer. */
void report_commit(void);
void kill_writer(void);

#endif
