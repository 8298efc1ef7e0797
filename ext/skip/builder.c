#include "builder.h"

#include "grams.h"
#include "keys.h"

/* A search needs all of its grams to pass, so each may pass often. With these many hashes and half
 * of the bits set, a gram takes 4.3 or 2.9 bits. */
#define FEW_GRAMS_HASHES 3U
#define MANY_GRAMS_HASHES 2U
#define FEW_GRAMS_A_ROW 16

/* Grams are counted a piece of text at a time. Past the limit, which only a huge value reaches,
 * they go straight into a filter of a fixed size. */
#define TEXT_PIECE ((size_t)4096)
#define MOST_KEPT_GRAMS ((size_t)600000)
#define SPILLED_SHAPE ((struct bloom_shape){UINT64_C(1) << 25, MANY_GRAMS_HASHES})

static int take_with_range(struct bloom_skip *skip, sqlite3_str *sql, struct bloom_range ids,
                           sqlite3_stmt **statement) {
  int rc = bloom_statement_take(&skip->statements, sql, statement);
  if (rc == SQLITE_OK)
    bloom_bind_range(*statement, ids);
  return rc;
}

static void append_id_range(struct bloom_skip *skip, sqlite3_str *sql) {
  const struct bloom_base *base = &skip->survey.base;
  sqlite3_str_appendf(sql, " FROM \"%w\".\"%w\" t NOT INDEXED WHERE t.\"%w\" BETWEEN ?1 AND ?2",
                      bloom_skip_shadow(skip)->schema, base->name, bloom_base_id(base));
}

/* An authorizer can make a column read as NULL, and filters built so would lose its rows for every
 * connection. SQLite then names the result by its text, as it does any that is not a column. */
static int refuse_hidden_columns(struct bloom_skip *skip, sqlite3_stmt *scan) {
  bool is_column[1 + BLOOM_MOST_LISTED];
  for (int i = 0; i <= skip->definition.listed_count; i++) {
    const char *name = sqlite3_column_name(scan, i);
    if (!name)
      return SQLITE_NOMEM;
    is_column[i] = strncmp(name, "t.\"", 3) != 0;
    if (is_column[0] && !is_column[i])
      return bloom_shadow_fail(bloom_skip_shadow(skip), SQLITE_AUTH,
                               "the authorizer hides a listed column of %!.40s",
                               skip->survey.base.name);
  }
  return SQLITE_OK;
}

int bloom_listed_scan(struct bloom_skip *skip, struct bloom_range ids, sqlite3_stmt **scan) {
  const struct bloom_survey *survey = &skip->survey;
  BLOOM_ASSERT(survey->unfit.text[0] == '\0');
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(sql, "SELECT t.\"%w\"", bloom_base_id(&survey->base));
  for (int i = 0; i < skip->definition.listed_count; i++)
    sqlite3_str_appendf(sql, ", t.\"%w\"", survey->base.columns[survey->listed[i]].name);
  append_id_range(skip, sql);
  sqlite3_str_appendall(sql, " ORDER BY 1");
  int rc = take_with_range(skip, sql, (struct bloom_range){1, 0}, scan);
  /* A statement that was kept meets a new authorizer only when it runs. */
  if (rc == SQLITE_OK && (rc = bloom_statement_step(bloom_skip_shadow(skip), *scan)) == SQLITE_DONE)
    rc = refuse_hidden_columns(skip, *scan);
  if (rc == SQLITE_OK) {
    sqlite3_reset(*scan);
    bloom_bind_range(*scan, ids);
  }
  return rc;
}

int bloom_count_rows(struct bloom_skip *skip, struct bloom_range ids, int64_t most,
                     int64_t *count) {
  bool needs_limit = (uint64_t)ids.last - (uint64_t)ids.first >= (uint64_t)most;
  sqlite3_stmt *statement;
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendall(sql, needs_limit ? "SELECT count(*) FROM (SELECT 1" : "SELECT count(*)");
  append_id_range(skip, sql);
  sqlite3_str_appendall(sql, needs_limit ? " LIMIT ?3)" : "");
  int rc = take_with_range(skip, sql, ids, &statement);
  if (rc == SQLITE_OK && needs_limit)
    sqlite3_bind_int64(statement, 3, most);
  if (rc == SQLITE_OK)
    rc = bloom_statement_step(bloom_skip_shadow(skip), statement);
  *count = rc == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
  bloom_statement_give_back(&skip->statements, statement);
  return rc == SQLITE_ROW || rc == SQLITE_DONE ? SQLITE_OK : rc;
}

