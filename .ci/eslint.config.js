'use strict';

const { recommended } = require('@eslint/js').configs;

const readonly = (names) => Object.fromEntries(names.split(' ').map((name) => [name, 'readonly']));

// What Node, browsers and workers all have.
const globals = readonly('console fetch performance TextDecoder TextEncoder URL WebAssembly');

// ES modules for any JavaScript engine, so they get none of Node's globals.
const portable = ['ext/node/filter/**', 'ext/node/example/**'];

module.exports = [
  recommended,
  {
    languageOptions: { globals },
    rules: { eqeqeq: 'error', 'no-shadow': 'error', 'no-var': 'error', 'prefer-const': 'error' },
  },
  { ignores: portable, languageOptions: { globals: readonly('process') } },
  {
    files: ['ext/node/example/**', 'tests/platform/browser/**'],
    languageOptions: { globals: readonly('document postMessage Worker') },
  },
  {
    files: ['**/*.js', '**/*.cjs'],
    ignores: portable,
    languageOptions: { sourceType: 'commonjs', globals: { __dirname: 'readonly' } },
    rules: { strict: 'error' },
  },
];
