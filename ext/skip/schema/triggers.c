/* A write is reported twice. A BEFORE trigger cannot be skipped, as an AFTER trigger is when one of
 * the user's raises IGNORE or fails under OR FAIL. But it does not know an id that SQLite chooses,
 * and habits.h has two more ways in which it can fall short.
 *
 * SQLite sets up all of a trigger's body for each row, even when its WHEN is false. So those on the
 * base table only insert into a view, the inbox, whose own trigger does the work. */
#include "triggers.h"

#include "../zones/zones.h"

struct trigger_text {
  sqlite3_str *sql;
  const struct bloom_skip *skip;
  const char *stem;   /* of the names of the triggers, the inbox and the backlog */
  const char *target; /* the skip table */
  bool is_whole;      /* and not just the start that is checked */
};

/* How many ids into the tail upkeep is first called for. Text can end a zone at any row, and the
 * text of these rows stays within four zones' worth. */
static int64_t quiet_ids(const struct bloom_definition *definition) {
  const int64_t max_with_text = 1024;
  bool is_capped = bloom_has_substrings(definition) && definition->zone_rows > max_with_text;
  return is_capped ? max_with_text : definition->zone_rows;
}

static void append_name(const struct trigger_text *text, char letter) {
  const struct bloom_base *base = &text->skip->schema_status.base;
  const char *suffix = letter == 't' ? "tail" : letter == 'w' ? "waiting" : "inbox";
  if (letter == 'r')
    sqlite3_str_appendf(text->sql, "%lld", (sqlite3_int64)quiet_ids(&text->skip->definition));
  else if (letter == 'c')
    sqlite3_str_appendf(text->sql, "\"%w\"",
                        base->columns[bloom_skip_text_column(text->skip)].name);
  else if (letter == 'i')
    sqlite3_str_appendf(text->sql, "\"%w\"", bloom_base_id(base));
  else if (letter == 'b' || letter == 'x')
    sqlite3_str_appendf(text->sql, "\"%w\"", letter == 'b' ? base->name : text->target);
  else
    sqlite3_str_appendf(text->sql, "\"%w_%s\"", text->stem, suffix);
}

/* Appends a template, in which $r is that number, and each of these a quoted name:
 *   $b the base table   $i its id     $c its substrings column
 *   $x the skip table   $t its tail   $w its waiting rows        $v its inbox */
static void append_template(const struct trigger_text *text, const char *template) {
  for (const char *at = template; *at; at++) {
    if (*at == '$')
      append_name(text, *++at);
    else
      sqlite3_str_appendchar(text->sql, 1, *at);
  }
}

/* Appends a format for each listed column, which stands for every %w in it. */
static void append_listed(const struct trigger_text *text, const char *format,
                          const char *between) {
  const struct bloom_schema_status *schema_status = &text->skip->schema_status;
  for (int i = 0; i < text->skip->definition.listed_count; i++) {
    const char *name = schema_status->base.columns[schema_status->listed[i]].name;
    sqlite3_str_appendall(text->sql, i > 0 ? between : "");
    sqlite3_str_appendf(text->sql, format, name, name, name, name);
  }
}

static bool is_auto(const struct trigger_text *text) {
  return !text->skip->definition.is_manual;
}

/* Once the largest id is taken, SQLite chooses any positive one. */
#define NEXT_ID                                                                                    \
  "ifnull((SELECT CASE WHEN $i < 9223372036854775807 THEN $i END FROM $b ORDER BY $i DESC), 0) + " \
  "1"
/* An id that an authorizer hides reads as NULL, and that row could be anywhere. */
#define IN_A_ZONE "(SELECT new.$i < start FROM $t) IS NOT 0"
#define TEXT_SIZE "length(CAST(new.$c AS BLOB))"

/* A report has the row's id, the id that SQLite may choose, and after the write its text's size. */
#define REPORT(next_id, size) " BEGIN INSERT INTO $v VALUES (new.$i, " next_id ", " size "); END"

#define SAME_AS_NEW(row)                                                                           \
  row ".\"%w\" IS new.\"%w\" COLLATE BINARY AND typeof(" row ".\"%w\") = typeof(new.\"%w\")"

/* In `auto`, a tail of two zones means that the AFTER trigger is being skipped. An upsert or an
 * INSERT OR IGNORE comes here too, and need not wait if its row is there with the same values. */
