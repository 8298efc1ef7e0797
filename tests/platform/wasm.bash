#!/usr/bin/env bash
# What the tests of the WebAssembly reader share.
: "${root:?}" "${build:?}" "${packages:?}"

# Installs the npm archive in this directory, with the scripts of the tests beside it.
install_reader() {
  use_node
  echo '{}' >package.json
  npm install --offline --no-audit --cache "$PWD/cache" "$packages"/*.tgz
  cp "$root"/tests/platform/{wasm,browser}/*.mjs "$root/tests/support/chromium.mjs" .
  ln -s "$root/sql" "$root/tests" .
}

# npm_tools NAME SPEC...: installs npm packages once for all tests, and prints their node_modules.
npm_tools() {
  flock "$build/npm.lock" "$root/tests/support/npm-packages" "$build" "$@"
}

run_script() {
  timeout 120 node --expose-gc "$@"
}
