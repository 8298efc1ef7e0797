/* Keeps pinned filters alive in a store that belongs to the running statement. */
#include "pin.h"

#include "../host/function.h"

/* The index of the store among SQLite's auxiliary data. All functions of a statement share the
 * negative indexes, so this one is distinctive: it spells "BLMP". */
#define STORE_INDEX (-0x424C4D50)

/* A pinned filter cannot be freed before its statement ends, as any of SQLite's registers may point
 * to it. To bound memory, a statement pins the first result of each call in its text, and only a
 * few repeats from the same call. */
#define MAX_PINS 64
#define MAX_REPEATS 16
#define MAX_REPEAT_BYTES ((size_t)4 << 20)

struct bloom_pin_store {
  struct bloom_pin_host *host; /* NULL once the statement has ended */
  unsigned references;         /* the statement's, and one for each claim */
  unsigned count, repeats;
  size_t repeat_bytes;
  struct {
    const void *call_site;
    uint8_t *blob;
  } pins[MAX_PINS];
};

static void release_store(struct bloom_pin_store *store) {
  BLOOM_ASSERT(!store || store->references > 0);
  if (store && --store->references == 0)
    sqlite3_free(store);
}

/* Frees the pinned filters. The store itself is reference counted, because an aborted statement can
 * still run an aggregate's final function after this. */
static void end_statement(void *data) {
  struct bloom_pin_store *store = data;
  for (unsigned i = 0; i < store->count; i++)
    sqlite3_free(store->pins[i].blob);
  store->host->stores_dropped++;
  store->host = NULL;
  release_store(store);
}

struct bloom_pin bloom_pin_claim(sqlite3_context *context) {
  struct bloom_pin_host *host = bloom_function_of(context)->pin_host;
  if (host->trial == BLOOM_TRIAL_FAILED)
    return (struct bloom_pin){0};
  struct bloom_pin_store *store = sqlite3_get_auxdata(context, STORE_INDEX);
  if (!store && host->trial == BLOOM_TRIAL_DUE)
    bloom_pin_try_host(sqlite3_context_db_handle(context), host);
  if (!store && (store = sqlite3_malloc64(sizeof *store)) != NULL) {
    *store = (struct bloom_pin_store){host, .references = 1};
    host->stores_made++;
    sqlite3_set_auxdata(context, STORE_INDEX, store, end_statement);
    store = sqlite3_get_auxdata(context, STORE_INDEX); /* SQLite may have dropped it at once */
  }
  if (store)
    store->references++;
  /* Each call in a statement's text has its own context, so the context identifies the call. If
   * that ever changed, only speed would suffer. */
  return (struct bloom_pin){store, context};
}

void bloom_pin_release(struct bloom_pin pin) {
  release_store(pin.store);
}

static bool keep_pinned(struct bloom_pin pin, uint8_t *blob, size_t size) {
  struct bloom_pin_store *store = pin.store;
  if (!store || !store->host || store->host->trial != BLOOM_TRIAL_PASSED ||
      store->count == MAX_PINS)
    return false;
  for (unsigned i = 0; i < store->count; i++) {
    if (store->pins[i].call_site == pin.call_site) {
      if (store->repeats == MAX_REPEATS || size > MAX_REPEAT_BYTES - store->repeat_bytes)
        return false;
      store->repeats++;
      store->repeat_bytes += size;
      break;
    }
  }
  store->pins[store->count].call_site = pin.call_site;
  store->pins[store->count++].blob = blob;
  return true;
}

bool bloom_is_pinned(sqlite3_context *context, const uint8_t *blob) {
  const struct bloom_pin_host *host = bloom_function_of(context)->pin_host;
  const struct bloom_pin_store *store =
      host && host->trial == BLOOM_TRIAL_PASSED ? sqlite3_get_auxdata(context, STORE_INDEX) : NULL;
  for (unsigned i = 0; store && i < store->count; i++) {
    if (store->pins[i].blob == blob)
      return true;
  }
  return false;
}

void bloom_pin_result(sqlite3_context *context, struct bloom_pin pin, uint8_t *blob, size_t size) {
  bool pinned = keep_pinned(pin, blob, size);
  sqlite3_result_blob64(context, blob, size, pinned ? SQLITE_STATIC : sqlite3_free);
}

/* Tests the host. It passes if a single store lasts through aggregates, scalar functions, a
 * subquery and every row, and is dropped when the statement ends. */
static enum bloom_trial run_trial(sqlite3 *db, const struct bloom_pin_host *host) {
  static const char trial[] = "SELECT bloom_pin(f), (SELECT bloom_pin(f)) FROM "
                              "(SELECT bloom_build(1) AS f UNION ALL SELECT bloom_build(2))";
  sqlite3_stmt *statement;
  int whole_rows = 0; /* an authorizer can turn a call into NULL */
  int valid_rows = 0;
  if (sqlite3_prepare_v2(db, trial, -1, &statement, NULL) != SQLITE_OK)
    return BLOOM_TRIAL_DUE;
  while (sqlite3_step(statement) == SQLITE_ROW) {
    whole_rows += sqlite3_column_type(statement, 0) == SQLITE_BLOB &&
                  sqlite3_column_type(statement, 1) == SQLITE_BLOB;
    valid_rows += host->stores_made == 1 && host->stores_dropped == 0;
  }
  if (sqlite3_finalize(statement) != SQLITE_OK || whole_rows != 2)
    return BLOOM_TRIAL_DUE;
  return valid_rows == 2 && host->stores_dropped == 1 ? BLOOM_TRIAL_PASSED : BLOOM_TRIAL_FAILED;
}

void bloom_pin_try_host(sqlite3 *db, struct bloom_pin_host *host) {
  BLOOM_ASSERT(host->trial == BLOOM_TRIAL_DUE);
  *host = (struct bloom_pin_host){.trial = BLOOM_TRIAL_RUNNING};
  host->trial = run_trial(db, host);
  /* A failed trial leaves an error on the connection, which sqlite3_open would return if bloom is
   * an automatic extension. Running an empty statement clears it. */
  if (host->trial == BLOOM_TRIAL_DUE)
    sqlite3_exec(db, "", NULL, NULL, NULL);
}