static void write_before_insert(const struct trigger_text *text) {
  append_template(text, "BEFORE INSERT ON $b WHEN (SELECT CASE new.$i WHEN -1 THEN " NEXT_ID);
  append_template(text, is_auto(text) ? " - start NOT BETWEEN 0 AND 2 * $r" : " < start");
  append_template(text, " ELSE new.$i < start END FROM $t) IS NOT 0 AND "
                        "NOT EXISTS (SELECT 1 FROM $b was WHERE was.$i = nullif(new.$i, -1) AND ");
  append_listed(text, SAME_AS_NEW("was"), " AND ");
  append_template(text, ")" REPORT(NEXT_ID, "NULL"));
}

/* The ids that would not quite fill the next zone need no upkeep, which spares most appends. Long
 * text may fill it sooner. */
static void write_report_after(const struct trigger_text *text) {
  if (!is_auto(text)) {
    append_template(text, IN_A_ZONE REPORT("NULL", "0"));
    return;
  }
  append_template(text, "(SELECT new.$i - start + 1 NOT BETWEEN 1 AND $r - 1");
  append_template(text, bloom_has_substrings(&text->skip->definition)
                            ? " OR " TEXT_SIZE
                              " > 4096 FROM $t)" REPORT("NULL", "ifnull(" TEXT_SIZE ", 0)")
                            : " FROM $t)" REPORT("NULL", "0"));
}

static void write_after_insert(const struct trigger_text *text) {
  append_template(text, "AFTER INSERT ON $b WHEN ");
  write_report_after(text);
}

/* UPDATE OF would miss SET rowid and the inputs of a generated column. An authorizer can make such
 * a column read as NULL, and write_before_null cannot see that. */
static void write_if_changed(const struct trigger_text *text) {
  const struct bloom_schema_status *schema_status = &text->skip->schema_status;
  append_template(text, " UPDATE ON $b WHEN (new.$i = old.$i AND ");
  append_listed(text, SAME_AS_NEW("old"), " AND ");
  for (int i = 0; i < text->skip->definition.listed_count; i++) {
    const struct bloom_column *column = &schema_status->base.columns[schema_status->listed[i]];
    if (column->is_generated)
      sqlite3_str_appendf(text->sql, " AND new.\"%w\" IS NOT NULL", column->name);
  }
  append_template(text, ") IS NOT 1 AND ");
}

/* For BEFORE UPDATE triggers, SQLite computes every generated column with NULL for each input that
 * none of them names. That would give wrong values, or fail the UPDATE. So this one names them and
 * never runs. Its list is not checked, as ADD COLUMN can make it fall short. */
static void write_inputs(const struct trigger_text *text) {
  const struct bloom_base *base = &text->skip->schema_status.base;
  append_template(text, "BEFORE UPDATE ON $b WHEN 0 BEGIN SELECT 0");
  for (int i = 0; i < base->count && text->is_whole; i++) {
    if (base->columns[i].is_input && !base->columns[i].is_generated)
      sqlite3_str_appendf(text->sql, ", new.\"%w\"", base->columns[i].name);
  }
  append_template(text, text->is_whole ? "; END" : "");
}

static void write_before_update(const struct trigger_text *text) {
  append_template(text, "BEFORE");
  write_if_changed(text);
  append_template(text, IN_A_ZONE REPORT("NULL", "NULL"));
}

static void write_after_update(const struct trigger_text *text) {
  append_template(text, "AFTER");
  write_if_changed(text);
  write_report_after(text);
}

/* A column that an authorizer hides reads as NULL before and after it is changed. */
static void write_before_null(const struct trigger_text *text) {
  append_template(text, "BEFORE UPDATE OF ");
  append_listed(text, "\"%w\"", ", ");
  append_template(text, " ON $b WHEN (");
  append_listed(text, "new.\"%w\" IS NULL", " OR ");
  append_template(text, ") AND " IN_A_ZONE REPORT("NULL", "NULL"));
}

#define UPKEEP_IF(condition)                                                                       \
  "INSERT INTO $x(bloom_command, bloom_text1, bloom_text2) "                                       \
  "SELECT '" BLOOM_UPKEEP "', new.id, new.size WHERE " condition "; "

/* Upkeep must not come between recording a row and writing it. Once the top rows are deleted,
 * SQLite chooses ids that zones have had, and the tail then starts there. No conflict clause would
 * do for NOT EXISTS: that of the outer statement overrides it. */
