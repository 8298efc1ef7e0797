// Seeded keys of every type, many of them equal under one key rule and not under another.

export const AWKWARD_KEYS = [
  ...['007', '7', '7.0', ' +7 ', '7e0', '0.5', '.50', '1e400', '12e45678', '-0', '', ' ', 'Inf'],
  ...['9007199254740993', '89014103211118510720', '7\0x', 'ab\0cd', 'AB\0', '\0'],
  ...[
    'Ann',
    'ANN',
    'ann',
    'ann  ',
    ' ann',
    'ann\t',
    'É',
    'é',
    'e\u0301',
    '\ufeffa',
    '日本語',
    '😀',
  ],
  ...['\x7f', '\x80', '\u07ff', '\u0800', '\ud7ff', '\ue000', '\uffff', '\u{10000}', '\u{10ffff}'],
  ...['a\ud83d', '\ude00b', '\ude00\ud83d', '\ud83d😀', 'a\ufffd', '\ud800', '\udfff'],
  ...[7, 7.5, 0.5, 0, -0, -7, NaN, Infinity, -Infinity, 2 ** 53, 2 ** 63, -(2 ** 63), 5e-324],
  ...[7n, 0n, -7n, 2n ** 53n, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n)],
  ...[null, new Uint8Array(0), Uint8Array.of(0), new TextEncoder().encode('ann')],
];

const ALPHABETS = [
  '0123456789',
  '0017.e+- ',
  'abAB ',
  'abcXYZ019.-@/',
  'aAéÉ€😀',
  'a \0\ud83d\ude00',
];

// The sizes at which the hash, the key rule or the wrapper changes its method.
const LENGTHS = [4, 9, 17, 33, 129, 241, 257, 1025];

export function randomKeys(seed, count) {
  let state = seed;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const pick = (list) => list[below(list.length)];
  const length = () => (below(8) ? below(14) : pick(LENGTHS) - below(3));
  const text = () => {
    const alphabet = pick(ALPHABETS);
    return Array.from({ length: length() }, () => pick(alphabet)).join('');
  };
  const bits = () => (BigInt(below(2 ** 32)) << 32n) | BigInt(below(2 ** 32));
  const others = [
    () => below(200) / pick([1, 1, 4, -10]),
    () => new Float64Array(BigUint64Array.of(bits()).buffer)[0],
    () => BigInt.asIntN(pick([8, 54, 64]), bits()),
    () => Uint8Array.from({ length: length() }, () => below(256)),
    () => pick(AWKWARD_KEYS),
  ];
  return Array.from({ length: count }, () => (below(3) ? text() : pick(others)()));
}
