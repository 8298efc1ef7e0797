#include "tape.h"

/* Reads of fewer bytes than this share one read of the file. */
#define TAPE_BLOCK 256U

int bloom_tape_make(struct bloom_shelf *shelf, struct bloom_tape *tape, size_t size) {
  BLOOM_ASSERT(bloom_tape_is_empty(tape) && size > 0 && size <= UINT32_MAX);
  tape->bytes = sqlite3_malloc64(size);
  if (!tape->bytes)
    return SQLITE_NOMEM;
  tape->size = (uint32_t)size;
  shelf->held += size;
  return SQLITE_OK;
}

void bloom_tape_free(struct bloom_shelf *shelf, struct bloom_tape *tape) {
  if (tape->bytes) {
    shelf->held -= tape->size;
    sqlite3_free(tape->bytes);
  }
  sqlite3_free(tape->block);
  *tape = (struct bloom_tape){0};
}

int bloom_tape_spill(struct bloom_shelf *shelf, struct bloom_tape *tape) {
  int rc = tape->bytes ? bloom_spill_open(shelf->spill) : SQLITE_OK;
  if (rc != SQLITE_OK || !tape->bytes || !shelf->spill->file)
    return rc;
  struct bloom_tape rest = {.size = tape->size - tape->at};
  rc = bloom_spill_append(shelf->spill, tape->bytes + tape->at, rest.size, &rest.offset);
  if (rc == SQLITE_OK) {
    bloom_tape_free(shelf, tape);
    *tape = rest;
  }
  return rc;
}

static int read_from_file(struct bloom_spill *spill, struct bloom_tape *tape, void *to,
                          size_t size) {
  if (size >= TAPE_BLOCK)
    return bloom_spill_read(spill, tape->offset + tape->at, to, size);
  if (!tape->block && (tape->block = sqlite3_malloc(TAPE_BLOCK)) == NULL)
    return SQLITE_NOMEM;
  if (tape->at + size > tape->block_end) {
    uint32_t length = tape->size - tape->at < TAPE_BLOCK ? tape->size - tape->at : TAPE_BLOCK;
    int rc =
        bloom_spill_read(spill, tape->offset + tape->at, tape->block + TAPE_BLOCK - length, length);
    if (rc != SQLITE_OK)
      return rc;
    tape->block_end = tape->at + length;
  }
  memcpy(to, tape->block + TAPE_BLOCK - (tape->block_end - tape->at), size);
  return SQLITE_OK;
}

int bloom_tape_read(struct bloom_shelf *shelf, struct bloom_tape *tape, void *to, size_t size) {
  BLOOM_ASSERT(size <= tape->size - tape->at);
  int rc = SQLITE_OK;
  if (to && tape->bytes)
    memcpy(to, tape->bytes + tape->at, size);
  else if (to)
    rc = read_from_file(shelf->spill, tape, to, size);
  tape->at += (uint32_t)size;
  if (tape->at == tape->size)
    bloom_tape_free(shelf, tape);
  return rc;
}
