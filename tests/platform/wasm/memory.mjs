// The module's memory is used again, and its limits give errors. The last test fills it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { key, open } from 'sqlite-bloom/filter';
import { wasm } from './node_modules/sqlite-bloom/filter/instance.js';
import { build, select } from './sqlite.mjs';

const filterFor = (n) => select("bloom_add(bloom_new(?, 0.01), 'ann')", n);

async function assertNoGrowth(round) {
  for (let i = 0; i < 5; i++) await round();
  const size = wasm.memory.buffer.byteLength;
  for (let i = 0; i < 100; i++) await round();
  assert.equal(wasm.memory.buffer.byteLength, size);
}

test('opening, using and releasing filters in a loop does not grow memory', async () => {
  const blobs = [10, 300_000, 1000, 100_000].map(filterFor);
  const long = 'x'.repeat(100_000);
  await assertNoGrowth(() => {
    for (const filter of blobs.map((bytes) => open(bytes))) {
      assert.equal(filter.checkMany([long, 'ann', key(long, 1)]).join(''), '010');
      assert.throws(() => key(long, undefined), TypeError);
      filter.release();
    }
    assert.throws(() => open(blobs[1].subarray(0, -1)), /cut short/);
  });
});

test('the garbage collector frees a filter that was not released, and no other', async () => {
  const bytes = filterFor(300_000);
  open(bytes).release();
  const kept = open(bytes);
  const other = select('bloom_new(300000, 0.01)');
  await assertNoGrowth(async () => {
    open(other);
    globalThis.gc();
    await setImmediate();
    await setImmediate();
  });
  assert.equal(kept.check('ann'), true);
});

test('20,000 filters can be open at once, and each has its own key', () => {
  const filters = Array.from({ length: 20_000 }, (_, i) => open(build([`k${i}`], 'exact', 1e-9)));
  filters.forEach((filter, i) => {
    assert.equal(filter.checkMany([`k${i}`, `k${i + 1}`]).join(''), '10');
    filter.release();
  });
});

test('a filter over 2 GB is refused before it is copied', () => {
  assert.throws(() => open(new Uint8Array(2e9 + 1)), /RangeError: .*at most 2 GB/);
});

test('filters and keys work above 2 GiB, and a full memory is an error that passes', () => {
  const bytes = select("bloom_add(bloom_new_bits(4400000000, 7), 'ann', ?)", 'é'.repeat(1e5));
  // Blocks that are never written take no real memory.
  const ballast = [];
  for (let block; (block = wasm.allocate(2 ** 27));) ballast.push(block >>> 0);
  assert.throws(() => open(bytes), /RangeError: .*out of memory/);

  for (const block of ballast) if (block > 2 ** 31) wasm.release(block);
  const filter = open(bytes);
  const long = 'é'.repeat(1e6);
  assert.equal(filter.checkMany(['ann', 'bob', 'é'.repeat(1e5), long]).join(''), '1010');
  assert.deepEqual(key(long, 1), select('bloom_key(?, ?)', long, 1));
  assert.equal(filter.info().bits, 4_400_000_000);
});
