#!/usr/bin/env bash
# Each message in the manual's table of load errors is what the mistake really gives.
: "${root:?}" "${library:?}" "${build:?}"

# Makes the mistake that the table gives for a message.
provoke() {
  case $1 in
  'cannot open shared'*) shell :memory: '.load bloom' ;;
  'wrong ELF class')
    mkdir other
    cp bloom.so other
    printf '\1' | dd of=other/bloom.so bs=1 seek=4 conv=notrunc status=none # ELFCLASS32
    shell :memory: '.load other/bloom'
    ;;
  'undefined symbol'*) shell :memory: '.load ./renamed' ;;
  'bloom needs SQLite'*)
    "$("$root/tests/support/conda-package" "$build" sqlite 3.30.1)/bin/sqlite3" :memory: '.load ./bloom'
    ;;
  'not authorized')
    /usr/bin/python3 -c "import sqlite3
sqlite3.connect(':memory:').execute('SELECT load_extension(?)', ['./bloom'])"
    ;;
  'extension loading'*)
    use_node
    node -e "new (require('node:sqlite').DatabaseSync)(':memory:').loadExtension('./bloom')"
    ;;
  'unable to delete'*) shell :memory: '.load ./bloom' "SELECT load_extension('./bloom')" ;;
  'no such function'*) shell :memory: '.load ./bloom' '.open :memory:' 'SELECT bloom_version()' ;;
  'no such module'*)
    shell index.db '.load ./bloom' 'CREATE VIRTUAL TABLE parts USING bloom_index'
    shell index.db 'SELECT * FROM parts'
    ;;
  *) echo 'nothing provokes this message' ;;
  esac
}

test_load_errors_are_as_the_manual_says() {
  cp "$library" bloom.so
  cp "$library" renamed.so
  local messages message
  # shellcheck disable=SC2016 # Markdown's backquotes
  mapfile -t messages < <(sed -n '/^## Load errors/,/^## /s/^| `\([^`]*\)`.*/\1/p' "$root/ext/INSTALL.md")
  [ "${#messages[@]}" -gt 0 ]
  for message in "${messages[@]}"; do
    echo "Expecting: $message"
    fails_with "$message" provoke "$message"
  done
}

test_renamed_library_loads_by_its_entry_point() {
  cp "$library" renamed.so
  prints 1 shell :memory: '.load ./renamed sqlite3_bloom_init' 'SELECT bloom_check(bloom_build(1), 1)'
}

test_first_load_survives_a_refused_second_one() {
  cp "$library" bloom.so
  fails_with 'active statements' shell <<'END'
.load ./bloom
SELECT load_extension('./bloom');
SELECT 'found ' || bloom_check(bloom_build(1), 1);
END
  grep -x 'found 1' complaint
}

test_old_sqlite_without_bloom_writes_a_base_table() {
  local old
  old=$("$root/tests/support/conda-package" "$build" sqlite 3.13.0)/bin/sqlite3
  shell old.db ".load '${library%.*}'" "CREATE TABLE t(k); INSERT INTO t VALUES (1), (2), (3), (4);
    CREATE VIRTUAL TABLE x USING bloom_skip(t, k, substrings(k), rows=2)"
  "$old" -bail old.db 'UPDATE t SET k = 8 WHERE k = 1; UPDATE t SET k = 9 WHERE k = 8; INSERT INTO t VALUES (9)'
  prints '2|ok' shell old.db ".load '${library%.*}'" "SELECT count(*), bloom_index_check('x') FROM x WHERE k = 9"
}
