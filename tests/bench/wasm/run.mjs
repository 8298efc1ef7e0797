// run.mjs WASM LIBRARY: prints the reader's size, and its speed beside the npm packages bloomfilter
// and bloom-filters. WASM is the folder that `make wasm` writes, and NODE_PATH has the packages.
import { readFileSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { gzipSync } from 'node:zlib';
import { openPage } from '../../support/chromium.mjs';
import { makeKeys, measure, median, shapes } from './measure.mjs';

const SIZES = [1000, 1_000_000];
const FP = 0.01;

const require = createRequire(import.meta.url);
const folder = resolve(process.argv[2], 'filter');
const db = new DatabaseSync(':memory:', { allowExtension: true });
db.loadExtension(resolve(process.argv[3]));

function build(shape, n) {
  const query = db.prepare('SELECT bloom_build(value, ?, ?) AS filter FROM json_each(?)');
  return query.get(n, FP, JSON.stringify(makeKeys(shape, 0, n))).filter;
}

// It takes microseconds for each key, so it gets fewer of them.
function bloomFiltersContender(members, keys) {
  const filter = require('bloom-filters').BloomFilter.from(members, FP);
  const some = keys.slice(0, 10_000);
  return { run: () => some.filter((key) => filter.has(key)).length, checks: some.length };
}

function report(shape, n, results) {
  const peer = Math.min(results.bloomfilter.ns, results['bloom-filters']?.ns ?? Infinity);
  const cells = Object.entries(results).map(([name, { ns, rate }]) =>
    name.startsWith('bloom')
      ? `${name} ${ns.toFixed(0)} ns (fp ${(100 * rate).toFixed(2)}%)`
      : `${name} ${ns.toFixed(0)} ns ${(peer / ns).toFixed(1)}x`,
  );
  const rate = (100 * results.check.rate).toFixed(2);
  console.log(`${shape.padEnd(12)} ${`${n}`.padStart(7)} keys, fp ${rate}% | ${cells.join(' | ')}`);
}

function nanoseconds(count, work) {
  const times = Array.from({ length: 9 }, () => {
    const start = performance.now();
    for (let i = 0; i < count; i++) work(i);
    return performance.now() - start;
  });
  return (median(times) * 1e6) / count;
}

// The peers take only strings, so other keys are compared with a string.
function reportOtherWork(bytes) {
  const filter = open(bytes);
  const hosts = makeKeys('host name', 0, 100_000);
  const time = (keys) => nanoseconds(keys.length, (i) => filter.check(keys[i]));
  const times = {
    number: time(hosts.map((_, i) => i)),
    BigInt: time(hosts.map((_, i) => BigInt(i) << 40n)),
    bytes: time(hosts.map((host) => new TextEncoder().encode(host))),
    'key(string, number)': nanoseconds(hosts.length, (i) => filter.check(key(hosts[i], i))),
  };
  const string = time(hosts);
  for (const [name, ns] of Object.entries(times)) {
    console.log(`check of ${name}: ${ns.toFixed(0)} ns, ${(ns / string).toFixed(1)}x a string's`);
  }
  const opening = nanoseconds(20, () => open(bytes).release());
  const copying = nanoseconds(20, () => bytes.slice());
  const ratio = (opening / copying).toFixed(1);
  console.log(
    `open of ${bytes.length} bytes: ${(opening / 1000).toFixed(0)} us, ${ratio}x a copy's`,
  );
}

const scripts = readdirSync(folder).filter((name) => name.endsWith('.js'));
const gzipped = scripts.map((name) => gzipSync(readFileSync(join(folder, name))).length);
console.log(`${scripts.length} files, each gzipped: ${gzipped.reduce((a, b) => a + b)} bytes`);

const cases = SIZES.flatMap((n) =>
  Object.keys(shapes).map((shape) => ({ shape, n, fp: FP, bytes: build(shape, n) })),
);

console.log(`\nNode ${process.version}: time for a key, and times faster than the faster peer`);
const { key, open } = await import(join(folder, 'index.js'));
const { BloomFilter } = require('bloomfilter');
for (const one of cases) {
  const others = one.shape === 'host name' ? { 'bloom-filters': bloomFiltersContender } : {};
  report(one.shape, one.n, measure({ ...one, open, BloomFilter, others }));
}

reportOtherWork(cases.at(-1).bytes);

const { page, close } = await openPage({
  filter: folder,
  bench: import.meta.dirname,
  peer: join(process.env.NODE_PATH, 'bloomfilter'),
});
try {
  await page.goto('/');
  console.log(`\nChromium ${page.context().browser().version()}`);
  for (const one of cases) {
    const results = await page.evaluate(
      async (given) =>
        (await import('/bench/measure.mjs')).measure({
          ...given,
          ...(await import('/filter/index.js')),
          ...(await import('/peer/bloomfilter.js')),
        }),
      one,
    );
    report(one.shape, one.n, results);
  }
} finally {
  await close();
}