static uint8_t *blank_filter(struct bloom_shape shape) {
  uint8_t *filter = sqlite3_malloc64(bloom_filter_size(shape));
  if (filter)
    memset(filter, 0, (size_t)bloom_filter_size(shape));
  return filter;
}

static bool make_room_for_keys(struct bloom_builder *builder) {
  const struct bloom_skip *skip = builder->skip;
  size_t count = (size_t)skip->definition.key_count;
  if (builder->hash_count + count <= builder->hash_capacity)
    return true;
  size_t capacity = builder->hash_capacity + (size_t)skip->definition.zone_rows * count;
  uint64_t *hashes = sqlite3_realloc64(builder->hashes, capacity * sizeof *hashes);
  if (!hashes)
    return false;
  builder->hashes = hashes;
  builder->hash_capacity = capacity;
  for (size_t slot = 0; slot < count; slot++)
    builder->rules[slot] = bloom_column_rule(&skip->survey.base.columns[skip->survey.listed[slot]]);
  return true;
}

static bool add_row_keys(struct bloom_builder *builder, sqlite3_stmt *scan) {
  if (!make_room_for_keys(builder))
    return false;
  for (int slot = 0; slot < builder->skip->definition.key_count; slot++) {
    struct bloom_value value;
    if (!bloom_read_value(sqlite3_column_value(scan, 1 + slot), &value))
      return false;
    struct bloom_key key = bloom_column_key(&value, slot, builder->rules[slot]);
    builder->flags[BLOOM_KEY_STORE] |= key.flags;
    builder->hashes[builder->hash_count++] = key.hash;
  }
  return true;
}

/* Empties the set into a filter. The grams are packed first, as free slots cannot be predicted. */
static void move_grams(struct bloom_distinct *grams, uint8_t *filter, struct bloom_shape shape) {
  size_t count = 0;
  for (size_t i = 0; i < grams->capacity; i++) {
    uint32_t gram = grams->slots[i];
    grams->slots[count] = gram;
    count += gram != 0;
  }
  for (size_t i = 0; i < count; i++) {
    uint64_t hash = bloom_gram_hash(grams->slots[i]);
    bloom_set(filter + BLOOM_HEADER_SIZE, shape, hash, hash);
  }
  bloom_distinct_clear(grams);
}

static bool make_room_for_grams(struct bloom_builder *builder, size_t more) {
  struct bloom_distinct *grams = &builder->grams;
  if (grams->count > MOST_KEPT_GRAMS) {
    if (!builder->spilled && (builder->spilled = blank_filter(SPILLED_SHAPE)) == NULL)
      return false;
    move_grams(grams, builder->spilled, SPILLED_SHAPE);
  }
  return bloom_distinct_reserve(grams, more + (grams->slots ? 0 : builder->skip->last_grams));
}

static bool add_text_grams(struct bloom_builder *builder, const uint8_t *text, size_t size) {
  uint32_t gram = 0;
  size_t at = 0;
  for (; at < BLOOM_GRAM_SIZE - 1 && at < size; at++)
    gram = bloom_next_gram(gram, text[at]);
  while (at < size) {
    size_t end = size - at < TEXT_PIECE ? size : at + TEXT_PIECE;
    if (!make_room_for_grams(builder, end - at))
      return false;
    struct bloom_distinct grams = builder->grams; /* a copy stays in registers */
    for (; at < end; at++) {
      gram = bloom_next_gram(gram, text[at]);
      bloom_distinct_add(&grams, gram);
    }
    builder->grams = grams;
  }
  return true;
}

static bool add_row_text(struct bloom_builder *builder, sqlite3_value *column) {
  int type = sqlite3_value_type(column);
  struct bloom_value text;
  if (type == SQLITE_FLOAT)
    builder->flags[BLOOM_TEXT_STORE] |= BLOOM_HOLDS_REAL;
  if (type == SQLITE_FLOAT || type == SQLITE_NULL)
    return true;
  if (!bloom_read_typed(column, SQLITE_TEXT, &text))
    return false;
  if (!bloom_is_regular(text.bytes, text.size))
    builder->flags[BLOOM_TEXT_STORE] |= BLOOM_HOLDS_IRREGULAR;
  builder->zone.text_bytes += (int64_t)text.size;
  return add_text_grams(builder, text.bytes, text.size);
}

