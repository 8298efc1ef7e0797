#!/usr/bin/env bash
# The entry point sqlite-bloom/filter of the npm archive, installed outside the checkout.
: "${root:?}" "${build:?}"

test_reader_answers_as_bloom_check_does() {
  install_reader
  run_script answers.mjs
}

test_reader_refuses_bad_filters_and_keys() {
  install_reader
  run_script errors.mjs
}

test_reader_reuses_memory_and_keeps_its_limits() {
  install_reader
  run_script memory.mjs
}

test_reader_runs_its_example_without_the_native_library() {
  install_reader
  cp "$(node -p "require('sqlite-bloom').getLoadablePath()")" bloom.so
  rm -r node_modules/sqlite-bloom/lib
  snippet 'Check a filter without SQLite' sh ext/node/README.md | sh -e
  snippet 'Check a filter without SQLite' js ext/node/README.md >example.mjs
  local promised node20
  node20=$("$root/tests/support/conda-package" "$build" nodejs 20)/bin/node
  promised=$(sed -n 's|^console.log.*// ||p' example.mjs)
  for node in node "$node20"; do
    prints "$promised" timeout 120 "$node" example.mjs
    prints function timeout 120 "$node" -p "typeof require('sqlite-bloom/filter').open"
  done
}

test_reader_has_types() {
  install_reader
  tee imported.mts >required.cts <<'END'
import { key, open, type Filter } from 'sqlite-bloom/filter';
const filter: Filter = open(new ArrayBuffer(0));
filter.check(key('a', 1, 2n, null, new Uint8Array(1))) satisfies boolean;
filter.checkMany(new Set(['a', 1])) satisfies Uint8Array;
filter.info().collation satisfies 'nocase' | 'binary' | 'exact';
filter.release();
// @ts-expect-error a missing value is not NULL
filter.check(undefined);
// @ts-expect-error a string is not a list of keys
filter.checkMany('ab');
// @ts-expect-error a file's name is not a filter
open('list.bloom');
END
  "$(npm_tools types typescript@7)/.bin/tsc" --noEmit --strict --module nodenext --lib es2022 \
    imported.mts required.cts
}

test_reader_downloads_under_20_kb_and_imports_only_math() {
  install_reader
  local file size=0
  for file in node_modules/sqlite-bloom/filter/*.js; do
    size=$((size + $(gzip -c "$file" | wc -c)))
  done
  [ "$size" -lt 20000 ]
  prints Math run_script --input-type=module -e "
    import compiled from './node_modules/sqlite-bloom/filter/module.js';
    console.log(...new Set(WebAssembly.Module.imports(compiled).map(({ module }) => module)));"
}

# workerd compiles no WebAssembly from bytes, so the package gives it a folder of its own.
test_reader_runs_in_workerd() {
  install_reader
  run_script write_cases.mjs
  local entry file workerd
  entry=$(node --conditions=workerd -p "require.resolve('sqlite-bloom/filter')")
  cp -R "$(dirname "$entry")" filter
  cat >worker.js <<'END'
import * as reader from './filter/index.js';
import cases from './cases.json';
import { wrongAnswers } from './replay.mjs';
export default { test: () => console.log(`wrong answers: ${wrongAnswers(reader, cases)}`) };
END
  {
    echo 'using Workerd = import "/workerd/workerd.capnp";'
    echo 'const config :Workerd.Config = (services = [(name = "main", worker = ('
    echo 'compatibilityDate = "2025-05-05", modules = ['
    for file in worker.js replay.mjs keys.mjs filter/*.js; do
      echo "(name = \"$file\", esModule = embed \"$file\"),"
    done
    echo '(name = "cases.json", json = embed "cases.json"),'
    echo '(name = "filter/reader.wasm", wasm = embed "filter/reader.wasm")]))]);'
  } >config.capnp
  workerd=$(npm_tools workerd workerd@1)/.bin/workerd
  timeout 120 "$workerd" test config.capnp 2>&1 | tee printed
  grep -q 'wrong answers: 0$' printed
}
