#include "core/kernels/image.h"
#include "core/kernels/loops/lanes.h"

#include <math.h>

enum { PIXELS_AT_ONCE = 256 };

typedef uint32_t sample_pair __attribute__((aligned(2), may_alias));

static inline uint32_t sample_at(const void *samples, size_t index, bool deep) {
    return deep ? ((const uint16_t *)samples)[index] : ((const uint8_t *)samples)[index] * 257U;
}

static inline __attribute__((always_inline)) void widen_from(sample_pair *restrict out,
                                                             const void *restrict pixels,
                                                             size_t count, size_t channels,
                                                             bool deep) {
    for (size_t i = 0; i < count; i++) {
        size_t first = channels * i, step = channels < 3 ? 0 : 1;
        uint32_t alpha = channels % 2 ? UINT16_MAX : sample_at(pixels, first + channels - 1, deep);
        // In pairs, as compilers vectorise those better than four copies of one grey.
        out[2 * i] = sample_at(pixels, first, deep) | sample_at(pixels, first + step, deep) << 16;
        out[2 * i + 1] = sample_at(pixels, first + 2 * step, deep) | alpha << 16;
    }
}

static void widen(uint16_t *out, const void *pixels, size_t count, size_t channels, bool deep) {
    if (deep)
        WITH_CONSTANT_WIDTH(channels, widen_from((sample_pair *)out, pixels, count, WIDTH, true));
    else
        WITH_CONSTANT_WIDTH(channels, widen_from((sample_pair *)out, pixels, count, WIDTH, false));
}

static void solid_cells(uint8_t *restrict out, const uint16_t *restrict pixels, size_t count,
                        bool light, bool dark) {
    uint32_t darkest = dark ? 0 : 1U << 23, lightest = light ? UINT32_MAX : (1U << 23) - 1;
    for (size_t i = 0; i < count; i++, pixels += 4) {
        uint32_t luma = 54U * pixels[0] + 183U * pixels[1] + 19U * pixels[2]; // BT.709, in 256ths
        out[i] = (pixels[3] >> 15) & (luma >= darkest) & (luma <= lightest);
    }
}

static void nearest_in_block(uint8_t *restrict cells, const uint16_t *restrict pixels, size_t count,
                             const float (*colors)[3], size_t color_count) {
    float parts[3][PIXELS_AT_ONCE], least[PIXELS_AT_ONCE];
    int32_t nearest[PIXELS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < 3; k++)
            parts[k][i] = pixels[4 * i + k];
        least[i] = INFINITY, nearest[i] = 1;
    }
    for (int32_t m = 1; m < (int32_t)color_count; m++)
        for (size_t i = 0; i < count; i++) {
            float red = colors[m][0] - parts[0][i], green = colors[m][1] - parts[1][i];
            float blue = colors[m][2] - parts[2][i];
            float distance = red * red + green * green + blue * blue;
            nearest[i] = distance < least[i] ? m : nearest[i];
            least[i] = distance < least[i] ? distance : least[i];
        }
    for (size_t i = 0; i < count; i++)
        cells[i] = cells[i] ? (uint8_t)nearest[i] : 0;
}

static void nearest_colors(uint8_t *cells, const uint16_t *pixels, size_t count,
                           const float (*colors)[3], size_t color_count) {
    for (size_t i = 0; i < count; i += PIXELS_AT_ONCE)
        nearest_in_block(cells + i, pixels + 4 * i,
                         count - i < PIXELS_AT_ONCE ? count - i : PIXELS_AT_ONCE, colors,
                         color_count);
}

KERNEL_TABLE(image_kernels) = {widen, solid_cells, nearest_colors};
