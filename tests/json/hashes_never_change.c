/* The hashes of documents, which skip tables store, are the same on every host and in every
 * encoding. These were computed from FORMAT.md with xxHash alone. Never change them. */
#include "common/hash_functions.h"

#define SEVEN "ED3D67C045865A52"
#define A_IS_1 "01490A09CE418651"
#define ARRAY_OF(count) "'[' || replace(printf('%.*c', " count " - 1, 'x'), 'x', '[],') || '7]'"

static const struct {
  const char *document, *hashes;
} cases[] = {
    /* The example in FORMAT.md. */
    {"'{\"user\": {\"id\": 70}, \"tags\": [\"beta\", [null], {}], \"ms\": -2.50}'",
     "BD65FA4C8A6659D4 B03B40EB17B80419 68E990DAFB4955EE 071D66C0F5EA6626"},

    {"'[false, true]'", "19CB85026B70655B 71AE583DBB2C6E11"},
    {"'[0, -0.0e5]'", "DC4FE531D1BBD97E DC4FE531D1BBD97E"},
    {"'7'", SEVEN},
    {"'[[0.70e1]]'", SEVEN},
    {"7", SEVEN},
    {"-9223372036854775807 - 1", "382443A4E2B754A9"},
    {"'18446744073709551615'", "6FDF502D360BC83B"},
    {"'1e400'", "2C5820635262C36F"},
    {"'\"7\"'", "EBA964291521F26C"},
    {"'\"\"'", "0365A3C2B692B4AE"},
    {"'\"a\\u0000b\"'", "4AD8218546934114"},
    {"'\"\\u00e9\\ud83c\\udf38\"'", "B0629C7EFEC57F03"},
    {"char(34, 0xE9, 0x1F338, 34)", "B0629C7EFEC57F03"},
    {"'\"\\ud83c\"'", "D8D75884965F5824"},
    {"'{\"\": 7}'", "40EDEB0BADFDEB8A"},
    {"'{\"a\": 1, \"\\u0061\": 2}'", A_IS_1 " 201B1A828B35D6F8"},
    {"printf('{\"%.300c\": \"%.300c\"}', 'z', 'z')", "8579B3CCF2CD7D1F"},
    {"'{\"a\": [], \"b\": {}}'", ""},

    /* {"a":1} as text in a BLOB, as JSONB, and as JSONB with long headers and other string types.
     */
    {"x'7B2261223A317D'", A_IS_1},
    {"x'4C17611331'", A_IS_1},
    {"x'DC0009EA0000000161C30131'", A_IS_1},
    {"x'FC0000000000000009685C75303036311331'", A_IS_1},

    {"NULL", "matches nothing"},
    {"''", "matches nothing"},
    {"x''", "matches nothing"},
    {"7.0", "always read"},
    {"'{a: 1}'", "always read"},
    {"'[1,]'", "always read"},
    {"'\"\\v\"'", "always read"},
    {"'{\"a\": 1'", "always read"},
    {"'7' || char(0)", "always read"},
    {"x'34307831'", "always read"}, /* the JSONB of 0x1 */
    {"x'4C176113'", "always read"},
    {"printf('%.2000c7%.2000c', '[', ']')", SEVEN},
    {"printf('%.2001c7%.2001c', '[', ']')", "always read"},
    {ARRAY_OF("199999"), SEVEN},
    {ARRAY_OF("200000"), "always read"},
};

int main(void) {
  static const char *const encodings[] = {"UTF-8", "UTF-16le", "UTF-16be"};
  for (size_t encoding = 0; encoding < COUNT(encodings); encoding++) {
    sqlite3 *db = open_database(":memory:");
    run_sql(db, "PRAGMA encoding = %Q; CREATE TABLE t(doc)", encodings[encoding]);
    add_hash_functions(db);
    for (size_t i = 0; i < COUNT(cases); i++) {
      run_sql(db, "DELETE FROM t; INSERT INTO t VALUES (%s)", cases[i].document);
      expect_text(db, cases[i].hashes, "SELECT document_hashes(doc) FROM t -- %s",
                  cases[i].document);
    }
    /* A pattern's hashes ascend without repeats, and leave out a repeated key's later values. */
    expect_text(db, A_IS_1 " " SEVEN ",,",
                "SELECT pattern_hashes('[7, 7.0, {\"a\": 1, \"a\": [2]}, [7]]'),"
                " pattern_hashes('{\"a\": {}}'), pattern_hashes(NULL)");
    close_database(db);
  }
  return 0;
}
