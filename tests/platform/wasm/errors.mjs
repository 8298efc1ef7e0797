// Bad filters, bad keys and released filters throw an error that names the cause.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { key, open } from 'sqlite-bloom/filter';
import { build, select } from './sqlite.mjs';

const good = build(['ann', 'bob', 'cy'], 'nocase', 1e-9);
const encode = (text) => new TextEncoder().encode(text);

test('each flipped bit is refused, for the cause that SQL gives', () => {
  const cause =
    /expected a filter|damaged or from a newer bloom|header is damaged|bits are damaged/;
  for (let bit = 0; bit < 8 * good.length; bit++) {
    const bytes = good.slice();
    bytes[bit >> 3] ^= 1 << (bit & 7);
    assert.throws(
      () => select('bloom_check(?, 1)', bytes),
      (error) => {
        assert.throws(() => open(bytes), new RegExp(error.message.match(cause)[0]));
        return true;
      },
    );
  }
});

test('a filter that is cut anywhere, or has more bytes, is refused', () => {
  for (let size = 0; size < good.length; size++) {
    const cause =
      size < 4
        ? `expected a filter.*got ${size} bytes`
        : `cut short: .*(after ${size} bytes|says ${good.length} bytes, got ${size})$`;
    assert.throws(() => open(good.subarray(0, size)), new RegExp(cause));
  }
  assert.throws(() => open(Uint8Array.of(...good, 10)), /too long: its header says/);
});

test('a filter of a kind from a later release is refused', () => {
  // The sizeless empty filter with kind 1, and a header checksum to match.
  const hex = `89424C4D0101${'00'.repeat(30)}C294D3380580062DA4D605FA`;
  assert.throws(() => open(select(`x'${hex}'`)), /from a newer bloom: its kind/);
});

test('the error for other bytes shows how they start', () => {
  assert.throws(() => open(encode('<!DOCTYPE html><title>404')), /25 bytes: "<!DOCTYPE html>/);
  assert.throws(() => open(encode(new TextDecoder().decode(good))), /bytes: "\ufffdBLM/);
  assert.throws(() => open(encode("$& {size} $'")), /12 bytes: "\$& \{size\} \$'"/);
  assert.throws(() => open(gzipSync(good)), /expected a filter/);
  assert.throws(() => open(key(1, 2)), /expected a filter/);
});

test('open names the type of anything but bytes', () => {
  const values = { Null: null, Undefined: undefined, String: 'a.bloom', Array: [...good] };
  for (const [type, value] of Object.entries({ ...values, Promise: Promise.resolve(good) })) {
    assert.throws(() => open(value), { name: 'TypeError', message: new RegExp(`got ${type}$`) });
  }
});

test('a key of another type throws in every call, and the filter stays usable', () => {
  const filter = open(good);
  const others = [undefined, true, {}, ['ann'], new Date(), Symbol(), open, new Int32Array(1)];
  for (const [value, error] of [
    ...others.map((other) => [other, /TypeError: .*a key must be a string.*got [A-Z]/]),
    ...[2n ** 63n, -(2n ** 63n) - 1n].map((big) => [big, /RangeError: .*64 signed bits/]),
  ]) {
    assert.throws(() => filter.check(value), error);
    assert.throws(() => filter.checkMany(['ann', 'bob', value]), error);
    assert.throws(() => key('ann', value), error);
  }
  assert.throws(() => filter.checkMany(new Array(2)), /got Undefined/);
  assert.deepEqual(filter.checkMany(['ann', 'zoe']), Uint8Array.of(1, 0));
});

test('mixing up one key, its parts and many keys throws', () => {
  const filter = open(good);
  assert.throws(() => filter.check(['ann', 'bob']), /use checkMany/);
  assert.throws(() => filter.check('ann', 1), /pass key\(a, b\)/);
  assert.throws(() => key(), /at least one value/);
  for (const notAList of ['ann', key('ann', 1), 7, null, undefined, {}]) {
    assert.throws(() => filter.checkMany(notAList), /needs a list of keys/);
  }
});

test('a released filter throws, and releasing it again harms no other', () => {
  const released = open(good);
  released.release();
  const next = open(good);
  released.release();
  open(build(['zoe'], 'nocase', 1e-9));
  assert.equal(next.check('ann'), true);
  assert.throws(() => released.check('ann'), /was released/);
  assert.throws(() => released.checkMany([]), /was released/);
  assert.throws(() => released.info(), /was released/);
});
