#include "core/kernels/base64.h"
#include "core/kernels/loops/lanes.h"

#include <string.h>

typedef uint8_t u8_lanes __attribute__((vector_size(4 * LANES), aligned(1), may_alias));

// All ones where `c` is one of the `count` characters from `first`.
static inline u8_lanes among(u8_lanes c, uint8_t first, uint8_t count) {
    return (u8_lanes)((u8_lanes)(c - first) < count);
}

// Returns the characters' values, which are all ones for what is not a digit.
static inline u8_lanes decode_lanes(uint8_t *out, u8_lanes c) {
    u8_lanes plus = (u8_lanes)((c == '+') | (c == '-') | (c == ' '));
    u8_lanes slash = (u8_lanes)((c == '/') | (c == '_'));
    u8_lanes values_and_one = (among(c, 'A', 26) & (c - ('A' - 1))) |
                              (among(c, 'a', 26) & (c - ('a' - 27))) |
                              (among(c, '0', 10) & (c + (53 - '0'))) | (plus & 63) | (slash & 64);
    u8_lanes values = values_and_one - 1;
    // Four values of six bits become three bytes, the first lowest.
    u32_lanes four = (u32_lanes)values;
    u32_lanes three = (four << 2 & 0xFC) | (four >> 12 & 0x03) | (four << 4 & 0xF000) |
                      (four >> 10 & 0x0F00) | (four << 6 & 0xC00000) | (four >> 8 & 0x3F0000);
    for (size_t i = 0; i < LANES; i++)
        memcpy(out + 3 * i, &(uint32_t){three[i]}, sizeof(uint32_t));
    return values;
}

static bool decode(uint8_t *out, const uint8_t *digits, size_t count) {
    u8_lanes all = {0}, last = all + 'A';
    for (; count >= sizeof all; count -= sizeof all, digits += sizeof all, out += 3 * LANES)
        all |= decode_lanes(out, *(const u8_lanes *)digits);
    memcpy(&last, digits, count);
    all |= decode_lanes(out, last);
    return !memchr(&all, 0xFF, sizeof all);
}

KERNEL_TABLE(base64_kernels) = {.decode = decode};
