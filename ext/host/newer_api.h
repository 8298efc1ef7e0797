/* Access to the SQLite routines that were added after 3.31. A loadable build decides at run time
 * whether it can call one, so a build with old headers still uses a new host's routines. */
#ifndef BLOOM_HOST_NEWER_API_H
#define BLOOM_HOST_NEWER_API_H

#include "api.h"

/* The end of SQLite's table of routines, after those that 3.31 has. SQLite only ever appends to
 * that table, so these offsets never change. */
struct bloom_newer_routines {
  void (*added_in_3_32[3])(void);
  int (*txn_state)(sqlite3 *, const char *); /* 3.34 */
  void (*added_until_3_38[4])(void);
  int (*vtab_rhs_value)(sqlite3_index_info *, int, sqlite3_value **); /* 3.38, as are the rest */
  void (*vtab_distinct)(void);
  int (*vtab_in)(sqlite3_index_info *, int, int);
  int (*vtab_in_first)(sqlite3_value *, sqlite3_value **);
  int (*vtab_in_next)(sqlite3_value *, sqlite3_value **);
};

#ifdef SQLITE_CORE
/* A static build is compiled with the host's own headers, so they say which routines exist. */
static inline const struct bloom_newer_routines *bloom_newer(void) {
  static const struct bloom_newer_routines routines = {
    .added_in_3_32 = {NULL},
#if SQLITE_VERSION_NUMBER >= 3034000
    .txn_state = sqlite3_txn_state,
#endif
#if SQLITE_VERSION_NUMBER >= 3038000
    .vtab_rhs_value = sqlite3_vtab_rhs_value,
    .vtab_in = sqlite3_vtab_in,
    .vtab_in_first = sqlite3_vtab_in_first,
    .vtab_in_next = sqlite3_vtab_in_next,
#endif
  };
  return &routines;
}

static inline bool bloom_host_is_from(int version) {
  return SQLITE_VERSION_NUMBER >= version && sqlite3_libversion_number() >= version;
}
#else
#define BLOOM_NEWER_OFFSET (offsetof(sqlite3_api_routines, filename_wal) + sizeof(void (*)(void)))

#if SQLITE_VERSION_NUMBER >= 3038000
_Static_assert(offsetof(sqlite3_api_routines, vtab_in_next) ==
                   BLOOM_NEWER_OFFSET + offsetof(struct bloom_newer_routines, vtab_in_next),
               "our copy of the table's layout must agree with SQLite's");
#endif

static inline const struct bloom_newer_routines *bloom_newer(void) {
  return (const void *)((const char *)sqlite3_api + BLOOM_NEWER_OFFSET);
}

static inline bool bloom_host_is_from(int version) {
  return sqlite3_libversion_number() >= version;
}
#endif

/* The first three equal SQLite's SQLITE_TXN_ values. Hosts before 3.34 always give the last. */
enum bloom_transaction {
  BLOOM_NO_TRANSACTION,
  BLOOM_READ_TRANSACTION,
  BLOOM_WRITE_TRANSACTION,
  BLOOM_UNKNOWN_TRANSACTION
};

static inline enum bloom_transaction bloom_transaction_of(sqlite3 *db, const char *schema) {
  int state = bloom_host_is_from(3034000) ? bloom_newer()->txn_state(db, schema) : -1;
  return state < 0 ? BLOOM_UNKNOWN_TRANSACTION : (enum bloom_transaction)state;
}

/* Reads a number that changes whenever this connection notices a commit to the schema's file. It
 * takes no lock. Returns false if there is no such schema. */
static inline bool bloom_data_version(sqlite3 *db, const char *schema, unsigned *version) {
  return sqlite3_file_control(db, schema, SQLITE_FCNTL_DATA_VERSION, version) == SQLITE_OK;
}

#endif
