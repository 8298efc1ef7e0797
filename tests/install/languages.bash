#!/usr/bin/env bash
# The manual's Python and Node examples, on a filter that the shell built.
: "${library:?}"

build_shop() {
  cp "$library" bloom.so
  run_snippet 'Python and Node'
}

# Prints, one to a line, the answers that an example's last comment promises.
promised_by() {
  sed -nE 's@.*(#|//) ([01, ]+)$@\2@p' "$1" | tr -s ', ' '\n'
}

test_python_finds_the_numbers() {
  build_shop
  PATH=/usr/bin:$PATH prints True run_snippet Python
  snippet Python python >example.py
  prints "$(promised_by example.py)" /usr/bin/python3 example.py
}

test_node_finds_the_numbers() {
  build_shop
  snippet Node js >example.mjs
  prints "$(promised_by example.mjs)" node example.mjs
  prints 'real integer' node -p "
    const type = new (require('node:sqlite').DatabaseSync)(':memory:').prepare('SELECT typeof(?) t');
    type.get(42).t + ' ' + type.get(42n).t"
}
