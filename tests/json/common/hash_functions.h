/* SQL functions that show the hashes of ext/json, which the extension itself does not:
 *
 *   document_hashes(doc)      the hashes in hexadecimal, or 'matches nothing' or 'always read'
 *   pattern_hashes(pattern)   the hashes in hexadecimal
 *   may_contain(doc, pattern) 0 if the hashes rule the document out */
#ifndef BLOOM_TESTS_HASH_FUNCTIONS_H
#define BLOOM_TESTS_HASH_FUNCTIONS_H

#include "support.h"

void add_hash_functions(sqlite3 *db);

#endif
