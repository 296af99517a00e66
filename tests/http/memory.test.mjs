import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { deflateSync, gzipSync } from 'node:zlib';
import { MESHD } from '../support/daemon.mjs';
import {
  assertProblem, connect, get, isIdle, memoryOf, metrics, post, range, rawPost, until, untilMetrics, withDaemon,
} from './support.mjs';

const MIB = 1 << 20;
const PLANE = { type: 'plane' };
const GZIPPED = { 'Content-Encoding': 'gzip' };
const charged = (figures, use) => figures[`memory_charged_bytes{use="${use}"}`];
// A sanitizer's own memory dwarfs the daemon's.
const isSanitized = /__[at]san_init/.test(readFileSync(MESHD, 'latin1'));

// The kernel's cap counts untouched mappings such as stacks, so the peak is checked as well.
const withLimit = (mebibytes, args, scenario) =>
  withDaemon(['--memory-limit', `${mebibytes}M`, '--workers', '2', '--io-threads', '1', ...args], async (daemon) => {
    await scenario(daemon);
    assert.equal((await post(daemon, PLANE)).status, 200);
    await untilMetrics(daemon, (now) =>
      ['uploads', 'specs', 'jobs'].every((use) => !charged(now, use)) && charged(now, 'bodies') === now.cache_bytes);
    if (!isSanitized) assert.ok(memoryOf(daemon, 'VmHWM') < mebibytes * MIB, `peak: ${memoryOf(daemon, 'VmHWM') / MIB} MiB`);
  }, { prefix: isSanitized ? [] : ['prlimit', `--data=${(mebibytes + 128) * MIB}`] });

test('a body may have 32 MiB, plain or inflated, and a bomb gets no further', () =>
  withLimit(384, [], async (daemon) => {
    const full = Buffer.from(JSON.stringify(PLANE).padEnd(32 * MIB));
    assert.equal((await post(daemon, full)).status, 200);
    assert.equal((await post(daemon, gzipSync(full), GZIPPED)).status, 200);
    assertProblem(await post(daemon, Buffer.concat([full, Buffer.from(' ')])), 413);
    const bomb = Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(8 * MIB))));
    for (const reply of await Promise.all(range(4).map(() => post(daemon, bomb, GZIPPED))))
      assert.equal(assertProblem(reply, 413).limit, 32 * MIB);
  }));

