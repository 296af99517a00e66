// The entry under Node, whose zlib is faster than its DecompressionStream.
import { gunzipSync } from 'node:zlib';
import { Client as PortableClient } from './client.js';
import { inflatedSize } from './decode.js';

export * from './index.js';

// One chunk that holds it all spares a copy.
const gunzip = (bytes) => gunzipSync(bytes, { chunkSize: inflatedSize(bytes) + 64 });

export class Client extends PortableClient {
  constructor(url, options) {
    super(url, { gunzip, ...options });
  }
}
