// Loops over the pixels of a picture. A wide pixel is red, green, blue and alpha, from 0 to 65535.
#ifndef CORE_KERNELS_IMAGE_H
#define CORE_KERNELS_IMAGE_H

#include "core/kernels/kernels.h"

struct image_kernels {
    // From pixels of grey, grey and alpha, RGB or RGBA, by `channels`, with 16 bits each if `deep`.
    void (*widen)(uint16_t *out, const void *pixels, size_t count, size_t channels, bool deep);
    // 1 for each wide pixel that is at least half opaque and of a chosen shade, otherwise 0.
    void (*solid_cells)(uint8_t *out, const uint16_t *pixels, size_t count, bool light, bool dark);
    // Gives each cell that is not 0 the number, from 1 up, of the colour nearest to its wide pixel.
    void (*nearest_colors)(uint8_t *cells, const uint16_t *pixels, size_t count,
                           const float (*colors)[3], size_t color_count);
};

#endif
