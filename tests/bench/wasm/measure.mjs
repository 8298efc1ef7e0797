// Times the reader and its peers on one case. This runs in Node and in the browser.

const CHECKS = 100_000;
const ROUNDS = 9;
const SMALL_BATCH = 20;

const scramble = (i) => Math.imul(i, 0x9e3779b1) >>> 0; // one to one

// Each shape gives a different key for each number.
export const shapes = {
  'IPv4 address': (i) => [24, 16, 8, 0].map((shift) => (scramble(i) >>> shift) & 255).join('.'),
  'host name': (i) => `cdn-${scramble(i).toString(36)}.example.com`,
  URL: (i) => `https://www.example.com/articles/2026/${scramble(i)}/a-Title-of-some-length?page=2`,
  'long URL': (i) =>
    `https://example.com/track?id=${scramble(i)}${'&utm_source=Newsletter'.repeat(8)}`,
  'not ASCII': (i) => `Müller-${scramble(i).toString(36)}-Straße`,
  digits: (i) => `${4e9 + scramble(i)}`,
};

// JSON.parse gives flat strings, as a program gets them from a file or a request.
export function makeKeys(shape, first, count) {
  const keys = Array.from({ length: count }, (_, i) => shapes[shape](first + i));
  return JSON.parse(JSON.stringify(keys));
}

function sum(answers) {
  let total = 0;
  for (let i = 0; i < answers.length; i++) total += answers[i];
  return total;
}

export const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];

// A contender returns how many keys passed. Each has a loop of its own, so the engine can inline.
function readerContenders(filter, keys) {
  const batches = [];
  for (let i = 0; i < keys.length; i += SMALL_BATCH) batches.push(keys.slice(i, i + SMALL_BATCH));
  return {
    check() {
      let passed = 0;
      for (const key of keys) if (filter.check(key)) passed++;
      return passed;
    },
    checkMany: () => sum(filter.checkMany(keys)),
    [`by ${SMALL_BATCH}`]: () =>
      batches.reduce((passed, batch) => passed + sum(filter.checkMany(batch)), 0),
  };
}

function bloomfilterContender(BloomFilter, members, keys, fp) {
  const filter = BloomFilter.withTargetError(members.length, fp);
  for (const key of members) filter.add(key);
  return () => {
    let passed = 0;
    for (const key of keys) if (filter.test(key)) passed++;
    return passed;
  };
}

// Returns, for each contender, the nanoseconds to check an absent key, and the share that pass.
// `others` has more contenders, as functions from the members and keys to { run, checks }.
export function measure({ open, BloomFilter, bytes, shape, n, fp, others = {} }) {
  const members = makeKeys(shape, 0, n);
  const keys = makeKeys(shape, n, CHECKS);
  const filter = open(bytes);
  if (sum(filter.checkMany(members)) !== n) throw new Error('the filter lost a key');

  const runs = {
    ...readerContenders(filter, keys),
    bloomfilter: bloomfilterContender(BloomFilter, members, keys, fp),
  };
  const contenders = [
    ...Object.entries(runs).map(([name, run]) => ({ name, run, checks: CHECKS, times: [] })),
    ...Object.entries(others).map(([name, make]) => ({ name, ...make(members, keys), times: [] })),
  ];
  for (let round = 0; round < ROUNDS; round++) {
    for (const contender of contenders) {
      const start = performance.now();
      contender.passed = contender.run();
      contender.times.push(performance.now() - start);
    }
  }
  filter.release();
  const result = ({ times, checks, passed }) => ({
    ns: (median(times) * 1e6) / checks,
    rate: passed / checks,
  });
  return Object.fromEntries(contenders.map((contender) => [contender.name, result(contender)]));
}
