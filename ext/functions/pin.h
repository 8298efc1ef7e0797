/* Returning filters so that SQLite does not copy them for every row they are checked against.
 *
 * SQLite never copies a result given as SQLITE_STATIC, so a pinned filter is kept alive until its
 * statement is reset, as a bound parameter would be. That lifetime comes from auxiliary data under
 * a negative index, which SQLite's JSON cache relies on but its documentation does not promise.
 * So each connection tries it, and a host that fails gets ordinary results. */
#ifndef BLOOM_FUNCTIONS_PIN_H
#define BLOOM_FUNCTIONS_PIN_H

#include "../host/api.h"

enum bloom_trial { BLOOM_TRIAL_DUE, BLOOM_TRIAL_RUNNING, BLOOM_TRIAL_PASSED, BLOOM_TRIAL_FAILED };

/* What a connection has seen of its host. Starts zeroed. */
struct bloom_pin_host {
  enum bloom_trial trial;
  unsigned stores_made, stores_dropped;
};

/* Runs the trial, and leaves no error on the connection. The functions must be registered. If a
 * lock, a limit or an authorizer stops the trial, the next statement that could pin runs it. */
BLOOM_LOCAL void bloom_pin_try_host(sqlite3 *db, struct bloom_pin_host *host);

/* A claim on the running statement's store. A zeroed one is valid and pins nothing. */
struct bloom_pin {
  struct bloom_pin_store *store;
  const void *call_site;
};

/* Call from a scalar function or an aggregate's step: a final function has no statement. */
BLOOM_LOCAL struct bloom_pin bloom_pin_claim(sqlite3_context *context);
BLOOM_LOCAL void bloom_pin_release(struct bloom_pin pin);

/* True when the running statement keeps a pinned filter at this address. */
BLOOM_LOCAL bool bloom_is_pinned(sqlite3_context *context, const uint8_t *blob);

/* Makes `blob`, from sqlite3_malloc64, the result and takes it over. */
BLOOM_LOCAL void bloom_pin_result(sqlite3_context *context, struct bloom_pin pin, uint8_t *blob,
                                  size_t size);

#endif
