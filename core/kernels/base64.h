// Base64 to bytes.
#ifndef CORE_KERNELS_BASE64_H
#define CORE_KERNELS_BASE64_H

#include "core/kernels/kernels.h"

enum { BASE64_SLACK = 64 };

struct base64_kernels {
    // Writes `count` * 3 / 4 bytes, and may scribble on BASE64_SLACK more. False if a character is
    // not a digit. The URL-safe alphabet has - and _, and a URL turns + into a space.
    bool (*decode)(uint8_t *out, const uint8_t *digits, size_t count);
};

#endif
