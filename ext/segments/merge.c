/* Merging neighbouring segments into one, so that a search has few to read.
 *
 * The output's cells are the inputs' cells, one input after another. Its pairs are theirs, in
 * order, with the cells renumbered. A large merge stops after a block and goes on at the next save.
 * Its inputs stay in use until it is finished, so it can be given up at any time. */
#include "blocks.h"

#define MAX_MERGE_INPUTS 8U
/* A merge must make a segment nearly this many times larger than any input. A higher number copies
 * each pair fewer times, and leaves more segments. */
#define MERGE_GROWTH 4U
/* Below this many cells' worth of rows, a merge costs less than having one more segment, unless
 * the rows have very many keys. */
#define ALWAYS_MERGED_CELLS 8U
#define ALWAYS_MERGED_BYTES 32768
/* Rows of very uneven size can leave no run that grows enough. Past this many neighbours that could
 * be merged, the smallest two are. */
#define MAX_UNMERGED_NEIGHBOURS 48U
/* A segment's size must fit its 32 bits in the manifest. */
#define MAX_MERGE_BYTES (INT64_C(1) << 30)
/* A segment has at most this share of the rows. So a merge needs little extra space, and space
 * comes back steadily when the oldest rows are deleted. */
#define SEGMENTS_IN_STORE 3U
#define MIN_ROW_LIMIT_CELLS INT64_C(256)

/* What a bounded save does: bytes of the one long merge, of the short ones, and blocks deleted. */
#define LONG_MERGE_STEP_BYTES (INT64_C(256) * 1024)
#define SHORT_MERGES_BYTES (INT64_C(512) * 1024)
#define GARBAGE_STEP_BLOCKS 256
/* That keeps up with rows of the usual size. For larger ones it does a step more for so many bytes.
 */
#define EXCESS_BYTES_FOR_STEP (INT64_C(32) * 1024)

struct merge_input {
  struct bloom_segment_reader reader;
  uint32_t cell_offset;
  uint64_t next; /* the number in this input from which its next block is read */
  bool is_read;  /* to its end */
  unsigned at, count;
};

struct segment_merge {
  struct bloom_segments *store;
  struct bloom_segment output;
  uint32_t next_cell;
  uint64_t next_pair;
  bool is_finished;
  unsigned input_count;
  struct merge_input *inputs;
  uint64_t *pairs; /* the output's next ones */
};

/* Consecutive entries of the manifest. */
struct segment_run {
  size_t first, count;
  int64_t bytes;
};

static int copy_cell_block(struct segment_merge *merge) {
  struct bloom_range cells[BLOOM_BLOCK_CELLS];
  uint32_t count = bloom_cells_in_block(&merge->output, merge->next_cell);
  struct merge_input *input = merge->inputs;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t cell = merge->next_cell + i;
    while (cell - input->cell_offset >= input->reader.segment->cells)
      input++;
    int rc = bloom_read_cell(&input->reader, cell - input->cell_offset, &cells[i]);
    if (rc != SQLITE_OK)
      return rc;
  }
  merge->next_cell += count;
  return bloom_write_cells(merge->store, &merge->output, merge->next_cell - count, cells);
}

/* Reads an input's next block, as pairs of the output. Leaves none only at the input's end. */
static int refill_merge_input(const struct segment_merge *merge, struct merge_input *input) {
  const struct bloom_segment *segment = input->reader.segment;
  const unsigned from_bits = segment->cell_bits;
  const unsigned to_bits = merge->output.cell_bits;
  const uint64_t cells = segment->cells;
  const uint64_t offset = input->cell_offset;
  const uint64_t lowest = merge->next_pair;
  uint64_t *pairs = input->reader.pairs;
  unsigned kept = 0;
  while (kept == 0 && !input->is_read) {
    unsigned count;
    int rc = bloom_read_pairs(&input->reader, input->next, input->next,
                              (merge->store->prefixes << from_bits) - 1, &count);
    if (rc != SQLITE_OK)
      return rc;
    input->next = input->reader.last + 1;
    input->is_read = input->next == 0;
    for (unsigned i = 0; i < count; i++) {
      uint64_t cell = pairs[i] & ((UINT64_C(1) << from_bits) - 1);
      uint64_t pair = pairs[i] >> from_bits << to_bits | (cell + offset);
      pairs[kept] = pair;
      kept += cell < cells && pair >= lowest;
    }
  }
  input->at = 0;
  input->count = kept;
  return SQLITE_OK;
}

