// Sets of meshes that change: a diggable map's chunks (docs/dig.md) and a planet's patches (docs/planet.md).
import { splitSpec, stringifySpec } from './body.js';
import { MeshdError } from './client.js';

/**
 * @typedef {import('./client.js').Client} Client
 * @typedef {import('./client.js').Mesh} Mesh
 * @typedef {import('./client.js').Result} Result
 * @typedef {{added: Mesh[], removed: Mesh[], result: Result}} Change A replaced mesh is in `removed`, and its successor in `added`.
 * @typedef {{type: string, [field: string]: unknown}} Edit
 */

/** Keeps one request under way. All calls made meanwhile share the next. */
export class LiveMeshes {
  /** The current meshes, by name. Only LOD 0 is kept. @type {Map<string, Mesh>} */
  meshes = new Map();
  /** The last reply. @type {Result | undefined} */
  result;
  /** @type {Set<(change: Change) => void>} */
  #listeners = new Set();
  /** @type {Promise<unknown>} */
  #running = Promise.resolve();
  /** @type {Promise<void> | undefined} */
  #next;
  #closing = new AbortController();
  #client;

  /** @param {Client} client */
  constructor(client) { this.#client = client; }

  /** Calls `listener` with what is there already, then with each whole change. Returns a function that ends this.
   * @param {(change: Change) => void} listener */
  subscribe(listener) {
    this.#listeners.add(listener);
    if (this.result) listener({ added: [...this.meshes.values()], removed: [], result: this.result });
    return () => { this.#listeners.delete(listener); };
  }

  /** Cancels the request under way. Waiting and later calls resolve with no effect. */
  close() { this.#closing.abort(); }

  /** @protected @param {() => Promise<void>} step */
  schedule(step) {
    if (this.#next) return this.#next;
    const next = this.#running.then(() => {
      this.#next = undefined;
      return step();
    }).catch((error) => { if (!this.#closing.signal.aborted) throw error; });
    this.#running = next.catch(() => {}); // the callers get the error
    return this.#next = next;
  }

  /** @protected @param {import('./client.js').Spec} spec */
  request(spec) { return this.#client.mesh(spec, { signal: this.#closing.signal }); }

  /** @protected @param {Result} result @param {string[]} dropped */
  apply(result, dropped = []) {
    const added = result.meshes.filter(({ lod }) => lod === 0);
    const removed = [...dropped, ...added.map(({ name }) => name)].flatMap((name) => this.meshes.get(name) ?? []);
    for (const name of dropped) this.meshes.delete(name);
    for (const mesh of added) this.meshes.set(mesh.name, mesh);
    this.result = result;
    for (const listener of [...this.#listeners]) listener({ added, removed, result });
  }
}

/** A `dig` map whose edits fetch only the chunks that they touch. */
export class DigMap extends LiveMeshes {
  /** All edits so far: save them to restore the map. @type {Edit[]} */
  edits;
  /** @type {import('./client.js').Spec & {edits?: Edit[]}} */
  #spec;
  #seen = -1;

  /** @param {Client} client @param {Record<string, unknown> & {edits?: Edit[]}} spec Its `chunk_size` is 32 by default. */
  constructor(client, spec) {
    super(client);
    const { rest, parts } = splitSpec({ ...('chunkSize' in spec ? {} : { chunk_size: 32 }), ...spec, type: 'dig' });
    // A copy, as the caller may go on to change its own.
    this.#spec = JSON.parse(stringifySpec(rest));
    for (const [name, bytes] of parts) this.#spec[name] = bytes.slice();
    this.edits = [...spec.edits ?? []];
  }

  /** Adds edits, and resolves once `meshes` shows them. With none, it just loads the map.
   * Edits that are refused are forgotten, with those sent beside them. After any other failure they go with the next call.
   * @param {...Edit} edits */
  update(...edits) {
    this.edits.push(...structuredClone(edits));
    return this.schedule(async () => {
      const sent = this.edits.length;
      if (sent === this.#seen) return;
      const result = await this.request({ ...this.#spec, edits: this.edits, changed_since: this.#seen }).catch((error) => {
        const refused = error instanceof TypeError || (error instanceof MeshdError && [413, 422].includes(error.status));
        const kept = this.#seen < 0 ? this.#spec.edits?.length ?? 0 : this.#seen;
        if (refused) this.edits.splice(kept, sent - kept);
        throw error;
      });
      this.#seen = sent;
      this.apply(result);
    });
  }
}

/** A `planet` whose patches follow a camera. */
export class Planet extends LiveMeshes {
  #spec;
  /** @type {number[]} */
  #camera = [];
  #shown = '';

  /** @param {Client} client @param {Record<string, unknown>} spec */
  constructor(client, spec) {
    super(client);
    this.#spec = { ...spec, type: 'planet' };
  }

  /** Resolves once `meshes` suits this camera or a later one. It may be called every frame.
   * @param {ArrayLike<number> | {x: number, y: number, z: number}} camera From the planet's centre */
  update(camera) {
    this.#camera = 'x' in camera ? [camera.x, camera.y, camera.z] : Array.from(camera);
    return this.schedule(async () => {
      const wanted = String(this.#camera);
      if (wanted === this.#shown) return;
      const result = await this.request({ ...this.#spec, camera: this.#camera, have: [...this.meshes.keys()] });
      this.#shown = wanted;
      this.apply(result, /** @type {string[]} */ (result.info.drop));
    });
  }
}
