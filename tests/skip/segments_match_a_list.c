/* The store of segments, called directly and compared with a list of its rows, in shapes that SQL
 * would take too long to reach. The arguments are a first seed and a count. */
#define SQLITE_CORE
#include "support.h"

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "../../ext/core/elias_fano.c"
#include "../../ext/segments/blocks.c"
#include "../../ext/segments/integrity.c"
#include "../../ext/segments/merge.c"
#include "../../ext/segments/search.c"
#include "../../ext/segments/store.c"
#include "../../ext/segments/write.c"
#include "../../ext/vtab/shadow.c"
#include "../../ext/vtab/window.c"
/* NOLINTEND(bugprone-suspicious-include) */

#define MAX_ROWS 60000
#define STEPS 60

static const struct shape {
  const char *name;
  int keys_in_row, cell_rows;
  double fp;
  int64_t first_id; /* 0 for ids that end near the highest */
  int gap_bits;     /* of the widest gap between two ids */
  int batch;        /* the most rows that a step adds */
  uint64_t values;  /* that a row's first key has; its others are unique */
} shapes[] = {
    {"widest pairs", 16, 32, 1e-9, 1, 0, 2500, UINT64_MAX},
    {"a cell for each row", 16, 1, 1e-9, INT64_MIN, 47, 4000, UINT64_MAX},
    {"one key in every cell", 1, 1, 5e-6, -5000, 1, 4000, 1},
    {"five values, highest ids", 2, 7, 0.001, 0, 0, 1000, 5},
    {"two prefixes", 1, 1, 0.99, -(INT64_C(1) << 40), 30, 300, UINT64_MAX},
};

struct row {
  int64_t id;
  uint64_t value;
};

/* The store must name each of `rows` for each of its keys. */
struct model {
  const struct shape *shape;
  uint64_t seed, first_seed;
  struct bloom_shadow shadow;
  struct bloom_segments *store;
  uint64_t stamp;
  struct row *rows;
  size_t count;
  int64_t next_id;
  bool is_rewriting;
  int64_t rewrite_from, rewrite_end;
};

/* How often the runs came to what is hard to reach. */
static struct {
  int resumed_merges, cut_merges, unfinished_garbage, finished_rewrites, noticed_losses;
} reached;

#define EXPECT(model, condition)                                                                   \
  ((condition) ? (void)0                                                                           \
               : die("%s, seed %llu, line %d: %s failed: %s", (model)->shape->name,                \
                     (unsigned long long)(model)->first_seed, __LINE__, #condition,                \
                     (model)->shadow.why.text))
#define EXPECT_OK(model, call) EXPECT(model, (call) == SQLITE_OK)

static size_t below(struct model *model, size_t bound) {
  return (size_t)random_below(&model->seed, bound);
}

/* The first two of a few values have the lowest and the highest hash. */
static struct bloom_key key_of(const struct shape *shape, struct row row, int column) {
  uint64_t value = column == 0 ? row.value % shape->values : row.value + (uint64_t)column;
  return (struct bloom_key){value < 2 ? value - 1 : bloom_hash_integer((int64_t)value), 0};
}

static void add_row(struct model *model, struct row row, bool is_late) {
  struct bloom_key keys[16];
  size_t count = (size_t)model->shape->keys_in_row;
  for (size_t i = 0; i < count; i++)
    keys[i] = key_of(model->shape, row, (int)i);
  EXPECT_OK(model, bloom_segments_add(model->store, row.id, keys, count, is_late));
}

static uint64_t new_value(struct model *model) {
  below(model, 1);
  return bloom_hash_integer((int64_t)model->seed);
}

static void append_rows(struct model *model, size_t count) {
  for (; count > 0 && model->count < MAX_ROWS && model->next_id < INT64_MAX; count--) {
    struct row row = {model->next_id, new_value(model)};
    add_row(model, model->rows[model->count++] = row, false);
    model->next_id += INT64_C(1) << below(model, (size_t)model->shape->gap_bits + 1);
    if (below(model, 500) == 0)
      bloom_segments_end_cell(model->store);
  }
}

static void change_rows(struct model *model) {
  size_t stride = 1 + model->count / (1 + below(model, 400));
  for (size_t i = below(model, stride); i < model->count; i += stride) {
    model->rows[i].value = new_value(model);
    add_row(model, model->rows[i], true);
  }
}

static bool has_role(const struct model *model, enum bloom_segment_role role) {
  for (size_t i = 0; i < model->store->count; i++) {
    if (model->store->list[i].role == role)
      return true;
  }
  return false;
}

