// Standard gzip, as one member.
#ifndef CORE_FORMATS_GZIP_H
#define CORE_FORMATS_GZIP_H

#include "core/formats/deflate.h"

// Up to here, working out a Huffman code takes as long as all the rest, and saves about a packet.
enum { LARGEST_TINY_FILE = 16 << 10 };

const meshd_bytes *gzip_bytes(struct job *job, const meshd_bytes *bytes, enum content content);

#endif
