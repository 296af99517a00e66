// Standard gzip, as one member.
#ifndef CORE_FORMATS_GZIP_H
#define CORE_FORMATS_GZIP_H

#include "core/base/writer.h"
#include "core/formats/deflate.h"

// Up to here, working out a Huffman code takes as long as all the rest, and saves about a packet.
enum { LARGEST_TINY_FILE = 16 << 10 };

// Writes to `out` what the drain is given. Byte planes must outlive `out`, as some are not copied.
struct drain *gzip_into(struct writer *out, enum content content);

#endif
