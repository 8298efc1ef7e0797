/* Counting a connection's writes against each skip table's budget. */
#include "budgets.h"

#include "../host/array.h"

/* Each rebuild makes a new token, so the list starts again when it has grown this long. */
#define MAX_BUDGETS 4096U
#define WRITES_BETWEEN_RETRIES 1024
/* Ids may say that the tail is full when they are only sparse. It is looked at this often at most.
 */
#define LOOKS_FOR_A_ZONE 16
/* Every search for a text reads the waiting rows, so one with more text than this does not stay. */
#define LARGE_TEXT (BLOOM_ZONE_TEXT / 8)

struct bloom_table_budget *bloom_budget_of(struct bloom_budgets *budgets, int64_t token) {
  for (size_t tried = 0; tried < budgets->count; tried++) {
    if (budgets->list[budgets->last_used].token == token)
      return &budgets->list[budgets->last_used];
    budgets->last_used = (budgets->last_used + 1) % budgets->count;
  }
  budgets->count %= MAX_BUDGETS;
  struct bloom_table_budget *list =
      bloom_reserve(budgets->list, budgets->count + 1, &budgets->capacity, sizeof *list);
  if (!list)
    return NULL;
  budgets->list = list;
  budgets->last_used = budgets->count++;
  list[budgets->last_used] = (struct bloom_table_budget){.token = token};
  return &list[budgets->last_used];
}

/* Other connections append too. Their rows cannot be counted here, but they use up ids. */
static bool may_have_filled_tail(const struct bloom_table_budget *budget, int64_t id) {
  const struct bloom_refresh_budget *left = &budget->left;
  bool has_enough_ids =
      id > budget->top_id && (uint64_t)id - (uint64_t)budget->top_id >= (uint64_t)left->rows;
  return left->bytes <= 0 || budget->appended >= left->rows ||
         (has_enough_ids && budget->appended >= left->zone_rows / LOOKS_FOR_A_ZONE);
}

/* The trigger records a row only after its call, so a large one is taken in by the next write. */
static void note_large_row(struct bloom_table_budget *budget, const struct bloom_row_write *write) {
  budget->has_large_row = write->id < write->tail_start && write->text_bytes > LARGE_TEXT;
}

bool bloom_budget_spend(struct bloom_table_budget *budget, const struct bloom_row_write *write) {
  struct bloom_refresh_budget *left = &budget->left;
  if (budget->pause > 0)
    return --budget->pause == 0;
  if (left->zone_rows == 0 || budget->has_large_row)
    return true;
  /* Another connection has made a zone, or a rollback has unmade one. */
  if (write->tail_start != left->tail_start) {
    *left = (struct bloom_refresh_budget){write->tail_start, left->zone_rows, BLOOM_ZONE_TEXT,
                                          left->waiting, left->zone_rows};
    budget->top_id = write->tail_start - (write->tail_start > INT64_MIN);
    budget->appended = 0;
  }
  if (write->id < write->tail_start) {
    if (--left->waiting < 0)
      return true;
    note_large_row(budget, write);
    return false;
  }
  budget->appended++;
  left->bytes -= write->text_bytes;
  return left->waiting < 0 || may_have_filled_tail(budget, write->id);
}

void bloom_budget_renew(struct bloom_table_budget *budget,
                        const struct bloom_refresh_budget *renewed,
                        const struct bloom_row_write *write) {
  budget->pause = renewed ? 0 : WRITES_BETWEEN_RETRIES;
  if (!renewed)
    return;
  budget->left = *renewed;
  budget->left.waiting -= write->id < write->tail_start;
  budget->appended = 0;
  budget->top_id = write->id >= renewed->tail_start ? write->id : renewed->tail_start - 1;
  note_large_row(budget, write);
}