/* Takes the lowest pairs of all inputs until the output has a block's worth or they run out. */
static int gather_pairs(struct segment_merge *merge, size_t *count) {
  uint64_t heads[MAX_MERGE_INPUTS];
  const unsigned inputs = merge->input_count;
  for (unsigned i = 0; i < MAX_MERGE_INPUTS; i++) {
    const struct merge_input *input = &merge->inputs[i < inputs ? i : 0];
    heads[i] = i < inputs && input->at < input->count ? input->reader.pairs[input->at] : UINT64_MAX;
  }
  size_t gathered = *count;
  for (; gathered < BLOOM_MAX_BLOCK_PAIRS; gathered++) {
    uint64_t lowest = heads[0];
    unsigned from = 0;
    for (unsigned i = 1; i < inputs; i++) {
      from = heads[i] < lowest ? i : from;
      lowest = heads[i] < lowest ? heads[i] : lowest;
    }
    if (lowest == UINT64_MAX)
      break;
    merge->pairs[gathered] = lowest;
    struct merge_input *input = &merge->inputs[from];
    int rc = ++input->at < input->count ? SQLITE_OK : refill_merge_input(merge, input);
    if (rc != SQLITE_OK)
      return rc;
    heads[from] = input->count > 0 ? input->reader.pairs[input->at] : UINT64_MAX;
  }
  *count = gathered;
  return SQLITE_OK;
}

static int merge_pairs(struct segment_merge *merge, int64_t stop_at_bytes) {
  int rc = SQLITE_OK;
  for (unsigned i = 0; i < merge->input_count && rc == SQLITE_OK; i++) {
    struct merge_input *input = &merge->inputs[i];
    input->next = merge->next_pair >> merge->output.cell_bits << input->reader.segment->cell_bits;
    rc = refill_merge_input(merge, input);
  }
  size_t count = 0;
  while (rc == SQLITE_OK && !merge->is_finished && merge->output.bytes < stop_at_bytes &&
         (rc = gather_pairs(merge, &count)) == SQLITE_OK) {
    size_t taken;
    rc = bloom_write_pairs(merge->store, &merge->output, merge->pairs, count,
                           count < BLOOM_MAX_BLOCK_PAIRS, &merge->next_pair, &taken);
    merge->is_finished = merge->next_pair == 0;
    count -= taken;
    memmove(merge->pairs, merge->pairs + taken, count * sizeof *merge->pairs);
  }
  return rc;
}

/* Writes about `max_bytes` more of the output. */
static int advance_merge(struct segment_merge *merge, const size_t *inputs, int64_t max_bytes) {
  int64_t stop_at_bytes = merge->output.bytes + max_bytes;
  merge->inputs = sqlite3_malloc64(merge->input_count * sizeof *merge->inputs);
  merge->pairs = sqlite3_malloc64(BLOOM_MAX_BLOCK_PAIRS * sizeof *merge->pairs);
  int rc = merge->inputs && merge->pairs ? SQLITE_OK : SQLITE_NOMEM;
  for (uint32_t i = 0, offset = 0; i < merge->input_count && rc == SQLITE_OK; i++) {
    struct merge_input *input = &merge->inputs[i];
    bloom_reader_start(&input->reader, merge->store, &merge->store->list[inputs[i]]);
    input->cell_offset = offset;
    input->is_read = false;
    offset += input->reader.segment->cells;
  }
  while (rc == SQLITE_OK && merge->next_cell < merge->output.cells &&
         merge->output.bytes < stop_at_bytes)
    rc = copy_cell_block(merge);
  if (rc == SQLITE_OK && merge->next_cell == merge->output.cells)
    rc = merge_pairs(merge, stop_at_bytes);
  sqlite3_free(merge->inputs);
  sqlite3_free(merge->pairs);
  return rc;
}

