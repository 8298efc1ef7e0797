/* Pinning: returning a filter in such a way that SQLite does not copy it for every row.
 *
 * SQLite never copies a result that is given as SQLITE_STATIC. So a pinned filter is returned that
 * way, and kept alive until its statement is reset.
 *
 * That lifetime comes from auxiliary data under a negative index. SQLite's own JSON cache relies on
 * it, but the documentation does not promise it. So each connection runs a trial query first, and
 * if that fails, filters are returned in the ordinary way. */
#ifndef BLOOM_FUNCTIONS_PIN_H
#define BLOOM_FUNCTIONS_PIN_H

#include "../host/api.h"

enum bloom_trial { BLOOM_TRIAL_DUE, BLOOM_TRIAL_RUNNING, BLOOM_TRIAL_PASSED, BLOOM_TRIAL_FAILED };

/* The state of a connection's trial, and the counters that the trial reads. Starts zeroed. */
struct bloom_pin_host {
  enum bloom_trial trial;
  unsigned stores_made, stores_dropped;
};

/* Runs the trial, and leaves no error on the connection. The functions must be registered. If a
 * lock, a limit or an authorizer stops the trial, the next statement that could pin runs it. */
BLOOM_LOCAL void bloom_pin_try_host(sqlite3 *db, struct bloom_pin_host *host);

/* A reference to the running statement's store of pinned filters. A zeroed one is valid, and pins
 * nothing. */
struct bloom_pin {
  struct bloom_pin_store *store;
  const void *call_site;
};

/* Call this from a scalar function or an aggregate's step. An aggregate's final function cannot
 * reach the statement's auxiliary data. */
BLOOM_LOCAL struct bloom_pin bloom_pin_claim(sqlite3_context *context);
BLOOM_LOCAL void bloom_pin_release(struct bloom_pin pin);

/* True when the running statement keeps a pinned filter at this address. */
BLOOM_LOCAL bool bloom_is_pinned(sqlite3_context *context, const uint8_t *blob);

/* Makes `blob` the result, pinned if possible. Takes ownership of it; it must be from
 * sqlite3_malloc64. */
BLOOM_LOCAL void bloom_pin_result(sqlite3_context *context, struct bloom_pin pin, uint8_t *blob,
                                  size_t size);

#endif