test('JSON may nest 64 deep', () =>
  withLimit(256, [], async (daemon) => {
    const nested = (depth) => `{"type":"plane","$schema":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;
    assert.equal((await post(daemon, nested(64))).status, 200);
    for (const depth of [65, 1e6]) assertProblem(await post(daemon, nested(depth)), 400, /64 deep/);
    assertProblem(await get(daemon, `/v1/mesh/plane.glb?${'a.'.repeat(5000)}b=1`), 400, /64 deep/);
  }));

test('huge counts are refused before any work', () =>
  withLimit(256, [], async (daemon) => {
    const array = { type: 'array', count: 1000 };
    for (const spec of [
      { ...PLANE, segments: 2001 },
      { ...PLANE, segments: 1e300 },
      { type: 'icosphere', subdivisions: 4294967296 },
      { type: 'box', modifiers: Array(9).fill(array) },
      { type: 'scene', parts: Array(300000).fill(PLANE) },
      `{"type":"grid","heights":[${'0,'.repeat(15e6)}0]}`,
      `{"type":"plane","$schema":[${'{},'.repeat(1e7)}{}]}`,
    ])
      assertProblem(await post(daemon, spec), 422);
    assertProblem(await post(daemon, `[${'{},'.repeat(1e7)}{}]`, {}, '/v1/batch'), 422, /limit is 256/);
    const { estimate, limit } = assertProblem(await post(daemon, { ...PLANE, segments: 2000 }), 422, /--memory-limit/);
    assert.ok(estimate > limit && limit < 256 * MIB);
    assert.equal((await metrics(daemon)).generations_total, 0);
  }));

test('a small image that declares huge dimensions is refused', () =>
  withLimit(256, [], async (daemon) => {
    const word = (value) => Buffer.from(Uint32Array.of(value).buffer).reverse();
    const chunk = (name, data) => {
      const content = Buffer.concat([Buffer.from(name), data]), checksum = gzipSync(content).subarray(-8, -4).reverse();
      return Buffer.concat([word(data.length), content, checksum]);
    };
    const png = (side) => Buffer.concat([
      Buffer.from('89504e470d0a1a0a', 'hex'),
      chunk('IHDR', Buffer.concat([word(side), word(side), Buffer.from([8, 0, 0, 0, 0])])),
      chunk('IDAT', deflateSync(Buffer.alloc(6))),
      chunk('IEND', Buffer.alloc(0)),
    ]).toString('base64');
    for (const type of ['dig', 'terrain']) {
      assert.equal((await post(daemon, { type, image: png(2) })).status, 200);
      for (const side of [4000, 60000, 2 ** 31 - 1]) assertProblem(await post(daemon, { type, image: png(side) }), 422);
    }
  }));

test('a large solid cube is not turned away for the triangles that it might have had', () =>
  withLimit(128, [], async (daemon) => {
    const cells = Buffer.alloc(160 ** 3, 1).toString('base64');
    const reply = await post(daemon, { type: 'voxels', size: 160, cells, output: { format: 'report' } });
    assert.match(reply.body.toString(), /"triangles": ?12\b/);
  }));

test('8 million triangles fit in 2 GiB, and the memory goes back', { skip: isSanitized }, () =>
  withLimit(2048, [], async (daemon) => {
    const report = (segments) => post(daemon, { ...PLANE, segments, output: { format: 'report' } });
    assert.match((await report(2000)).body.toString(), /"triangles": ?8000000/);
    assert.equal(assertProblem(await report([2000, 2001]), 422).limit, 8e6);
    await untilMetrics(daemon, isIdle);
    assert.ok(memoryOf(daemon, 'VmRSS') < memoryOf(daemon, 'VmHWM') / 3);
  }));

test('warm memory and spare pages go back once they are unused', { skip: isSanitized }, () =>
  withLimit(8192, ['--cache-size', '0'], async (daemon) => {
    assert.ok((await post(daemon, { ...PLANE, segments: 1200 })).body.length > 70 * MIB);
    assert.ok(memoryOf(daemon, 'VmRSS') > 140 * MIB);
    await until(() => memoryOf(daemon, 'VmRSS') < 30 * MIB);
  }));

test('jobs that do not fit together take turns, and push the cache aside', () =>
  withLimit(128, [], async (daemon) => {
    for (const size of range(40)) await post(daemon, { ...PLANE, size: 1 + size, segments: 130 });
    const before = await metrics(daemon);
    const replies = await Promise.all(range(6).map((i) => post(daemon, { ...PLANE, size: 1 + i, segments: 500 })));
    for (const { status, body } of replies) assert.deepEqual([status, body.readUInt32LE(8)], [200, body.length]);
    assert.ok((await metrics(daemon)).cache_entries < before.cache_entries);
  }));

test('uploads that fill their share get 503, and small requests pass', () =>
  withLimit(128, [], async (daemon) => {
    const text = rawPost({ ...PLANE, $schema: ' '.repeat(15e6) });
    const held = await Promise.all(range(2).map(() => connect(daemon)));
    held.forEach((socket) => socket.write(text.slice(0, -1)));
    await untilMetrics(daemon, (now) => charged(now, 'uploads') > 30e6);
    const refused = await post(daemon, ' '.repeat(15e6));
    assertProblem(refused, 503, /memory/);
    assert.equal(refused.headers['retry-after'], '1');
    assert.equal((await post(daemon, { type: 'box' })).status, 200);
    held.forEach((socket) => socket.destroy());
  }));

test('unread replies count, so that a job which finds no room gets 503', () =>
  withLimit(128, ['--cache-size', '0', '--transfer-timeout', '5m'], async (daemon) => {
    const stalled = [];
    for (let status; status !== '503'; ) {
      assert.ok(stalled.length < 10);
      const socket = await connect(daemon);
      socket.write(rawPost({ ...PLANE, size: stalled.push(socket), segments: 500 }));
      await once(socket, 'readable');
      status = socket.read(12).toString().slice(9);
    }
    assert.equal((await post(daemon, { type: 'box' })).status, 200);
    stalled.forEach((socket) => socket.destroy());
    assert.equal((await post(daemon, { ...PLANE, segments: 500 })).status, 200);
  }));

test('in a crowd each reply ends its connection, and the longest idle give way to new ones', () =>
  withLimit(64, ['--transfer-timeout', '5m'], async (daemon) => {
    const keptAlive = async () => {
      const socket = (await connect(daemon)).on('error', () => {});
      socket.write(rawPost(PLANE, { Connection: 'keep-alive' }));
      return [socket, !/^connection: close/im.test((await once(socket, 'data'))[0].toString('latin1'))];
    };
    const crowd = [];
    for (let socket, isKept = true; isKept; crowd.push(socket)) {
      assert.ok(crowd.length < 1000);
      [socket, isKept] = await keptAlive();
    }
    assert.ok(crowd.length > 400, `${crowd.length} connections`);
    await sleep(150); // a connection that was just used never gives way
    for (let count = crowd.length; count > 0; count--) {
      const socket = (await connect(daemon)).on('error', () => {});
      socket.write('GET /');
      crowd.push(socket);
    }
    await until(() => crowd[0].closed);
    assert.equal((await get(daemon, '/healthz')).status, 200);
    const figures = await metrics(daemon);
    assert.ok(charged(figures, 'connections') <= figures.memory_budget_bytes / 2 && !crowd.at(-1).closed);
    crowd.forEach((socket) => socket.destroy());
  }));

test('the default threads are no more than the memory has room for', () =>
  withDaemon(['--memory-limit', '40M'], async (daemon) => assert.equal((await metrics(daemon)).workers, 1)));

test('the default limit follows the cap on the process', { skip: isSanitized }, () =>
  withDaemon(['--workers', '1', '--io-threads', '1'], async (daemon) => {
    const figures = await metrics(daemon);
    assert.equal(figures.memory_limit_bytes, 150 * MIB);
    assert.ok(figures.cache_capacity_bytes < 75 * MIB);
  }, { prefix: `prlimit --data=${300 * MIB}` }));