/* Everything about the output that follows from its inputs. */
static struct bloom_segment describe_output(const struct bloom_segments *store,
                                            const size_t *inputs, unsigned count) {
  struct bloom_segment output = {.ids = BLOOM_NO_ROWIDS, .role = store->list[inputs[0]].role};
  for (unsigned i = 0; i < count; i++) {
    const struct bloom_segment *input = &store->list[inputs[i]];
    output.ids = bloom_range_hull(output.ids, input->ids);
    output.salt = bloom_hash_integer((int64_t)(output.salt + input->salt + input->cells)) ^
                  (uint64_t)input->ids.last;
    output.flags |= input->flags;
    output.rows += input->rows;
    output.cells += input->cells;
  }
  output.cell_bits = (uint8_t)bloom_bits_for(output.cells);
  return output;
}

/* A finished output takes the place of its first input, which keeps late segments in order of age.
 */
static int end_merge_step(struct segment_merge *merge, const size_t *inputs) {
  struct bloom_segments *store = merge->store;
  for (unsigned i = 0; i < merge->input_count; i++) {
    store->list[inputs[i]].is_merge_input = !merge->is_finished;
    if (merge->is_finished)
      store->list[inputs[i]].role = BLOOM_GARBAGE;
  }
  if (merge->is_finished) {
    struct bloom_segment displaced = store->list[inputs[0]];
    store->list[inputs[0]] = merge->output;
    return bloom_segment_insert(store, displaced);
  }
  store->next_cell = merge->next_cell;
  store->next_pair = merge->next_pair;
  merge->output.role = BLOOM_MERGING;
  return bloom_segment_insert(store, merge->output);
}

static int start_merge(struct bloom_segments *store, struct segment_run run, int64_t max_bytes) {
  size_t inputs[MAX_MERGE_INPUTS] = {run.first};
  for (size_t i = 1; i < run.count; i++)
    inputs[i] = run.first + i;
  struct segment_merge merge = {store, describe_output(store, inputs, (unsigned)run.count),
                                .input_count = (unsigned)run.count};
  int rc = bloom_segment_take_slot(store, &merge.output);
  if (rc == SQLITE_OK)
    rc = advance_merge(&merge, inputs, max_bytes);
  return rc == SQLITE_OK ? end_merge_step(&merge, inputs) : rc;
}

static struct bloom_segment *unfinished_output(struct bloom_segments *store) {
  for (size_t i = 0; i < store->count; i++) {
    if (store->list[i].role == BLOOM_MERGING)
      return &store->list[i];
  }
  return NULL;
}

static bool is_in_merge_order(const struct bloom_segment *a, const struct bloom_segment *b) {
  return a->role == b->role && (a->role != BLOOM_ORDERED || a->ids.last < b->ids.first);
}

/* Sets up the unfinished merge as it was left. */
static int recall_merge(struct bloom_segments *store, const struct bloom_segment *unfinished,
                        struct segment_merge *merge, size_t *inputs) {
  *merge =
      (struct segment_merge){store, .next_cell = store->next_cell, .next_pair = store->next_pair};
  for (size_t i = 0; i < store->count && merge->input_count < MAX_MERGE_INPUTS; i++) {
    if (store->list[i].is_merge_input && bloom_segment_is_searched(&store->list[i]))
      inputs[merge->input_count++] = i;
  }
  bool are_in_order = true;
  for (unsigned i = 1; i < merge->input_count; i++)
    are_in_order &= is_in_merge_order(&store->list[inputs[i - 1]], &store->list[inputs[i]]);
  if (merge->input_count > 1 && are_in_order)
    merge->output = describe_output(store, inputs, merge->input_count);
  uint32_t cells = merge->output.cells;
  bool is_between_blocks = merge->next_cell == cells ||
                           (merge->next_cell < cells && merge->next_cell % BLOOM_BLOCK_CELLS == 0 &&
                            merge->next_pair == 0);
  if (cells != unfinished->cells || merge->output.salt != unfinished->salt || !is_between_blocks)
    return bloom_segments_damaged(store, "belongs to a merge that has lost its inputs");
  merge->output.slot = unfinished->slot;
  merge->output.bytes = unfinished->bytes;
  return SQLITE_OK;
}

int bloom_segments_check_merge(struct bloom_segments *store) {
  const struct bloom_segment *unfinished = unfinished_output(store);
  struct segment_merge merge;
  size_t inputs[MAX_MERGE_INPUTS];
  return unfinished ? recall_merge(store, unfinished, &merge, inputs) : SQLITE_OK;
}

