'use strict';

const { recommended } = require('@eslint/js').configs;

const globals = { console: 'readonly', process: 'readonly' };

module.exports = [
  recommended,
  {
    languageOptions: { globals },
    rules: { eqeqeq: 'error', 'no-shadow': 'error', 'no-var': 'error', 'prefer-const': 'error' },
  },
  {
    files: ['**/*.js', '**/*.cjs'],
    languageOptions: { sourceType: 'commonjs', globals: { __dirname: 'readonly' } },
    rules: { strict: 'error' },
  },
];
