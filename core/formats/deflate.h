// Standard gzip, made of deflate blocks that are each coded in the way that suits their bytes.
#ifndef CORE_FORMATS_DEFLATE_H
#define CORE_FORMATS_DEFLATE_H

#include "core/base/job.h"

// Up to here, working out a Huffman code takes as long as all the rest, and saves about a packet.
enum { LARGEST_TINY_FILE = 16 << 10 };

enum content {
    ANY_BYTES,
    BYTE_PLANES, // prediction has taken out the distant repeats, and much of the rest is noise
};

const meshd_bytes *gzip_bytes(struct job *job, const meshd_bytes *bytes, enum content content);

#endif