/* The ids that are cut off are used again. */
static void cut_top(struct model *model) {
  bool was_merging = has_role(model, BLOOM_MERGING);
  model->count -= 1 + below(model, 1 + model->count / (was_merging ? 3 : 20));
  model->next_id = model->rows[model->count].id;
  if (model->rewrite_end > model->next_id)
    model->rewrite_end = model->next_id;
  struct bloom_range kept =
      bloom_range_beyond(BLOOM_ALL_ROWIDS, (struct bloom_range){model->next_id, INT64_MAX}, true);
  EXPECT_OK(model, bloom_segments_keep_only(model->store, kept));
  reached.cut_merges += was_merging && !has_role(model, BLOOM_MERGING);
}

static void cut_bottom(struct model *model) {
  size_t cut = below(model, model->count);
  model->count -= cut;
  memmove(model->rows, model->rows + cut, model->count * sizeof *model->rows);
  EXPECT_OK(model, bloom_segments_keep_only(model->store,
                                            (struct bloom_range){model->rows[0].id, INT64_MAX}));
}

static void rewrite_some(struct model *model) {
  if (!model->is_rewriting) {
    EXPECT_OK(model, bloom_segments_retire_all(model->store));
    model->rewrite_from = INT64_MIN;
    model->rewrite_end = model->next_id;
  }
  size_t i = 0, left = 1 + below(model, model->count);
  for (; i < model->count && model->rows[i].id < model->rewrite_end && left > 0; i++) {
    if (model->rows[i].id < model->rewrite_from)
      continue;
    add_row(model, model->rows[i], false);
    model->rewrite_from = model->rows[i].id + 1;
    left--;
  }
  model->is_rewriting = left == 0;
  reached.finished_rewrites += !model->is_rewriting;
  bloom_segments_drop_retired(model->store,
                              model->is_rewriting ? model->rewrite_from - 1 : INT64_MAX);
}

/* Searching */

static int compare_keys(const void *a, const void *b) {
  uint64_t x = ((const struct bloom_key *)a)->hash, y = ((const struct bloom_key *)b)->hash;
  return (x > y) - (x < y);
}