/* The output leaves the manifest, and the end of the step puts it back. The inputs are listed
 * before it, so they keep their places. */
static int resume_merge(struct bloom_segments *store, struct bloom_segment *unfinished,
                        int64_t max_bytes) {
  struct segment_merge merge;
  size_t inputs[MAX_MERGE_INPUTS] = {0};
  int rc = recall_merge(store, unfinished, &merge, inputs);
  if (rc != SQLITE_OK)
    return rc;
  store->count--;
  memmove(unfinished, unfinished + 1,
          (size_t)(store->list + store->count - unfinished) * sizeof *unfinished);
  rc = advance_merge(&merge, inputs, max_bytes);
  return rc == SQLITE_OK ? end_merge_step(&merge, inputs) : rc;
}

void bloom_segment_leave_merge(struct bloom_segments *store, const struct bloom_segment *segment) {
  if (!segment->is_merge_input)
    return;
  for (size_t i = 0; i < store->count; i++) {
    store->list[i].is_merge_input = false;
    if (store->list[i].role == BLOOM_MERGING)
      store->list[i].role = BLOOM_GARBAGE;
  }
}

/* Choosing what to merge */

struct merge_limits {
  int64_t max_rows, max_bytes;
  /* While a rewrite is under way it fills the ids up to here, so no segment may span that gap. */
  int64_t retired_until;
};

static struct merge_limits merge_limits_of(const struct bloom_segments *store, int64_t max_bytes) {
  struct merge_limits limits = {0, max_bytes < MAX_MERGE_BYTES ? max_bytes : MAX_MERGE_BYTES,
                                INT64_MAX};
  for (const struct bloom_segment *it = store->list; it < store->list + store->count; it++) {
    if (it->role != BLOOM_ORDERED)
      break;
    if (!it->is_retired)
      limits.max_rows += it->rows;
    else if (limits.retired_until == INT64_MAX || it->ids.last > limits.retired_until)
      limits.retired_until = it->ids.last;
  }
  limits.max_rows = limits.max_rows / SEGMENTS_IN_STORE + MIN_ROW_LIMIT_CELLS * store->cell_rows;
  return limits;
}

static bool can_merge(const struct bloom_segment *segment) {
  return bloom_segment_is_searched(segment) && !segment->is_retired && !segment->is_merge_input;
}

static bool can_follow(const struct bloom_segment *before, const struct bloom_segment *segment,
                       const struct merge_limits *limits) {
  return is_in_merge_order(before, segment) &&
         (segment->role != BLOOM_ORDERED || before->ids.last > limits->retired_until ||
          segment->ids.first <= limits->retired_until);
}

static bool fits_limits(int64_t rows, int64_t cells, int64_t bytes,
                        const struct merge_limits *limits) {
  return rows <= limits->max_rows && cells <= BLOOM_MAX_CELLS && bytes <= limits->max_bytes;
}

/* The longest run from `first` on that is worth merging. It has no segments if there is none. */
static struct segment_run run_from(const struct bloom_segments *store, size_t first,
                                   const struct merge_limits *limits) {
  struct segment_run best = {first, 0, 0};
  int64_t rows = 0;
  int64_t cells = 0;
  int64_t bytes = 0;
  int64_t largest = 0;
  for (size_t count = 1; count <= MAX_MERGE_INPUTS && first + count <= store->count; count++) {
    const struct bloom_segment *segment = &store->list[first + count - 1];
    rows += segment->rows;
    cells += segment->cells;
    bytes += segment->bytes;
    largest = segment->rows > largest ? segment->rows : largest;
    if (!can_merge(segment) || (count > 1 && !can_follow(segment - 1, segment, limits)) ||
        !fits_limits(rows, cells, bytes, limits))
      break;
    /* Near either limit there is no room for the full growth, and half of it will do. */
    bool is_near_limit =
        2 * rows > limits->max_rows || 2 * cells > BLOOM_MAX_CELLS || 2 * bytes > MAX_MERGE_BYTES;
    int64_t growth = is_near_limit ? MERGE_GROWTH / 2 : MERGE_GROWTH;
    if (count > 1 &&
        (rows >= largest * growth - largest / 2 ||
         (rows <= (int64_t)ALWAYS_MERGED_CELLS * store->cell_rows && bytes <= ALWAYS_MERGED_BYTES)))
      best = (struct segment_run){first, count, bytes};
  }
  return best;
}

