// Writes cases.json: filters, and SQL's answers for seeded keys, to replay without SQLite.
import { writeFileSync } from 'node:fs';
import { replayKeys } from './replay.mjs';
import { COLLATIONS, build, sqlAnswers } from './sqlite.mjs';

const cases = COLLATIONS.map((collation, seed) => {
  const keys = replayKeys(seed);
  const members = keys.filter((_, i) => i % 2 === 0);
  const bytes = build(members, collation);
  return { seed, bytes: [...bytes], answers: sqlAnswers(bytes, keys) };
});
writeFileSync('cases.json', JSON.stringify(cases));
