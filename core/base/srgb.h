// The sRGB curve, both ways. pow differs between systems, so its roots are found by iteration.
#ifndef CORE_BASE_SRGB_H
#define CORE_BASE_SRGB_H

#include <math.h>
#include <stdint.h>

// Correctly rounded.
static inline float linear_from_srgb(uint8_t level) {
    double value = level / 255.0;
    if (value <= 0.04045)
        return (float)(value / 12.92);
    // x^2.4 is x^2 times its fifth root, by Newton's method.
    double x = (value + 0.055) / 1.055, square = x * x, root = 0.4 + 0.62 * x;
    for (int step = 0; step < 5; step++)
        root = (4 * root + square / (root * root * root * root)) / 5;
    return (float)(square * root);
}

// From 0 to 1, accurate to 1e-7.
static inline double srgb_from_linear(double value) {
    if (value <= 0.0031308)
        return value * 12.92;
    // x^(5/12) is the cube root of x^(5/4), by Halley's method from x^(3/8).
    double fourth_root = sqrt(sqrt(value)), cube = value * fourth_root;
    double root = fourth_root * sqrt(fourth_root);
    for (int step = 0; step < 2; step++) {
        double cubed = root * root * root;
        root *= (cubed + 2 * cube) / (2 * cubed + cube);
    }
    return 1.055 * root - 0.055;
}

#endif
