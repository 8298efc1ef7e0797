/* Declares the SQL functions. ../register.c lists them, and sql/README.md says what each does. */
#ifndef BLOOM_FUNCTIONS_FUNCTIONS_H
#define BLOOM_FUNCTIONS_FUNCTIONS_H

#include "../host/function.h"

BLOOM_LOCAL bloom_call bloom_sql_build_step;
BLOOM_LOCAL bloom_final bloom_sql_build_final;
BLOOM_LOCAL bloom_call bloom_sql_plan, bloom_sql_plan_bits;
BLOOM_LOCAL bloom_call bloom_sql_new, bloom_sql_new_bits, bloom_sql_add, bloom_sql_pin;
BLOOM_LOCAL bloom_call bloom_sql_union, bloom_sql_union_step;
BLOOM_LOCAL bloom_final bloom_sql_union_final;
BLOOM_LOCAL bloom_call bloom_sql_intersect, bloom_sql_intersect_step;
BLOOM_LOCAL bloom_final bloom_sql_intersect_final;
BLOOM_LOCAL bloom_call bloom_sql_key;
BLOOM_LOCAL bloom_call bloom_sql_info, bloom_sql_probes, bloom_sql_draw;

#endif
