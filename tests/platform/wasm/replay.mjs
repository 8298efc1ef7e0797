// Replays what write_cases.mjs wrote, in any JavaScript engine.
import { AWKWARD_KEYS, randomKeys } from './keys.mjs';

export function replayKeys(seed) {
  const keys = [...AWKWARD_KEYS, ...randomKeys(seed, 2000)];
  return [...keys, ...keys.filter((key) => typeof key === 'string' && !key.includes('\0'))];
}

export function wrongAnswers(reader, cases) {
  let wrong = 0;
  for (const { seed, bytes, answers } of cases) {
    const filter = reader.open(Uint8Array.from(bytes));
    const keys = replayKeys(seed);
    const many = filter.checkMany(keys);
    wrong += keys.filter(
      (key, i) => many[i] !== answers[i] || +filter.check(key) !== many[i],
    ).length;
    filter.release();
  }
  return wrong;
}
