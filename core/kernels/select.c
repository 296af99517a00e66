#include "core/kernels/kernels.h"

#include "core/meshd.h"

#define DECLARE(file, set) extern const struct file##_kernels file##_kernels_##set;
#define ADDRESS(file, set) &file##_kernels_##set,
#define DEFINE_SET(set)                                                                            \
    EACH_KERNEL_FILE(DECLARE, set)                                                                 \
    static const struct kernels set = {#set, EACH_KERNEL_FILE(ADDRESS, set)}

DEFINE_SET(baseline);
#ifdef __x86_64__
DEFINE_SET(avx2);
DEFINE_SET(avx512);
#endif

const struct kernels *kernels_at(size_t index) {
    const struct kernels *sets[3];
    size_t count = 0;
#ifdef __x86_64__
    // Every CPU with BMI2 also has BMI1 and LZCNT, which these sets use too.
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
        if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
            __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
            sets[count++] = &avx512;
        sets[count++] = &avx2;
    }
#endif
    sets[count++] = &baseline;
    return index < count ? sets[index] : NULL;
}

const char *meshd_kernel_set(size_t index) {
    const struct kernels *set = kernels_at(index);
    return set ? set->name : NULL;
}
