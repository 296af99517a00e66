// A health check on a thread that the load cannot delay.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { request } from '../support/daemon.mjs';

// Resolves to a function that ends the watch and gives the slowest answer, in milliseconds.
export async function watchHealth({ url }) {
  const thread = new Worker(new URL(import.meta.url), { workerData: { url } });
  await once(thread, 'message');
  return async () => {
    thread.postMessage('stop');
    return (await once(thread, 'message'))[0];
  };
}

if (!isMainThread) {
  const check = () => request(workerData, { path: '/healthz' }).then(({ status }) => status === 200, () => false);
  let watching = true, slowest = 0;
  parentPort.once('message', () => (watching = false));
  await check();
  parentPort.postMessage('ready');
  while (watching) {
    const start = performance.now();
    slowest = Math.max(slowest, (await check()) ? performance.now() - start : Infinity);
    await sleep(50);
  }
  parentPort.postMessage(slowest);
}
