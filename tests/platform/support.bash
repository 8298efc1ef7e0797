#!/usr/bin/env bash
# What the tests share. `run` sets these variables.
: "${root:?}" "${archive:?}" "${build:?}" "${library:?}" "${packages:?}"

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

run_snippet() {
  snippet "$1" sh >snippet.sh
  sh -e snippet.sh
}

shell() {
  sqlite3 -batch -init /dev/null "$@"
}

# Prints, one to a line, the answers that an example's last comment promises.
promised_by() {
  sed -nE 's@.*(#|//) ([01, ]+)$@\2@p' "$1" | tr -s ', ' '\n'
}

expected_answers() {
  sed -n 's/^--> //p' "$root/tests/platform/install/tables.sql"
}

use_node() {
  PATH=$("$root/tests/support/conda-package" "$build" nodejs 24)/bin:$PATH
}

# Puts the packages where the manual's commands look for them.
link_packages() {
  mkdir .build
  ln -s "$packages" .build/packages
}

build_shop() {
  cp "$library" bloom.so
  run_snippet 'Keys across languages'
}

has_the_notice() {
  grep 'Copyright.*Yann Collet' "$1"
  grep 'Redistributions in binary form' "$1"
  grep 'POSSIBILITY OF SUCH DAMAGE' "$1"
}

# commit_sources DIRECTORY: makes a git repository of the sources as they are now.
commit_sources() (
  mkdir "$1"
  cd "$1" || return
  unpack_archive
  git init --quiet
  git add .
  git -c user.name=test -c user.email=test@localhost commit --quiet --message sources
)

unpack_archive() {
  tar -xzf "$archive" --strip-components=1
}

copy_single_file() {
  cp "$(dirname "$archive")"/*.[ch] .
}

passes_golden_tests() {
  LIBRARY=$(realpath "$1") BUILD=$PWD "$root/tests/run" golden
}

stands_alone() {
  prints sqlite3_bloom_init nm -D --defined-only --format=just-symbols "$1"
  readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\.so.*/\1/p' >needed
  prints $'libc\nlibm' sort needed
}
