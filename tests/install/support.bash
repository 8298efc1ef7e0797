#!/usr/bin/env bash
# What the tests share. `run` sets these variables.
: "${root:?}" "${archive:?}" "${build:?}"

# prints EXPECTED COMMAND...: the command succeeds, and that is all of its standard output.
prints() {
  "${@:2}" >actual
  diff -u <(echo "$1") actual
}

# fails_with TEXT COMMAND...: the command reports an error, without crashing, that has the text.
fails_with() {
  local status=0
  "${@:2}" >complaint 2>&1 || status=$?
  cat complaint
  [[ $status -eq 1 || $status -eq 2 ]]
  grep -qF -e "$1" complaint
}

# snippet HEADING LANGUAGE: prints the code in that language under a heading of the manual.
snippet() {
  awk -v heading="$1" -v language="$2" '
    /^```/ { in_code = !in_code; wanted = in_section && $0 == "```" language; next }
    !in_code && sub(/^#+ /, "") { in_section = $0 == heading }
    wanted { print; found = 1 }
    END { exit !found }' "$root/ext/INSTALL.md"
}

run_snippet() {
  snippet "$1" sh >snippet.sh
  sh -e snippet.sh
}

shell() {
  sqlite3 -batch -init /dev/null "$@"
}

node() {
  local prefix
  prefix=$("$root/tests/conda-package" "$build" nodejs 24)
  "$prefix/bin/node" "$@"
}

unpack_archive() {
  tar -xzf "$archive" --strip-components=1
}

copy_single_file() {
  cp "$(dirname "$archive")"/bloom.[ch] .
}

passes_golden_tests() {
  LIBRARY=$(realpath "$1") BUILD=$PWD "$root/tests/run" cases/golden
}

stands_alone() {
  prints sqlite3_bloom_init nm -D --defined-only --format=just-symbols "$1"
  readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\.so.*/\1/p' >needed
  prints $'libc\nlibm' sort needed
}
