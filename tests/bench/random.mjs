// Each run picks its own parameters. SEED=number repeats a run's.
import { createHash, randomInt } from 'node:crypto';

export const SEED = process.env.SEED || String(randomInt(1e6));

// These depend on the seed and the name alone, so running fewer rows does not change them.
export const seedFor = (name) => createHash('sha256').update(`${SEED} ${name}`).digest().readUint32LE() >>> 1;
export const between = (name, least, most) => least + ((most - least) * seedFor(name)) / 2 ** 31;
export const wholeBetween = (name, least, most) => Math.floor(between(name, least, most + 1));
