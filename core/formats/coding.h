// HTTP content codings, both ways.
#ifndef CORE_FORMATS_CODING_H
#define CORE_FORMATS_CODING_H

#include "core/base/writer.h"

// Outlives jobs, and takes up to 1.5 MiB from malloc. A new zstd context asks the CPU what it can
// do, which in a virtual machine takes longer than compressing a tiny file. Starts as zero.
struct coders {
    struct ZSTD_CCtx_s *zstd;
};

void coders_free(struct coders *coders);

// Writes to `out` what the drain is given, as gzip or zstd.
struct drain *coding_into(struct writer *out, struct coders *coders, meshd_coding coding);
// Returns one piece.
const meshd_bytes *undo_coding(struct job *job, meshd_piece data, meshd_coding coding,
                               size_t max_size);

#endif