static void write_on_report(const struct trigger_text *text) {
  append_template(text, "INSTEAD OF INSERT ON $v BEGIN ");
  append_template(text, is_auto(text) ? UPKEEP_IF("new.size IS NULL") : "");
  append_template(
      text, "UPDATE $t SET start = CASE new.id WHEN -1 THEN new.next ELSE -9223372036854775808 END "
            "WHERE new.id = -1 AND new.next < start OR new.id IS NULL; "
            "UPDATE $t SET waiting = waiting + 1 WHERE new.id < start AND new.id <> -1 "
            "AND NOT EXISTS (SELECT 1 FROM $w WHERE id = new.id); "
            "INSERT INTO $w SELECT new.id WHERE changes(); ");
  append_template(text, is_auto(text) ? UPKEEP_IF("new.size IS NOT NULL") "END" : "END");
}

static void write_inbox(const struct trigger_text *text) {
  append_template(text, "AS SELECT 0 AS id, 0 AS next, 0 AS size WHERE 0");
}

/* In the order of their making. */
static const struct trigger_part {
  const char *type, *suffix;
  void (*write)(const struct trigger_text *text);
} trigger_parts[] = {
    {"VIEW", "inbox", write_inbox},
    {"TRIGGER", "on_report", write_on_report},
    {"TRIGGER", "before_insert", write_before_insert},
    {"TRIGGER", "after_insert", write_after_insert},
    {"TRIGGER", "before_update", write_before_update},
    {"TRIGGER", "after_update", write_after_update},
    {"TRIGGER", "before_null", write_before_null},
    {"TRIGGER", "inputs", write_inputs},
};
#define PARTS BLOOM_COUNT(trigger_parts)

/* Without a schema, this is the text that SQLite stores. */
static char *part_sql(struct trigger_text text, const struct trigger_part *part,
                      const char *schema) {
  text.sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(text.sql, schema ? "CREATE %s \"%w\"." : "CREATE %s ", part->type, schema);
  sqlite3_str_appendf(text.sql, "\"%w_%s\" ", text.stem, part->suffix);
  part->write(&text);
  return sqlite3_str_finish(text.sql);
}

int bloom_triggers_create(struct bloom_skip *skip, const char *name) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  int rc = SQLITE_OK;
  for (size_t i = 0; i < PARTS && rc == SQLITE_OK; i++) {
    char *sql = part_sql((struct trigger_text){NULL, skip, name, name, true}, &trigger_parts[i],
                         shadow->schema);
    rc = sql ? bloom_shadow_execute(shadow, "%s", sql) : SQLITE_NOMEM;
    sqlite3_free(sql);
  }
  return rc;
}

int bloom_triggers_drop(struct bloom_skip *skip) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  int rc = SQLITE_OK;
  for (size_t i = PARTS; i-- > 0 && rc == SQLITE_OK;)
    rc = bloom_shadow_execute(shadow, "DROP %s IF EXISTS \"%w\".\"%w_%s\"", trigger_parts[i].type,
                              shadow->schema, shadow->name, trigger_parts[i].suffix);
  return rc;
}

struct trigger_totals {
  char *expected[2 * PARTS];
  size_t found;
};

static int take_part(void *data, const char *const *fields) {
  struct trigger_totals *totals = data;
  for (size_t i = 0; i < BLOOM_COUNT(totals->expected); i++) {
    const char *expected = totals->expected[i];
    if (expected && sqlite3_strnicmp(fields[0], expected, (int)strlen(expected)) == 0) {
      totals->found++;
      break;
    }
  }
  return SQLITE_OK;
}

int bloom_triggers_check(struct bloom_skip *skip, const char *new_name, bool *are_there) {
  struct bloom_shadow *shadow = bloom_skip_shadow(skip);
  struct trigger_totals totals = {.found = 0};
  int rc = SQLITE_OK;
  for (size_t i = 0; i < (new_name ? 2 : 1) * PARTS; i++) {
    struct trigger_text text = {NULL, skip, shadow->name, i < PARTS ? shadow->name : new_name,
                                false};
    totals.expected[i] = part_sql(text, &trigger_parts[i % PARTS], NULL);
    rc = totals.expected[i] ? rc : SQLITE_NOMEM;
  }
  if (rc == SQLITE_OK)
    rc = bloom_ask_schema(shadow, take_part, &totals,
                          "SELECT sql FROM \"%w\".sqlite_master WHERE type IN ('trigger', 'view')",
                          shadow->schema);
  for (size_t i = 0; i < BLOOM_COUNT(totals.expected); i++)
    sqlite3_free(totals.expected[i]);
  *are_there = totals.found == PARTS;
  return rc;
}
