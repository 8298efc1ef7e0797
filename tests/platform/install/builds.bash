#!/usr/bin/env bash
# Each way to get a library gives one that works. Most use -O0, which is quicker to compile.
: "${root:?}" "${library:?}"

test_library_stands_alone() {
  stands_alone "$library"
}

test_archive_builds_and_installs_as_the_manual_says() {
  unpack_archive
  mkdir home
  HOME=$PWD/home CFLAGS=-O0 run_snippet 'Build and install' >log
  prints "$(sed -n 's/.*BLOOM_VERSION "\(.*\)"/\1/p' home/.local/include/bloom.h)" tail -n 1 log
  make test ONLY=golden CFLAGS=-O0 PROGRAMS=
}

test_fresh_clone_builds_with_clang() {
  git clone --quiet "$root" clone
  make -C clone -j2 CC=clang CFLAGS=-O0
  readelf -p .comment clone/bloom.so | grep clang
  stands_alone clone/bloom.so
  clone/tests/run golden
  git -C clone status --porcelain >changes
  diff /dev/null changes
}

test_single_file_builds_as_the_manual_says() {
  copy_single_file
  cc -MM bloom.c | grep ' xxhash.h' # the copy, not the system's
  run_snippet 'One file'
  stands_alone bloom.so
  passes_golden_tests bloom.so
}

test_single_file_has_one_global_symbol_and_no_warnings() {
  copy_single_file
  for compiler in gcc clang; do
    for linkage in -USQLITE_CORE -DSQLITE_CORE; do
      $compiler -std=c11 -Wall -Wextra -Wpedantic -Wshadow -Werror $linkage -c bloom.c
      prints sqlite3_bloom_init nm --extern-only --defined-only --format=just-symbols bloom.o
    done
  done
}

test_single_file_links_statically() {
  copy_single_file
  snippet 'Static linking' c >app.c
  run_snippet 'Static linking'
  prints 1 ./app
}
