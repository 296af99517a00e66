import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertSame } from '../support/assertions.mjs';
import { daemon } from '../support/suite.mjs';
import { REFERENCE_FILE, referencePage } from './reference.mjs';

const page = await referencePage(daemon);

test('the reference page is current; if not, run make gallery', () => {
  assertSame(readFileSync(REFERENCE_FILE, 'utf8').split('\n'), page.split('\n'), 'lines');
});

test('every picture on the reference page exists; if not, run make gallery', () => {
  const pictures = page.match(/pictures\/[\w-]+\.png/g);
  assert.deepEqual(pictures.filter((picture) => !existsSync(new URL(picture, REFERENCE_FILE))), []);
});
