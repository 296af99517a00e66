// Writes docs/reference.md.
import { writeFile } from 'node:fs/promises';
import { startDaemon } from '../support/daemon.mjs';
import { REFERENCE_FILE, referencePage } from './reference.mjs';

const daemon = await startDaemon();
await writeFile(REFERENCE_FILE, await referencePage(daemon));
await daemon.stop();
