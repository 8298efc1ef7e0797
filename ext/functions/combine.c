/* bloom_union and bloom_intersect, each an aggregate with one argument and a scalar with more. */
#include "../host/arguments.h"
#include "functions.h"
#include "pending_filter.h"

enum combination { UNION, INTERSECTION };

/* The state of one union or intersection. Every input is verified and its shape compared, even once
 * the result is known, so that neither the result nor an error depends on the order of the
 * inputs. */
struct combiner {
  struct bloom_pending_filter pending; /* the inputs that have a size, combined */
  bool saw_null, saw_empty, failed;
};

static struct bloom_message show_shape(const struct bloom_header *header) {
  struct bloom_message plan = {""};
  struct bloom_message shape;
  if (header->n != 0)
    sqlite3_snprintf(sizeof plan.text, plan.text, "n = %llu, fp = %.9g, ",
                     (sqlite3_uint64)header->n, bloom_rate_to_real(header->fp));
  sqlite3_snprintf(sizeof shape.text, shape.text, "%s%llu bits, %u hashes, %s", plan.text,
                   (sqlite3_uint64)header->shape.bits, header->shape.hashes,
                   bloom_collation_name(header->collation));
  return shape;
}

static bool shapes_match(sqlite3_context *context, const struct bloom_header *a,
                         const struct bloom_header *b) {
  if (a->shape.bits == b->shape.bits && a->shape.hashes == b->shape.hashes &&
      a->collation == b->collation)
    return true;
  bloom_fail(context,
             "the filters must have the same size and collation, got (%s) and (%s); "
             "build each with the same %s and collation",
             show_shape(a).text, show_shape(b).text,
             a->n != 0 && b->n != 0 ? "n (not NULL), fp" : "bits, hashes");
  return false;
}

/* Different values of n and fp can give the same shape. The result records the largest n, and for
 * equal n the highest fp. */
static bool has_larger_plan(const struct bloom_header *a, const struct bloom_header *b) {
  if (a->n != b->n)
    return a->n > b->n;
  return a->fp.scale != b->fp.scale ? a->fp.scale < b->fp.scale : a->fp.digits > b->fp.digits;
}

static void combine_into(struct bloom_pending_filter *pending, enum combination how,
                         const struct bloom_filter *filter) {
  struct bloom_header *header = &pending->header;
  const uint8_t *bits = filter->blob + BLOOM_HEADER_SIZE;
  if (how == UNION) {
    bloom_bits_or(bloom_pending_filter_bits(pending), bits, header->shape.bits);
    header->flags |= filter->header.flags;
  } else {
    /* The flags for kinds of number are ORed even in an intersection: a key can pass one input by
     * its bits, and another by its flags (see core/key.h). */
    bloom_bits_and(bloom_pending_filter_bits(pending), bits, header->shape.bits);
    header->flags = ((header->flags | filter->header.flags) & BLOOM_NUMBER_FLAGS) |
                    (header->flags & filter->header.flags);
  }
  if (has_larger_plan(&filter->header, header)) {
    header->n = filter->header.n;
    header->fp = filter->header.fp;
  }
}

static bool take_input(sqlite3_context *context, struct combiner *combiner, enum combination how,
                       sqlite3_value *value) {
  struct bloom_pending_filter *pending = &combiner->pending;
  struct bloom_filter filter;
  if (!bloom_filter_argument(context, value, NULL, &filter))
    return false;
  if (!filter.blob) {
    combiner->saw_null = true;
  } else if (filter.header.shape.bits == 0) {
    combiner->saw_empty = true;
  } else if (!pending->blob) {
    pending->pin = bloom_pin_claim(context);
    return bloom_pending_filter_copy(context, pending, &filter);
  } else if (shapes_match(context, &pending->header, &filter.header)) {
    combine_into(pending, how, &filter);
  } else {
    return false;
  }
  return true;
}

/* Sets the result. NULL may hold any key, and the empty filter holds none. So a union is NULL if
 * any input is, and empty if no input has a size. An intersection is empty if any input is, and
 * NULL if no input has a size. */
static void finish_combining(sqlite3_context *context, struct combiner *combiner,
                             enum combination how) {
  bool absorbed = how == UNION ? combiner->saw_null : combiner->saw_empty;
  if (!combiner->failed) {
    if (!absorbed && combiner->pending.blob)
      bloom_pending_filter_return(context, &combiner->pending);
    else if (how == UNION ? !absorbed : absorbed)
      bloom_return_empty(context);
  }
  bloom_pending_filter_close(&combiner->pending);
}

static void combine_arguments(sqlite3_context *context, enum combination how, int argc,
                              sqlite3_value **argv) {
  struct combiner combiner = {.failed = argc == 0};
  if (argc == 0)
    bloom_fail(context, "needs a column of filters, or two or more filters");
  for (int i = 0; i < argc && !combiner.failed; i++)
    combiner.failed = !take_input(context, &combiner, how, argv[i]);
  finish_combining(context, &combiner, how);
}

static void combine_step(sqlite3_context *context, enum combination how, sqlite3_value *value) {
  struct combiner *combiner = sqlite3_aggregate_context(context, sizeof *combiner);
  if (combiner)
    combiner->failed = !take_input(context, combiner, how, value);
  else
    sqlite3_result_error_nomem(context);
}

static void combine_final(sqlite3_context *context, enum combination how) {
  struct combiner no_rows = {0};
  struct combiner *combiner = sqlite3_aggregate_context(context, 0);
  finish_combining(context, combiner ? combiner : &no_rows, how);
}

void bloom_sql_union(sqlite3_context *context, int argc, sqlite3_value **argv) {
  combine_arguments(context, UNION, argc, argv);
}

void bloom_sql_union_step(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  combine_step(context, UNION, argv[0]);
}

void bloom_sql_union_final(sqlite3_context *context) {
  combine_final(context, UNION);
}

void bloom_sql_intersect(sqlite3_context *context, int argc, sqlite3_value **argv) {
  combine_arguments(context, INTERSECTION, argc, argv);
}

void bloom_sql_intersect_step(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  combine_step(context, INTERSECTION, argv[0]);
}

void bloom_sql_intersect_final(sqlite3_context *context) {
  combine_final(context, INTERSECTION);
}