/* We are called inside a statement, so we hold the mutex that a column's value needs. */
int bloom_builder_add(struct bloom_builder *builder, sqlite3_stmt *scan) {
  const struct bloom_definition *definition = &builder->skip->definition;
  struct bloom_zone *zone = &builder->zone;
  sqlite3_value *id = sqlite3_column_value(scan, 0);
  if (sqlite3_value_type(id) != SQLITE_INTEGER)
    return bloom_shadow_fail(bloom_skip_shadow(builder->skip), SQLITE_AUTH,
                             "the authorizer hides the ids of %!.40s",
                             builder->skip->survey.base.name);
  zone->last = sqlite3_value_int64(id);
  if (zone->rows++ == 0)
    zone->first = zone->last;
  bool added = add_row_keys(builder, scan) &&
               (!bloom_has_substrings(definition) ||
                add_row_text(builder, sqlite3_column_value(scan, definition->listed_count)));
  return added ? SQLITE_OK : SQLITE_NOMEM;
}

/* Hashes that share 32 bits are too few to matter for the size. */
static uint8_t *make_key_filter(struct bloom_builder *builder) {
  struct bloom_header header = {.collation = BLOOM_BINARY,
                                .flags = builder->flags[BLOOM_KEY_STORE],
                                .fp = bloom_rate_from_real(builder->skip->definition.fp)};
  if (!bloom_distinct_reserve(&builder->keys, builder->hash_count))
    return NULL;
  for (size_t i = 0; i < builder->hash_count; i++)
    bloom_distinct_add(&builder->keys, (uint32_t)builder->hashes[i]);
  header.n = builder->keys.count;
  bloom_distinct_clear(&builder->keys);
  header.shape = bloom_shape_for_rate(header.n, header.fp);
  uint8_t *filter = blank_filter(header.shape);
  if (!filter)
    return NULL;
  for (size_t i = 0; i < builder->hash_count; i++)
    bloom_set(filter + BLOOM_HEADER_SIZE, header.shape, builder->hashes[i], builder->hashes[i]);
  bloom_seal(filter, &header);
  return filter;
}

/* Text with many grams a row, such as ids, would make large filters, and is told apart by fewer
 * of them. A small filter is never under 512 bits, as it costs its header anyway. */
static struct bloom_shape shape_for_grams(size_t grams, int64_t rows) {
  const uint64_t fewest_words = 8;
  unsigned hashes = grams <= (size_t)rows * FEW_GRAMS_A_ROW ? FEW_GRAMS_HASHES : MANY_GRAMS_HASHES;
  uint64_t words = (uint64_t)grams * hashes * 1443 / 1000 / BLOOM_WORD_BITS + 1; /* 1 / ln 2 */
  return (struct bloom_shape){(words < fewest_words ? fewest_words : words) * BLOOM_WORD_BITS,
                              hashes};
}

static uint8_t *make_text_filter(struct bloom_builder *builder) {
  struct bloom_header header = {
      .shape = builder->spilled ? SPILLED_SHAPE
                                : shape_for_grams(builder->grams.count, builder->zone.rows),
      .collation = BLOOM_BINARY,
      .flags = builder->flags[BLOOM_TEXT_STORE]};
  uint8_t *filter = builder->spilled ? builder->spilled : blank_filter(header.shape);
  builder->spilled = NULL;
  builder->skip->last_grams = builder->grams.count;
  if (filter) {
    move_grams(&builder->grams, filter, header.shape);
    bloom_seal(filter, &header);
  }
  /* Each zone pays for every slot, so the room that one large zone needed is given up. */
  if (builder->grams.capacity > 16 * (builder->skip->last_grams + TEXT_PIECE)) {
    sqlite3_free(builder->grams.slots);
    builder->grams = (struct bloom_distinct){0};
  }
  return filter;
}

int bloom_builder_finish(struct bloom_builder *builder) {
  struct bloom_skip *skip = builder->skip;
  uint8_t *filters[BLOOM_SKIP_STORES] = {NULL};
  int rc = SQLITE_OK;
  for (int i = 0; i < BLOOM_SKIP_STORES; i++) {
    if (skip->stores[i])
      filters[i] = i == BLOOM_KEY_STORE ? make_key_filter(builder) : make_text_filter(builder);
    rc = skip->stores[i] && !filters[i] ? SQLITE_NOMEM : rc;
  }
  if (rc == SQLITE_OK)
    rc = bloom_zone_write(skip, &builder->zone, filters);
  for (int i = 0; i < BLOOM_SKIP_STORES; i++) {
    sqlite3_free(filters[i]);
    builder->flags[i] = 0;
  }
  builder->zone = (struct bloom_zone){0};
  builder->hash_count = 0;
  return rc;
}

void bloom_builder_free(struct bloom_builder *builder) {
  sqlite3_free(builder->hashes);
  sqlite3_free(builder->keys.slots);
  sqlite3_free(builder->grams.slots);
  sqlite3_free(builder->spilled);
}