/* Finds the smallest two neighbours, if the store has too many that could be merged. */
static bool find_crowded_run(const struct bloom_segments *store, const struct merge_limits *limits,
                             struct segment_run *run) {
  size_t neighbours = 0;
  for (size_t i = 1; i < store->count; i++) {
    const struct bloom_segment *a = &store->list[i - 1];
    const struct bloom_segment *b = &store->list[i];
    int64_t bytes = (int64_t)a->bytes + b->bytes;
    if (!can_merge(a) || !can_merge(b) || !can_follow(a, b, limits) ||
        !fits_limits((int64_t)a->rows + b->rows, (int64_t)a->cells + b->cells, bytes, limits))
      continue;
    if (neighbours++ == 0 || bytes < run->bytes)
      *run = (struct segment_run){i - 1, 2, bytes};
  }
  return neighbours > MAX_UNMERGED_NEIGHBOURS;
}

static bool find_run(const struct bloom_segments *store, int64_t max_bytes,
                     struct segment_run *run) {
  struct merge_limits limits = merge_limits_of(store, max_bytes);
  for (size_t first = 0; first < store->count; first++) {
    *run = run_from(store, first, &limits);
    if (run->count > 0)
      return true;
  }
  return find_crowded_run(store, &limits, run);
}

/* Deleting garbage */

/* Deletes at most about `*budget` blocks. Garbage is at the end of the manifest. */
static int collect_garbage(struct bloom_segments *store, int64_t *budget) {
  while (*budget > 0 && store->count > 0 && store->list[store->count - 1].role == BLOOM_GARBAGE) {
    const struct bloom_segment *garbage = &store->list[store->count - 1];
    struct bloom_parameters blocks = bloom_segment_blocks(garbage);
    int64_t last = blocks.integers[1];
    int rc = SQLITE_OK;
    if (garbage->bytes / BLOOM_PAIR_BLOCK_BYTES >= *budget) {
      struct bloom_parameters nth = {3, {blocks.integers[0], last, *budget}, NULL, 0};
      rc = bloom_tables_read(&store->tables, BLOOM_READ_NTH_BLOCK_ID, &nth, bloom_take_integer,
                             &blocks.integers[1]);
    }
    if (rc == SQLITE_OK)
      rc = bloom_tables_write(&store->tables, BLOOM_DELETE_BLOCKS, &blocks);
    if (rc != SQLITE_OK)
      return rc;
    *budget -= sqlite3_changes(store->tables.shadow->db);
    store->count -= blocks.integers[1] == last;
  }
  return SQLITE_OK;
}

/* Short merges are done at once, so that small segments do not pile up behind a long one. */
int bloom_segments_merge(struct bloom_segments *store, bool is_bounded) {
  const int64_t unbounded = INT64_MAX / 2;
  int64_t excess =
      store->pending.written_bytes - store->pending.written_rows * BLOOM_USUAL_ROW_BYTES;
  int64_t steps = 1 + (excess > 0 ? excess / EXCESS_BYTES_FOR_STEP : 0);
  int64_t garbage_budget = is_bounded ? steps * GARBAGE_STEP_BLOCKS : unbounded;
  int64_t short_budget = is_bounded ? steps * SHORT_MERGES_BYTES : unbounded;
  struct bloom_segment *unfinished = unfinished_output(store);
  struct segment_run run;
  int rc = unfinished ? resume_merge(store, unfinished,
                                     is_bounded ? steps * LONG_MERGE_STEP_BYTES : unbounded)
                      : SQLITE_OK;
  while (rc == SQLITE_OK && (rc = collect_garbage(store, &garbage_budget)) == SQLITE_OK &&
         find_run(store, short_budget, &run)) {
    short_budget -= run.bytes + 1;
    rc = start_merge(store, run, unbounded);
  }
  if (rc == SQLITE_OK && !unfinished && find_run(store, unbounded, &run))
    rc = start_merge(store, run, steps * LONG_MERGE_STEP_BYTES);
  return rc;
}
