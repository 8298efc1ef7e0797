/* The integrity check: bloom_index_check(name [, schema]), and PRAGMA integrity_check on hosts
 * that ask virtual tables. It reads every byte, one group at a time. */
#include "../host/arguments.h"
#include "../host/inspect.h"
#include "group.h"
#include "module.h"

struct audit {
  struct bloom_store *store;
  struct bloom_state state;
  int64_t rows, stripes; /* as the groups have them */
  unsigned open_groups;
  struct bloom_group group;
};

static int audit_member(struct audit *audit, struct bloom_member *member) {
  int64_t group_id;
  uint8_t *blob;
  audit->rows++;
  int rc = bloom_store_find_row(audit->store, member->rowid, &group_id);
  if (rc == SQLITE_OK && group_id != audit->group.summary.id)
    return bloom_store_damaged(audit->store, "row %lld is not listed under its group",
                               member->rowid);
  return rc == SQLITE_OK ? bloom_group_want_filter(audit->store, &audit->group, member, &blob) : rc;
}

/* Merges rely on the sizes that the state lists. */
static int audit_listing(struct audit *audit) {
  const struct bloom_group *group = &audit->group;
  for (unsigned i = 0; i < audit->state.open_count; i++) {
    const struct bloom_open_group *listed = &audit->state.open[i];
    if (listed->id != group->summary.id)
      continue;
    if (listed->members != group->count || listed->bytes != bloom_layout_bytes(group))
      return bloom_store_damaged(audit->store, "its state is wrong about group %lld", listed->id);
    audit->open_groups++;
  }
  return SQLITE_OK;
}

static int audit_group(void *data, const struct bloom_summary *summary) {
  struct audit *audit = data;
  struct bloom_group *group = &audit->group;
  if (summary->id < 1 || summary->id > audit->state.last_group)
    return bloom_store_damaged(audit->store, "group %lld was never made", summary->id);
  int rc = bloom_group_read(audit->store, summary->id, group);
  if (rc != SQLITE_OK)
    return rc;
  audit->stripes += group->summary.stripes;
  rc = audit_listing(audit);

  int64_t rows_before = audit->rows;
  for (unsigned i = 0; i < group->count && rc == SQLITE_OK; i++) {
    if (!group->members[i].is_deleted)
      rc = audit_member(audit, &group->members[i]);
  }
  if (rc == SQLITE_OK && audit->rows == rows_before)
    rc = bloom_store_damaged(audit->store, "group %lld has no rows", summary->id);
  if (rc == SQLITE_OK)
    rc = bloom_group_read_filters(audit->store, group);
  for (unsigned i = 0; i < group->count; i++)
    sqlite3_free(group->members[i].blob);
  return rc;
}

static int audit_counts(void *data, const struct bloom_record *record) {
  struct audit *audit = data;
  if (record->integers[0] != audit->rows)
    return bloom_store_damaged(audit->store, "it lists rows that are in no group", 0);
  if (record->integers[1] != audit->stripes)
    return bloom_store_damaged(audit->store, "it has stripes that belong to no group", 0);
  if (audit->open_groups != audit->state.open_count)
    return bloom_store_damaged(audit->store, "its state lists a group that is missing", 0);
  return SQLITE_OK;
}

/* SQLITE_CORRUPT_VTAB with the first damage found in `why`, or any other result code. */
static int audit_index(struct bloom_store *store) {
  struct audit *audit = sqlite3_malloc64(sizeof *audit);
  if (!audit)
    return SQLITE_NOMEM;
  memset(audit, 0, offsetof(struct audit, group));
  audit->store = store;
  int rc = bloom_state_read(store, &audit->state);
  if (rc == SQLITE_OK)
    rc = bloom_group_list(store, &audit->state, audit_group, audit);
  if (rc == SQLITE_OK)
    rc = bloom_store_read(store, BLOOM_COUNT_ROWS, NULL, audit_counts, audit);
  sqlite3_free(audit);
  return rc;
}

int bloom_index_integrity(sqlite3_vtab *table, const char *schema, const char *name, int quick,
                          char **report) {
  (void)schema;
  (void)name;
  (void)quick;
  struct bloom_store *store = bloom_store_of(table);
  int rc = audit_index(store);
  if (rc != SQLITE_CORRUPT_VTAB && rc != SQLITE_ERROR)
    return bloom_table_result(table, rc);
  *report = sqlite3_mprintf("bloom_index: %s", store->why.text);
  store->why.text[0] = '\0';
  return *report ? SQLITE_OK : SQLITE_NOMEM;
}

/* Finds the table, and leaves `*held` open on it so that the whole check sees one snapshot. */
static int hold_index(struct bloom_store *store, sqlite3_stmt **held) {
  char *sql = sqlite3_mprintf("SELECT count(*) FROM \"%w\".sqlite_master WHERE type = 'table' AND "
                              "name = %Q COLLATE NOCASE AND rootpage = 0 AND "
                              "sql LIKE '%%USING%%bloom_index%%'",
                              store->schema, store->name);
  if (!sql)
    return SQLITE_NOMEM;
  int rc = sqlite3_prepare_v2(store->db, sql, -1, held, NULL);
  sqlite3_free(sql);
  if (rc != SQLITE_OK || (rc = sqlite3_step(*held)) != SQLITE_ROW)
    return bloom_store_fail(store, rc, "%s", sqlite3_errmsg(store->db));
  if (sqlite3_column_int(*held, 0) == 0)
    return bloom_store_fail(store, SQLITE_ERROR,
                            "schema %!.40s has no bloom_index table named %!.40s", store->schema,
                            store->name);
  return SQLITE_OK;
}

static bool name_argument(sqlite3_context *context, sqlite3_value *from, const char **name) {
  bool is_text = sqlite3_value_type(from) == SQLITE_TEXT;
  *name = is_text ? (const char *)sqlite3_value_text(from) : NULL;
  if (!is_text)
    bloom_fail(context, "the table and the schema must be names in text, got %s",
               bloom_show(from).text);
  else if (!*name)
    sqlite3_result_error_nomem(context);
  return *name != NULL;
}

void bloom_sql_index_check(sqlite3_context *context, int argc, sqlite3_value **argv) {
  const char *name;
  const char *schema = "main";
  if (!name_argument(context, argv[0], &name) ||
      (argc > 1 && !name_argument(context, argv[1], &schema)))
    return;
  struct bloom_store store;
  sqlite3_stmt *held = NULL;
  int rc = bloom_store_open(&store, sqlite3_context_db_handle(context), schema, name);
  if (rc == SQLITE_OK)
    rc = hold_index(&store, &held);
  if (rc == SQLITE_OK)
    rc = audit_index(&store);
  sqlite3_finalize(held);
  bloom_store_close(&store);

  if (rc == SQLITE_OK || rc == SQLITE_CORRUPT_VTAB) {
    sqlite3_result_text(context, rc == SQLITE_OK ? "ok" : store.why.text, -1, SQLITE_TRANSIENT);
  } else if (rc == SQLITE_NOMEM) {
    sqlite3_result_error_nomem(context);
  } else {
    bloom_fail(context, "%s", store.why.text);
    sqlite3_result_error_code(context, rc);
  }
}