static size_t first_row_from(const struct model *model, int64_t id) {
  size_t low = 0;
  for (size_t high = model->count; low < high;) {
    size_t middle = (low + high) / 2;
    if (model->rows[middle].id < id)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

struct search {
  int column;
  struct bloom_key keys[4];
  size_t key_count;
  struct bloom_range ids;
  bool is_descending;
  size_t max_spans;
  bool needs_all; /* the keys are those of one row, in its first columns */
};

static void compare_window(struct model *model, const struct search *search,
                           const struct bloom_window *window) {
  size_t span = 0;
  for (size_t i = first_row_from(model, window->ids.first);
       i < model->count && model->rows[i].id <= window->ids.last; i++) {
    struct row row = model->rows[i];
    while (span < window->count && window->spans[span].ids.last < row.id)
      span++;
    bool is_named = span < window->count && window->spans[span].ids.first <= row.id;
    struct bloom_key key = key_of(model->shape, row, search->column);
    bool matches = bsearch(&key, search->keys, search->key_count, sizeof key, compare_keys);
    for (size_t j = 0; j < search->key_count && search->needs_all; j++)
      matches =
          (j == 0 || matches) && key_of(model->shape, row, (int)j).hash == search->keys[j].hash;
    EXPECT(model, is_named || !matches);
  }
}

/* Goes through the range window by window. */
static int run_search(struct model *model, struct search *search) {
  struct bloom_window window = {0};
  int rc = SQLITE_OK;
  for (struct bloom_range left = search->ids; rc == SQLITE_OK && !bloom_range_is_empty(left);
       left = bloom_range_beyond(left, window.ids, search->is_descending)) {
    bloom_window_start(&window, left, search->is_descending, search->max_spans);
    rc = (search->needs_all ? bloom_segments_search_all : bloom_segments_search)(
        model->store, search->keys, search->key_count, &window);
    bloom_window_finish(&window);
    EXPECT(model, !bloom_range_is_empty(window.ids) &&
                      (search->is_descending ? window.ids.last == left.last
                                             : window.ids.first == left.first));
    if (rc == SQLITE_OK)
      compare_window(model, search, &window);
    search->max_spans += search->max_spans / 4;
  }
  sqlite3_free(window.spans);
  return rc;
}

static int search_at_random(struct model *model) {
  struct search search = {(int)below(model, (size_t)model->shape->keys_in_row),
                          .key_count = 1 + below(model, COUNT(search.keys)),
                          .ids = BLOOM_ALL_ROWIDS};
  search.is_descending = below(model, 2);
  search.max_spans = 4 + below(model, 8);
  for (size_t i = 0; i < search.key_count; i++) {
    struct row row = model->rows[below(model, model->count)];
    search.keys[i] = key_of(model->shape, row, search.column);
    if (below(model, 3) == 0)
      *(below(model, 2) ? &search.ids.first : &search.ids.last) = row.id;
  }
  search.needs_all = below(model, 3) == 0 && (int)search.key_count <= model->shape->keys_in_row;
  struct row sought = model->rows[below(model, model->count)];
  for (size_t i = 0; i < search.key_count && search.needs_all; i++)
    search.keys[i] = key_of(model->shape, sought, (int)i);
  if (!search.needs_all)
    qsort(search.keys, search.key_count, sizeof *search.keys, compare_keys);
  return run_search(model, &search);
}

/* One key of each row, and then one that no row has. */
static void expect_all_found(struct model *model) {
  static struct bloom_expected_key keys[MAX_ROWS];
  const struct bloom_expected_key *missing;
  for (size_t i = 0; i < model->count; i++) {
    int column = (int)below(model, (size_t)model->shape->keys_in_row);
    struct row row = model->rows[i];
    keys[i] = (struct bloom_expected_key){row.id, key_of(model->shape, row, column),
                                          model->is_rewriting && row.id >= model->rewrite_from &&
                                              row.id < model->rewrite_end};
  }
  struct bloom_expected_key *absent = NULL;
  if (model->shape->fp < 1e-5) {
    absent = &keys[model->count - 1];
    absent->key.hash = new_value(model);
  }
  EXPECT_OK(model, bloom_segments_find_missing(model->store, keys, model->count, &missing));
  EXPECT(model, missing == absent);
}

/* A block, or every block of a segment, is lost and then put back. */
static void lose_blocks(struct model *model) {
  sqlite3 *db = model->shadow.db;
  struct bloom_segment segment = model->store->list[below(model, model->store->count)];
  struct bloom_parameters ids = bloom_segment_blocks(&segment);
  bool loses_all = below(model, 2);
  /* Of a segment that was cut short, only the first block of cells is sure to be needed. */
  run_sql(db,
          "SAVEPOINT loss; DELETE FROM s_keyblocks WHERE id IN (SELECT id FROM s_keyblocks WHERE id"
          " BETWEEN %lld AND %lld ORDER BY id %% 1009 * %d %% 1013 LIMIT %d)",
          ids.integers[0], loses_all ? ids.integers[1] : bloom_segment_block_id(&segment, true, 0),
          1 + (int)below(model, 1000), loses_all ? -1 : 1);
  int expected = segment.role == BLOOM_GARBAGE ? SQLITE_OK : SQLITE_CORRUPT_VTAB;
  EXPECT(model, bloom_segments_check_integrity(model->store) == expected);
  for (int i = 0; i < 4; i++) {
    int rc = search_at_random(model);
    EXPECT(model, rc == SQLITE_OK || rc == expected);
    reached.noticed_losses += rc != SQLITE_OK;
  }
  run_sql(db, "ROLLBACK TO loss; RELEASE loss");
}

/* A whole run */

static void open_model(struct model *model, const struct shape *shape, uint64_t seed) {
  static struct row rows[MAX_ROWS];
  static char schema[] = "main", name[] = "s";
  *model = (struct model){
      shape, seed, seed, {open_database(":memory:"), schema, .name = name}, .rows = rows};
  model->next_id = shape->first_id ? shape->first_id : INT64_MAX - 8 * (int64_t)shape->batch;
  CHECK((model->store = bloom_segments_open(&model->shadow, "key")));
  EXPECT_OK(model,
            bloom_segments_reset(model->store, shape->keys_in_row, shape->cell_rows, shape->fp));
}

static void close_model(struct model *model) {
  bloom_segments_close(model->store);
  close_database(model->shadow.db);
}

static void take_step(struct model *model) {
  size_t step = model->count < 2 ? 0 : below(model, 40);
  if (step == 39)
    cut_bottom(model);
  else if (step >= 34 || (step >= 24 && has_role(model, BLOOM_MERGING)))
    cut_top(model);
  else if (step >= 33 || (step >= 20 && model->is_rewriting))
    rewrite_some(model);
  else if (step >= 28)
    change_rows(model);
  else
    append_rows(model, 1 + below(model, (size_t)model->shape->batch));
  bool was_merging = has_role(model, BLOOM_MERGING);
  EXPECT_OK(model, bloom_segments_save(model->store, below(model, 30) > 0, &model->stamp));
  reached.resumed_merges += was_merging;
  reached.unfinished_garbage += has_role(model, BLOOM_GARBAGE);
}

static void run_model(const struct shape *shape, uint64_t seed) {
  struct model model;
  open_model(&model, shape, seed);
  for (int step = 1; step <= STEPS; step++) {
    take_step(&model);
    if (below(&model, 2)) {
      bloom_segments_close(model.store);
      CHECK((model.store = bloom_segments_open(&model.shadow, "key")));
    }
    EXPECT_OK(&model, bloom_segments_load(model.store, model.stamp));
    EXPECT_OK(&model, bloom_segments_check_integrity(model.store));
    if (model.count == 0)
      continue;
    for (int i = 0; i < 4; i++)
      EXPECT_OK(&model, search_at_random(&model));
    if (step % 6 == 0) {
      expect_all_found(&model);
      lose_blocks(&model);
    }
  }
  /* All the space comes back. */
  EXPECT_OK(&model, bloom_segments_keep_only(model.store, BLOOM_NO_ROWIDS));
  EXPECT_OK(&model, bloom_segments_save(model.store, false, &model.stamp));
  EXPECT(&model, query_integer(model.shadow.db, "SELECT count(*) FROM s_keyblocks") == 1);
  close_model(&model);
}

/* Searches for absent keys, enough of them to name about 1,000 cells. */
static void expect_rate(int keys_in_row, int cell_rows, double fp) {
  const struct shape shape = {"rate", keys_in_row, cell_rows, fp, 1, 0, 0, UINT64_MAX};
  struct model model;
  struct bloom_window window = {0};
  open_model(&model, &shape, 1);
  while (model.count < MAX_ROWS / (size_t)keys_in_row) {
    append_rows(&model, 1024);
    EXPECT_OK(&model, bloom_segments_save(model.store, true, &model.stamp));
  }
  double searches = ceil(1000.0 * cell_rows / (fp * (double)model.count)), rows = 0;
  for (int i = 0; i < (int)searches; i++) {
    struct bloom_key key = {new_value(&model), 0};
    bloom_window_start(&window, BLOOM_ALL_ROWIDS, false, MAX_ROWS);
    EXPECT_OK(&model, bloom_segments_search(model.store, &key, 1, &window));
    for (size_t j = 0; j < window.count; j++)
      rows += (double)(window.spans[j].ids.last - window.spans[j].ids.first + 1);
  }
  double share = rows / searches / (double)model.count;
  if (share < 0.8 * fp || share > 1.15 * fp)
    die("at fp=%g, with %d keys in a row, %g of the rows were named", fp, keys_in_row, share);
  sqlite3_free(window.spans);
  close_model(&model);
}

/* Few rows with very many keys lie between many rows with one, so that no neighbours are alike. */
static void expect_few_segments(void) {
  static struct bloom_key keys[12000];
  struct model model;
  open_model(&model, &shapes[0], 1);
  for (int step = 0; step < 160; step++) {
    bool is_large = step % 4 > 0;
    for (size_t i = 0; i < COUNT(keys); i++)
      keys[i].hash = new_value(&model);
    for (int row = 0; row < (is_large ? 1 : 300); row++)
      EXPECT_OK(&model, bloom_segments_add(model.store, model.next_id++, keys + row,
                                           is_large ? COUNT(keys) : 1, false));
    EXPECT_OK(&model, bloom_segments_save(model.store, true, &model.stamp));
    EXPECT(&model, bloom_segments_blocks_per_search(model.store) <= 64);
  }
  EXPECT_OK(&model, bloom_segments_check_integrity(model.store));
  close_model(&model);
}

int main(int argc, char **argv) {
  uint64_t first = argc > 2 ? strtoull(argv[1], NULL, 10) : 1;
  uint64_t count = argc > 2 ? strtoull(argv[2], NULL, 10) : 2;
  for (uint64_t seed = first; seed < first + count; seed++) {
    for (size_t i = 0; i < COUNT(shapes); i++)
      run_model(&shapes[i], seed);
  }
  CHECK(reached.resumed_merges > 0 && reached.cut_merges > 0 && reached.unfinished_garbage > 0 &&
        reached.finished_rewrites > 0 && reached.noticed_losses > 0);
  expect_few_segments();
  expect_rate(1, 32, 2e-5);
  expect_rate(1, 1, 5e-6);
  expect_rate(16, 32, 0.001);
  expect_rate(3, 4, 0.05);
  return 0;
}
