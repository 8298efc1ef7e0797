#!/usr/bin/env bash
# The reader of the npm archive, and the example page, in a real Chromium.
: "${root:?}" "${library:?}"

run_in_chromium() {
  NODE_PATH=$(npm_tools browser playwright-core@1) run_script "$1"
}

test_example_page_checks_what_is_typed() {
  install_reader
  cp -R "$root/ext/node/example" .
  cp "$library" example/bloom.so
  (cd example && shell <"$root/sql/block_list.sql")
  run_in_chromium example_page.mjs
}

test_reader_answers_as_bloom_check_does_in_a_page_and_a_worker() {
  install_reader
  run_script write_cases.mjs
  run_in_chromium page_and_worker.mjs
}
