/* The SQL of a store's four shadow tables, and access to the table of rows, which maps each rowid
 * to its group. */
#include "schema.h"

#include "layout.h"

#define AS_DEFINITION(column) ", " #column " INTEGER"
#define AS_NAME(column) ", " #column
#define AS_PARAMETER(column) ", ?"
#define SUMMARY "id" BLOOM_SUMMARY_COLUMNS(AS_NAME)
#define IN_RANGE " WHERE id BETWEEN ? AND ?"
#define ROWS_IN_RANGE "SELECT id, group_id FROM {rows}" IN_RANGE

/* No table has a constraint beyond its rowid, so SQLite needs no statement journal to write them.
 * The first table must be one that every reader reads, as writers lock it. */
static const struct bloom_shadow_table stripes_tables[] = {
    {"state", "id INTEGER PRIMARY KEY, version INTEGER, data BLOB"},
    {"rows", "id INTEGER PRIMARY KEY, group_id INTEGER"},
    {"groups", "id INTEGER PRIMARY KEY" BLOOM_SUMMARY_COLUMNS(AS_DEFINITION) ", directory BLOB"},
    {"stripes", "id INTEGER PRIMARY KEY, data BLOB"},
};

static const struct bloom_query stripes_queries[] = {
    [BLOOM_READ_MANIFEST] = {"SELECT id, version, data FROM {state}", 2},
    [BLOOM_READ_ROW] = {"SELECT group_id FROM {rows} WHERE id = ?", 1},
    [BLOOM_READ_LOWEST_ROW] = {ROWS_IN_RANGE " ORDER BY id LIMIT 1", 2},
    [BLOOM_READ_HIGHEST_ROW] = {ROWS_IN_RANGE " ORDER BY id DESC LIMIT 1", 2},
    [BLOOM_LIST_GROUPS] = {"SELECT " SUMMARY " FROM {groups}", BLOOM_SUMMARY_FIELDS},
    [BLOOM_READ_SUMMARY] = {"SELECT " SUMMARY " FROM {groups} WHERE id = ?", BLOOM_SUMMARY_FIELDS},
    [BLOOM_READ_GROUP] = {"SELECT " SUMMARY ", directory FROM {groups} WHERE id = ?",
                          BLOOM_SUMMARY_FIELDS},
    [BLOOM_READ_STRIPE] = {"SELECT id, data FROM {stripes} WHERE id = ?", 1},
    [BLOOM_READ_STRIPES] = {"SELECT id, data FROM {stripes}" IN_RANGE " ORDER BY id", 1},
    /* Adding length('') makes the result NULL, instead of a wrong 0, if an authorizer ignores
     * length(). */
    [BLOOM_COUNT_STRIPES] = {"SELECT count(*) + length('') FROM {stripes}" IN_RANGE
                             " AND length(data) = ?",
                             1},
    [BLOOM_COUNT_ROWS] = {"SELECT count(*), (SELECT count(*) FROM {stripes}) FROM {rows}", 2},
    [BLOOM_WRITE_MANIFEST] = {"REPLACE INTO {state}(id, version, data) VALUES (1, ?, ?)", 0},
    [BLOOM_WRITE_ROW] = {"REPLACE INTO {rows}(group_id, id) VALUES (?, ?)", 0},
    [BLOOM_WRITE_GROUP] = {"REPLACE INTO {groups}(" SUMMARY ", directory) "
                           "VALUES (?" BLOOM_SUMMARY_COLUMNS(AS_PARAMETER) ", ?)",
                           0},
    [BLOOM_WRITE_STRIPE] = {"REPLACE INTO {stripes}(id, data) VALUES (?, ?)", 0},
    [BLOOM_DELETE_ROW] = {"DELETE FROM {rows} WHERE id = ?", 0},
    [BLOOM_DELETE_GROUPS] = {"DELETE FROM {groups}" IN_RANGE, 0},
    [BLOOM_DELETE_STRIPES] = {"DELETE FROM {stripes}" IN_RANGE, 0},
};

const struct bloom_schema *bloom_stripes_schema(void) {
  static const struct bloom_schema schema = {stripes_tables, BLOOM_COUNT(stripes_tables),
                                             stripes_queries, BLOOM_COUNT(stripes_queries),
                                             .may_be_absent = false};
  return &schema;
}

static int take_group_id(void *group_id, const struct bloom_record *record) {
  /* Group ids start at 1, and 0 means "no such row" to callers. So turn a stored 0 into -1, which
   * is later reported as a missing group. */
  *(int64_t *)group_id = record->integers[0] != 0 ? record->integers[0] : -1;
  return SQLITE_OK;
}

int bloom_row_find(struct bloom_tables *tables, int64_t rowid, int64_t *group_id) {
  *group_id = 0;
  struct bloom_parameters row = {1, {rowid}, NULL, 0};
  return bloom_tables_read(tables, BLOOM_READ_ROW, &row, take_group_id, group_id);
}

int bloom_row_write(struct bloom_tables *tables, int64_t rowid, int64_t group_id) {
  struct bloom_parameters row = {2, {group_id, rowid}, NULL, 0};
  return bloom_tables_write(tables, BLOOM_WRITE_ROW, &row);
}

int bloom_row_append(struct bloom_tables *tables, int64_t group_id, int64_t *rowid) {
  struct bloom_parameters without_id = {1, {group_id}, NULL, 0};
  int rc = bloom_tables_write(tables, BLOOM_WRITE_ROW, &without_id);
  *rowid = sqlite3_last_insert_rowid(tables->shadow->db);
  return rc;
}

int bloom_row_delete(struct bloom_tables *tables, int64_t rowid) {
  struct bloom_parameters row = {1, {rowid}, NULL, 0};
  return bloom_tables_write(tables, BLOOM_DELETE_ROW, &row);
}
