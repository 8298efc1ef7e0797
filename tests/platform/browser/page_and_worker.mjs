// The reader gives the answers of cases.json on a page's main thread and in a worker.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { openPage } from './chromium.mjs';

writeFileSync(
  'count.mjs',
  `import * as reader from '/filter/index.js';
   import { wrongAnswers } from './replay.mjs';
   export const wrong = wrongAnswers(reader, await (await fetch('/tests/cases.json')).json());
   postMessage(wrong);`,
);
const { page, close } = await openPage({ filter: 'node_modules/sqlite-bloom/filter', tests: '.' });
after(close);
await page.goto('/');

test('a page gets the answers of SQL', async () => {
  assert.equal(await page.evaluate(async () => (await import('/tests/count.mjs')).wrong), 0);
});

test('a worker gets the answers of SQL', async () => {
  const inWorker = () =>
    new Promise((resolve, reject) => {
      const worker = new Worker('/tests/count.mjs', { type: 'module' });
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = ({ message }) => reject(new Error(message));
    });
  assert.equal(await page.evaluate(inWorker), 0);
});
